"""The pairs that were found, and how they are saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from indexer.stores import Address
from scorer.decision import Conflict, Decision, Reason, Relation
from scorer.engine.results import Result
from scorer.files.columns import free_name
from scorer.files.frames import Frame, of_one_type, to_frame
from scorer.files.lists import Id, TextList
from scorer.files.result_tables import results_table
from scorer.files.table import OutputTable, Row
from scorer.files.writing import Destination, OutputFiles, refuse_overwriting


@dataclass(frozen=True)
class Match:
    left: Id
    right: Id
    score: float
    text1: str
    text2: str
    conflicts: tuple[Conflict, ...]
    warnings: tuple[str, ...]
    decision: Decision
    """A pair in conflict is listed too, and this tells it from a match."""
    relation: Relation = field(default=Relation.DIFFERENT, kw_only=True)
    reasons: tuple[Reason, ...] = field(default=(), kw_only=True)


def match_of(lists: Sequence[TextList], a: int, b: int, result: Result, threshold: float) -> Match:
    left, right = lists[0], lists[-1]
    return Match(
        left.ids[a],
        right.ids[b],
        result.score,
        left.texts[a],
        right.texts[b],
        result.conflicts,
        result.warnings,
        result.decide(threshold),
        relation=result.relation,
        reasons=result.reasons_at(threshold),
    )


@dataclass(frozen=True)
class Cut:
    """The threshold that records were matched at, and how they were compared."""

    threshold: float
    is_chosen: bool
    """Whether it came from the data, and not from the caller."""
    doubtful: int
    """How many of the matches have less than nine chances in ten of being right."""
    weights: dict[str, float]
    """Each compared column's share of a score."""
    kinds: dict[str, str]
    message: str
    roles: dict[str, str]
    """For each column: `compared`, `tells apart`, `not compared`, `must agree` or `may differ`."""


@dataclass(frozen=True)
class Matches:
    pairs: tuple[Match, ...]
    """The best first; equal ones in the order of their rows."""
    scored: int
    """How many candidates went to the scorer."""
    warnings: tuple[str, ...]
    """Every cap that may have cut results, and blank rows."""
    _lists: Sequence[TextList] = field(repr=False, compare=False)
    cut: Cut | None = None
    """For records."""
    _kind: type[Match] = field(default=Match, repr=False, compare=False)

    def __iter__(self) -> Iterator[Match]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    def to_frame(self) -> Frame:
        return to_frame(self._table(is_flat=True))

    def unmatched_frame(self) -> Frame:
        """The rows with no match, whole. Of two lists, `side` says `left` or `right`."""
        return to_frame(self._unmatched_table())

    def save(
        self,
        output: Address | None = None,
        *,
        unmatched: Address | None = None,
        as_json: bool = False,
    ) -> None:
        """To a table in the format that its name gives, or to standard output.

        The rows with no match go to `unmatched`. If one file cannot be written, neither is.
        """
        refuse_overwriting([output, unmatched], [texts.table.name for texts in self._lists])
        destination = Destination.of(output, as_json=as_json)
        with OutputFiles() as files:
            if unmatched is not None:
                files.write_table(Destination.of(unmatched), self._unmatched_table())
            files.write_table(destination, self._table(destination.is_flat))

    def _table(self, is_flat: bool) -> OutputTable:
        left, right = self._lists[0], self._lists[-1]
        ids = {"left": left.example_id, "right": right.example_id}
        return results_table(self._kind, self.pairs, is_flat, left.table, ids=ids)

    def _unmatched_table(self) -> OutputTable:
        matches = [pair for pair in self.pairs if pair.decision is Decision.MATCH]
        matched = [{pair.left for pair in matches}, {pair.right for pair in matches}]
        if len(self._lists) == 1:
            (texts,), taken = self._lists, matched[0] | matched[1]
            return texts.without(
                row for key, row in zip(texts.ids, texts.rows, strict=True) if key in taken
            )
        theirs = list(dict.fromkeys(c for texts in self._lists for c in texts.table.columns))
        side, own_id = free_name("side", theirs), free_name("id", theirs)
        has_ids = all(texts.id_column for texts in self._lists)
        cells = [
            {side: name} | ({} if has_ids else {own_id: key}) | row.cells
            for name, texts, taken in zip(("left", "right"), self._lists, matched, strict=True)
            for key, row in zip(texts.ids, texts.rows, strict=True)
            if key not in taken
        ]
        rows = [Row(*numbered) for numbered in enumerate(cells, 1)]
        left, right = self._lists
        return OutputTable(
            [side, *[own_id] * (not has_ids), *theirs],
            rows,
            left.table,
            stacked=of_one_type(left.table, right.table),
            examples={own_id: left.example_id},
        )
