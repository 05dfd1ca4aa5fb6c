"""The rows that were kept and dropped, and how they are saved."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.stores import Address
from scorer.conflicts import Conflict
from scorer.files.frames import to_frame
from scorer.files.lists import Id, TextList
from scorer.files.result_tables import names_beside, results_table
from scorer.files.table import OutputTable, Row
from scorer.files.writing import Destination, OutputFiles, refuse_overwriting
from scorer.limits import MAX_PAGE_PAIRS
from scorer.matching.matches import Cut, Match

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
class AgainstCollection:
    in_collection: bool
    """Whether `kept` is an id of the collection, and not of the list."""


@dataclass(frozen=True)
class StoredDuplicate(AgainstCollection, Duplicate):
    pass


@dataclass(frozen=True)
class Deduplication:
    kept: tuple[Id, ...]
    dropped: tuple[Duplicate, ...]
    threshold: float
    warnings: tuple[str, ...]
    _texts: TextList = field(repr=False, compare=False)
    held: tuple[Match, ...] = ()
    """Pairs that reach the threshold but were kept apart, for a conflict or for unreadable text."""
    cut: Cut | None = None
    """For records."""
    _kind: type[Duplicate] = field(default=Duplicate, repr=False, compare=False)
    added: int = 0
    """How many rows a collection gained."""

    @staticmethod
    def held_warnings(count: int) -> tuple[str, ...]:
        warning = (
            "Rows kept although they reach the threshold, for a conflict or for text that cannot "
            f"be judged: {count:,}. To merge them too, add --merge-conflicts."
        )
        return (warning,) * bool(count)

    def groups(self) -> list[list[Duplicate]]:
        """The duplicates of each kept row, the weakest first."""
        by_kept = defaultdict(list)
        for duplicate in sorted(self.dropped, key=lambda duplicate: duplicate.score):
            by_kept[duplicate.kept, duplicate.kept_text].append(duplicate)
        return list(by_kept.values())

    def kept_frame(self) -> "DataFrame":
        """The kept rows. Those of a frame or a Parquet file keep their types and index."""
        return to_frame(self._kept_table())

    def dropped_frame(self) -> "DataFrame":
        """What each dropped row matched, followed by the row's own columns."""
        return to_frame(self._dropped_table(is_flat=True))

    def dropped_rows(self) -> str:
        """Where the dropped rows were, for a message, such as `a.csv, rows 3, 7-9`."""
        return self._texts.table.places(self._rows_of(self.dropped))

    def save(
        self, output: Address, record: Address | None = None, *, html: Address | None = None
    ) -> None:
        """Write the kept rows to `output`, the dropped ones to `record`, and a page to `html`.

        If any of the files cannot be written, none is changed.
        """
        table = self._texts.table
        refuse_overwriting([output, record, html], [table.name])
        with OutputFiles() as files:
            if record is not None:  # first, so that the cleaned list is never there without it
                destination = Destination.of(record)
                files.write_table(destination, self._dropped_table(destination.is_flat))
            if html is not None:
                files.write_page(html, self.to_html())
            files.write_table(Destination.of(output, table.format), self._kept_table())

    def to_html(self) -> str:
        """A page for reviewing the groups, which needs no other file."""
        from scorer.reports.pages import render

        limits = {"most": 4 * MAX_PAGE_PAIRS, "most_in_group": _SHOWN_OF_A_GROUP}
        return render("groups.html", result=self, groups=self.groups(), **limits)

    def _kept_table(self) -> OutputTable:
        return self._texts.without(self._rows_of(self.dropped))

    def _dropped_table(self, is_flat: bool) -> OutputTable:
        texts, rows = self._texts, self._rows_of(self.dropped)
        own = texts.table.columns, texts.id_column, texts.text_column
        carried = carried_columns(self._kind, *own, is_flat)
        return results_table(self._kind, self.dropped, is_flat, texts.table, rows, carried)

    def _rows_of(self, duplicates: Iterable[Duplicate]) -> list[Row]:
        row_of = dict(zip(self._texts.ids, self._texts.rows, strict=True))
        return [row_of[duplicate.id] for duplicate in duplicates]


def carried_columns(
    kind: type[Duplicate], columns: list[str], key: str | None, text: str | None, is_flat: bool
) -> dict[str, str]:
    """The user's columns in the record of dropped rows: each name there, and its own."""
    there_already = {"id": key, "text": text}
    theirs = [column for column in columns if there_already.get(column.casefold()) != column]
    return names_beside(theirs, results_table(kind, [], is_flat).columns, "input_")


def record_beside(output: Path) -> Path:
    """`clean.dropped.csv` for `clean.csv`."""
    suffix = ".csv" if output.suffix in ("", ".txt") else output.suffix
    return output.with_name(f"{output.stem}.dropped{suffix}")
