"""The rows that were kept and dropped, and how they are saved."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer.stores import Address
from scorer.conflicts import Conflict
from scorer.files.lists import Id, TextList
from scorer.files.writing import Destination, refuse_overwriting
from scorer.limits import MAX_PAGE_PAIRS
from scorer.matching.records import records_frame, write_records

if TYPE_CHECKING:
    from pandas import DataFrame

_SHOWN_OF_A_GROUP = 50


@dataclass(frozen=True)
class Duplicate:
    """A dropped row, and the kept row that it matches."""

    id: Id
    kept: Id
    score: float
    text: str
    kept_text: str
    conflicts: tuple[Conflict, ...]


@dataclass(frozen=True)
class Deduplication:
    kept: tuple[Id, ...]
    dropped: tuple[Duplicate, ...]
    threshold: float
    warnings: tuple[str, ...]
    _texts: TextList = field(repr=False, compare=False)

    def groups(self) -> list[list[Duplicate]]:
        """The duplicates of each kept row, the weakest first."""
        by_kept = defaultdict(list)
        for duplicate in sorted(self.dropped, key=lambda duplicate: duplicate.score):
            by_kept[duplicate.kept].append(duplicate)
        return list(by_kept.values())

    def kept_frame(self) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(self._kept_rows(), columns=self._texts.table.columns)

    def dropped_frame(self) -> "DataFrame":
        return records_frame(Duplicate, self.dropped)

    def save(self, output: Address, record: Address | None = None) -> None:
        """Write the kept rows with all their columns, and to `record` the dropped ones."""
        table = self._texts.table
        refuse_overwriting([output, record], [table.name])
        if record is not None:  # first, so that no row is ever gone without a trace
            write_records(Duplicate, self.dropped, Destination.of(record))
        Destination.of(output, table.format).write(table.columns, self._kept_rows(), table.types)

    def to_html(self) -> str:
        """A page for reviewing the groups, which needs no other file."""
        from scorer.reports.pages import render

        limits = {"most": 4 * MAX_PAGE_PAIRS, "most_in_group": _SHOWN_OF_A_GROUP}
        return render("groups.html", result=self, groups=self.groups(), **limits)

    def _kept_rows(self) -> list[dict[str, Any]]:
        kept, texts = set(self.kept), self._texts
        return [row.cells for row, key in zip(texts.rows, texts.ids, strict=True) if key in kept]


def record_beside(output: Path) -> Path:
    """`clean.dropped.csv` for `clean.csv`."""
    suffix = ".csv" if output.suffix in ("", ".txt") else output.suffix
    return output.with_name(f"{output.stem}.dropped{suffix}")
