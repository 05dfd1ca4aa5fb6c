"""What keeps two alike records apart: a difference that counts, or what their sentences say."""

import numpy as np

from indexer.arrays import Array
from scorer.analysis import Pairs, Resources
from scorer.decision import Conflict, Decision
from scorer.engine import Engine
from scorer.engine.locating import conflicts_in
from scorer.records.evidence import Compared
from scorer.records.fields import RECURRING, Field
from scorer.records.levels import Level
from scorer.records.records import Records
from scorer.records.roles import Role, Roles
from scorer.text import Pair
from scorer.text.spans import Span
from scorer.text.values import ValueKind

_OF_NAMES = ("negation", "antonym")
"""The conflicts that count in a cell that is not prose. Its `Level` covers any other difference."""
_ALIKE, _NEARLY_EQUAL = 0.5, 0.7
"""The least agreement at which a cell is checked for conflicts: for prose, and for other text."""
_SHORTEST_CLAIM = 3
"""A column is checked only if its cells have so many words on average."""


class ConflictFinder:
    def __init__(self, engine: Engine, records: Records, roles: Roles) -> None:
        self._engine, self._records, self._roles = engine, records, roles
        self._rules = Resources(engine.extractor.resources.knowledge, None, (), ())
        self._known: list[dict[Pair, tuple[Conflict, ...]]] = [{} for _ in records.fields]

    def find(self, compared: Compared) -> list[dict[int, tuple[Conflict, ...]]]:
        """For each pair, its conflicts by field. A span is counted within its cell."""
        pairs, agreements, levels, *_ = compared
        counts, is_open = self._roles.counted(levels), ~self._roles.parts(levels)
        is_judged = self._roles.has_role(Role.COMPARED)
        found: list[dict[int, tuple[Conflict, ...]]] = [{} for _ in pairs]
        for at, field in enumerate(self._records.fields):
            if is_judged[at] and field.kind is ValueKind.TEXT and field.length >= _SHORTEST_CLAIM:
                alike = _ALIKE if field.is_prose else _NEARLY_EQUAL
                is_read = is_open & (levels[:, at] > Level.RESPELT) & (agreements[:, at] >= alike)
                read = np.flatnonzero(is_read)
                for pair, conflicts in zip(read.tolist(), self._read(at, pairs[read]), strict=True):
                    if conflicts:
                        found[pair][at] = conflicts
                # For prose, the model's verdict replaces the level. That is not so for a sentence
                # that many rows have, which is the name of a category.
                recurs = field.counts[field.cells.numbers[pairs[read]]].min(axis=1) >= RECURRING
                counts[read, at] &= recurs | (not field.is_prose)
        for pair, at in np.argwhere(counts).tolist():
            cells = _cells(self._records.fields[at], pairs[pair])
            found[pair].setdefault(at, (of_whole_cells("value", cells),))
        for pair in np.flatnonzero(self._roles.coincidences.among(compared)).tolist():
            at = int(np.argmax(levels[pair] != Level.BLANK))
            cells = _cells(self._records.fields[at], pairs[pair])
            found[pair] = found[pair] or {at: (of_whole_cells("common value", cells),)}
        return found

    def _read(self, at: int, pairs: Array) -> list[tuple[Conflict, ...]]:
        field, known = self._records.fields[at], self._known[at]
        cells = [_cells(field, pair) for pair in pairs]
        if new := [pair for pair in dict.fromkeys(cells) if pair not in known]:
            known.update(zip(new, self._between(new, field.is_prose), strict=True))
        return [known[pair] for pair in cells]

    def _between(self, cells: list[Pair], is_prose: bool) -> list[tuple[Conflict, ...]]:
        """Sentences go to the whole model, and other texts only to its rules."""
        if is_prose:
            return [
                result.conflicts or (of_whole_cells("meaning", pair),)
                if result.decision is not Decision.MATCH
                else ()
                for pair, result in zip(cells, self._engine.results(cells), strict=True)
            ]
        if self._engine.extractor.resources.any_language:  # its rules need its encoder
            every = [result.conflicts for result in self._engine.results(cells)]
        else:
            every = conflicts_in(Pairs(cells, self._rules))
        return [tuple(c for c in conflicts if c.kind in _OF_NAMES) for conflicts in every]


def _cells(field: Field, pair: Array) -> Pair:
    return field.text(pair[0]), field.text(pair[1])


def of_whole_cells(kind: str, cells: Pair) -> Conflict:
    return Conflict(kind, *(Span.of(cell, 0, len(cell)) for cell in cells))
