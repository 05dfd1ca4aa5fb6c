"""Records that look alike, but of which one says what the other denies."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array
from scorer.analysis import Pairs, Resources
from scorer.conflicts import Conflict, conflicts_in
from scorer.engine import Engine
from scorer.engine.decision import THRESHOLD
from scorer.engine.results import Result
from scorer.records.fields import Field
from scorer.records.kinds import WORDED, Kind
from scorer.records.swaps import Swaps
from scorer.text import Pair
from scorer.text.spans import Span

_OF_NAMES = ("negation", "antonym")
"""In a name, another word or number lowers the agreement, and a name is not a claim."""
_ONE_THING = {Kind.PROSE: 0.5, Kind.NAME: 0.5, Kind.LONG_TEXT: 0.8}
"""Cells that agree less than this are too unlike for one to deny the other."""


class ConflictFinder:
    """Sentences go to the whole model. Names and long texts go only to its rules."""

    def __init__(self, engine: Engine, fields: Sequence[Field], swaps: Swaps) -> None:
        self._engine, self._fields, self._swaps = engine, fields, swaps
        self._rules = Resources(engine.extractor.resources.knowledge, None, (), ())
        self._known: list[dict[Pair, tuple[Conflict, ...]]] = [{} for _ in fields]

    def find(self, pairs: Array, agreements: Array) -> list[tuple[Conflict, ...]]:
        """For each pair. A span is counted within its cell."""
        found: list[tuple[Conflict, ...]] = [()] * len(pairs)
        for field, known, agreed in zip(self._fields, self._known, agreements.T, strict=True):
            if field.kind not in WORDED:
                continue
            asked = np.flatnonzero((agreed >= _ONE_THING[field.kind]) & ~field.are_equal(pairs))
            cells = [(field.cells[a], field.cells[b]) for a, b in pairs[asked].tolist()]
            if new := [pair for pair in dict.fromkeys(cells) if pair not in known]:
                known.update(zip(new, self._between(new, field.kind), strict=True))
            for at, pair in zip(asked.tolist(), cells, strict=True):
                found[at] += known[pair]
        for at, column in np.argwhere(self._swaps.conflicts(pairs)).tolist():
            a, b = (self._fields[column].cells[record] for record in pairs[at])
            found[at] = found[at] or (_of_whole_cells("value", (a, b)),)
        return found

    def _between(self, cells: list[Pair], kind: Kind) -> list[tuple[Conflict, ...]]:
        any_language = self._engine.extractor.resources.any_language
        if kind is Kind.PROSE:
            results = zip(cells, self._engine.results(cells), strict=True)
            return [_of_sentences(*both, is_strict=any_language) for both in results]
        if any_language:  # its rules need its encoder
            every = [result.conflicts for result in self._engine.results(cells)]
        else:
            every = conflicts_in(Pairs(cells, self._rules), ())
        return [tuple(c for c in conflicts if c.kind in _OF_NAMES) for conflicts in every]


def _of_sentences(cells: Pair, result: Result, *, is_strict: bool) -> tuple[Conflict, ...]:
    """Sentences that look alike count for a match, so the model must find them the same."""
    if result.conflicts or (result.score >= THRESHOLD and not (is_strict and result.warnings)):
        return result.conflicts
    return (_of_whole_cells("meaning", cells),)


def _of_whole_cells(kind: str, cells: Pair) -> Conflict:
    return Conflict(kind, *(Span.of(cell, 0, len(cell)) for cell in cells))
