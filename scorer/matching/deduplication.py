"""The rows that were kept and dropped, and how they are saved."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from indexer.progress import Progress, silent
from indexer.stores import Address
from scorer.decision import Conflict, Relation
from scorer.files.columns import free_name
from scorer.files.formats.search_index import Written, write_back
from scorer.files.frames import Frame, to_frame
from scorer.files.lists import Id, TextList
from scorer.files.result_tables import names_beside, results_table
from scorer.files.table import OutputTable, Row, warn
from scorer.files.writing import Destination, OutputFiles, is_stream, refuse_overwriting
from scorer.limits import MAX_PAGE_PAIRS
from scorer.matching.matches import Cut, Match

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
    relation: Relation = field(default=Relation.DIFFERENT, kw_only=True)
    """`more` if the dropped row says something that the kept one does not."""

    @property
    def is_known(self) -> bool:
        """Whether the row was dropped for one of another list or of a collection."""
        return isinstance(self, AgainstCollection) and self.in_collection


@dataclass(frozen=True)
class AgainstCollection:
    in_collection: bool
    """Whether `kept` is an id of the collection or the other file, and not of the list."""


@dataclass(frozen=True)
class StoredDuplicate(AgainstCollection, Duplicate):
    pass


@dataclass(frozen=True)
class FilledCell:
    id: Id
    """Of the kept row."""
    column: str
    source: Id
    """The duplicate that had a value there."""


@dataclass(frozen=True)
class Deduplication:
    kept: tuple[Id, ...]
    dropped: tuple[Duplicate, ...]
    threshold: float
    warnings: tuple[str, ...]
    _texts: TextList = field(repr=False, compare=False)
    held: tuple[Match, ...] = ()
    """Pairs kept apart although they reach the threshold, and then near copies in conflict."""
    cut: Cut | None = None
    """For records."""
    _kind: type[Duplicate] = field(default=Duplicate, repr=False, compare=False)
    added: int = 0
    """How many rows a collection gained."""
    fillable: int = 0
    """How many blank cells of the kept rows have a value in a duplicate."""
    filled: tuple[FilledCell, ...] | None = None
    """Those cells, if they were filled."""
    _against: str | Path = field(default="", repr=False, compare=False)
    """The collection's name, or the other file's path."""
    _known: TextList | None = field(default=None, repr=False, compare=False)
    """The other file's rows."""

    @property
    def known(self) -> int:
        """How many rows were dropped for one of the other list or of the collection."""
        return sum(duplicate.is_known for duplicate in self.dropped)

    @staticmethod
    def held_warnings(count: int, is_strict: bool = False) -> tuple[str, ...]:
        warning = (
            "Rows kept although they reach the threshold, for a conflict, a weak match in a crowd, "
            f"or text that cannot be judged: {count:,}. To merge them too, add --merge-conflicts."
        )
        if is_strict:
            warning = (
                "Rows kept although they reach the threshold, since they are not shown to say "
                f"just the same: {count:,}. To allow unimportant details, leave out --strict."
            )
        return (warning,) * bool(count)

    def groups(self) -> list[list[Duplicate]]:
        """The duplicates of each kept row, the weakest first."""
        by_kept = defaultdict(list)
        for duplicate in sorted(self.dropped, key=lambda duplicate: duplicate.score):
            by_kept[duplicate.kept, duplicate.kept_text].append(duplicate)
        return list(by_kept.values())

    def kept_frame(self) -> Frame:
        """The kept rows. Those of a frame or a Parquet file keep their types, and any index."""
        return to_frame(self._kept_table())

    def dropped_frame(self) -> Frame:
        """What each dropped row matched, followed by the row's own columns."""
        return to_frame(self._dropped_table(is_flat=True))

    def marked_frame(self) -> Frame:
        """Every row, with its `group`, whether it is the `survivor`, and its `score` with that."""
        return to_frame(self._marked_table())

    def dropped_rows(self) -> str:
        """Where the dropped rows were, for a message, such as `a.csv, rows 3, 7-9`."""
        return self._texts.table.places(self._rows_of(self.dropped))

    def save(
        self,
        output: Address,
        record: Address | None = None,
        *,
        html: Address | None = None,
        mark: bool = False,
    ) -> None:
        """Write the kept rows to `output`, the dropped ones to `record`, and a page to `html`.

        The record goes beside the output unless it is named. With `mark`, the output has the rows
        of `marked_frame`, and needs no record. If any file cannot be written, none is changed.
        """
        table, record = self._texts.table, record_for(output, record, mark)
        other = self._against if isinstance(self._against, Path) else None
        refuse_overwriting([output, record, html], [table.name, other])
        with OutputFiles() as files:
            if record is not None:  # first, so that the cleaned list is never there without it
                destination = Destination.of(record)
                files.write_table(destination, self._dropped_table(destination.is_flat))
            if html is not None:
                files.write_page(html, self.to_html())
            if mark:
                files.write_table(Destination.of(output, table.wider_format), self._marked_table())
            else:
                files.write_table(Destination.of(output, table.format), self._kept_table())
        if self.dropped and not (record or mark):
            warn(f"{self.dropped_rows()}: dropped. To keep a record of them, give --record.")

    def write_back(self, *, progress: Progress = silent) -> Written:
        """Store each document's `group`, its survivor's id, in the field of its `SearchIndex`."""
        return write_back(self._texts.table, self._group_of_each(), progress)

    def to_html(self) -> str:
        """A page for reviewing the groups, which needs no other file."""
        from scorer.reports.pages import render, row_names

        text_of = dict(zip(self._texts.ids, self._texts.texts, strict=True))
        text_of |= {row.id: "" for row in self.dropped if row.is_known}
        return render(
            "groups.html",
            result=self,
            names=row_names(self._texts),
            text_of=text_of,
            against=Path(self._against).name,
            known_names=row_names(self._known) if self._known else {},
            most=4 * MAX_PAGE_PAIRS,
            most_in_group=_SHOWN_OF_A_GROUP,
        )

    def _filled_texts(self) -> tuple[TextList, dict[tuple[int, str], int]]:
        """The list with its cells filled, and those cells for `OutputTable.borrowed`."""
        texts = self._texts
        place = {key: at for at, key in enumerate(texts.ids if self.filled else ())}
        cells = {(place[cell.id], cell.column): place[cell.source] for cell in self.filled or ()}
        numbered = {(texts.rows[a].number, c): texts.rows[b].number for (a, c), b in cells.items()}
        return texts.with_cells(cells), numbered

    def _kept_table(self) -> OutputTable:
        texts, borrowed = self._filled_texts()
        return replace(texts.without(self._rows_of(self.dropped)), borrowed=borrowed)

    def _group_of_each(self) -> list[Id]:
        other = Path(self._against).name  # its ids may be those of our own rows too
        groups = {d.id: f"{other}:{d.kept}" if d.is_known else d.kept for d in self.dropped}
        return [groups.get(key, key) for key in self._texts.ids]

    def _marked_table(self) -> OutputTable:
        texts, borrowed = self._filled_texts()
        dropped = {duplicate.id: duplicate for duplicate in self.dropped}
        ours: dict[str, list[Any]] = {
            "group": self._group_of_each(),
            "survivor": [key not in dropped for key in texts.ids],
            "score": [
                round(dropped[key].score, 4) if key in dropped else None for key in texts.ids
            ],
        }
        if self.filled is not None:
            ours["filled"] = ["; ".join(columns) for columns in self._given_by(texts.ids)]
        added = {free_name(name, texts.table.columns): cells for name, cells in ours.items()}
        examples = dict(zip(added, [texts.example_id, False, 0.0], strict=False))
        return replace(texts.with_columns(added, examples), borrowed=borrowed)

    def _dropped_table(self, is_flat: bool) -> OutputTable:
        texts, rows = self._texts, self._rows_of(self.dropped)
        own = texts.table.columns, texts.id_column, texts.text_column
        carried = carried_columns(self._kind, *own, is_flat)
        ids = dict.fromkeys(("id", "kept"), texts.example_id)
        table = results_table(self._kind, self.dropped, is_flat, texts.table, rows, carried, ids)
        if self.filled is None:
            return table
        name, given = free_name("filled", table.columns), self._given_by(d.id for d in self.dropped)
        rows = [
            Row(number, cells | {name: "; ".join(columns) if is_flat else columns})
            for (number, cells), columns in zip(table.rows, given, strict=True)
        ]
        return replace(table, columns=[*table.columns, name], rows=rows)

    def _given_by(self, ids: Iterable[Id]) -> list[list[str]]:
        """For each row, the columns in which it filled its survivor's blanks."""
        columns = defaultdict[Id, list[str]](list)
        for cell in self.filled or ():
            columns[cell.source].append(cell.column)
        return [columns[key] for key in ids]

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


def record_for(output: Address, record: Address | None, mark: bool) -> Path | None:
    """Unless it is named, `clean.dropped.csv` for `clean.csv`. A pipe has nothing beside it."""
    if record is not None or mark or is_stream(output):
        return None if record is None else Path(record)
    path = Path(output)
    suffix = ".csv" if path.suffix in ("", ".txt") else path.suffix
    return path.with_name(f"{path.stem}.dropped{suffix}")
