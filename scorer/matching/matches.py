"""The pairs that were found, and how they are saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from indexer.stores import Address
from scorer.conflicts import Conflict
from scorer.engine.decision import Decision
from scorer.files.frames import to_frame
from scorer.files.lists import Id, TextList
from scorer.files.result_tables import results_table
from scorer.files.writing import Destination, refuse_overwriting, save_table

if TYPE_CHECKING:
    from pandas import DataFrame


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


@dataclass(frozen=True)
class Matches:
    pairs: tuple[Match, ...]
    """The best first; equal ones in the order of their rows."""
    scored: int
    """How many candidates went to the scorer."""
    warnings: tuple[str, ...]
    """Every cap that may have cut results, and blank rows."""
    _lists: Sequence[TextList] = field(repr=False, compare=False)

    def __iter__(self) -> Iterator[Match]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    def to_frame(self) -> "DataFrame":
        return to_frame(results_table(Match, self.pairs, is_flat=True))

    def save(self, output: Address | None = None, *, as_json: bool = False) -> None:
        """To a table in the format that its name gives, or to standard output."""
        refuse_overwriting([output], [texts.table.name for texts in self._lists])
        destination, source = Destination.of(output, as_json=as_json), self._lists[0].table
        save_table(destination, results_table(Match, self.pairs, destination.is_flat, source))
