"""Lists of texts with their ids, from a file, a frame or Python values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from os import PathLike
from typing import Any, Self, TypeAlias

from indexer.errors import InputError
from indexer.text.tokens import is_blank
from scorer.files.cells import as_text, is_filled, plain
from scorer.files.columns import Columns, ListShape, check_roles, listed
from scorer.files.frames import AnyFrame, frame_table, is_frame
from scorer.files.pandas_frames import index_ids, is_labelled, is_pandas
from scorer.files.reading import open_table
from scorer.files.sources import is_empty, read_texts, values_in
from scorer.files.table import OutputTable, Row, Table
from scorer.limits import check_text

Texts: TypeAlias = (
    "str | PathLike[str] | AnyFrame | Iterable[str] | Iterable[Mapping[str, Any]] | TextList"
)
"""A file's path, a frame, a column, texts, or rows as mappings."""

Id = str | int

_SAMPLE_ROWS = 50


@dataclass(frozen=True)
class TextList:
    """A list held in memory. A row has the same place in `ids`, `texts` and `rows`."""

    table: Table
    text_columns: list[str]
    id_column: str | None
    ids: list[Id]
    texts: list[str]
    rows: list[Row]
    must_agree: tuple[str, ...] = ()
    """Among `text_columns`, as those of `may_differ` are."""
    may_differ: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    @classmethod
    def read(
        cls,
        source: Texts,
        columns: Columns,
        name: str = "the texts",
        has_aliases: bool = False,
        text_option: str = "--text",
    ) -> Self:
        texts = cls._read(source, columns, name, has_aliases, text_option)
        check_roles(columns, [texts.table])
        return texts

    @classmethod
    def _read(
        cls,
        source: Texts,
        columns: Columns,
        name: str,
        has_aliases: bool = False,
        text_option: str = "--text",
    ) -> Self:
        if isinstance(source, cls):
            return source
        shape = ListShape(columns, text_option)
        with _opened(source, shape, name) as table:
            rest = iter(table.rows)
            sample = list(islice(rest, _SAMPLE_ROWS))
            if table.original is None:  # the first of some dicts may lack a key
                table = replace(table, columns=_every_column(table, sample))
            if columns.all_columns or any(columns.roles().values()):
                sample += rest
                table = replace(table, columns=_every_column(table, sample))
            text_columns, id_column = shape.find_text(table, sample), shape.find_id(table)
            table = replace(table, rows=chain(sample, rest))
            read = list(
                _whole_rows(table, text_columns)
                if text_columns[1:]
                else read_texts(table, [text_columns])
            )
        rows, texts = [row for row, _ in read], [text for _, (text,) in read]
        table = replace(table, columns=_every_column(table, rows), rows=rows)
        ids = ids_of(table, rows, id_column, has_aliases)
        ignored, must, may = shape.find_roles(table)
        may = tuple(column for column in may if column in (*text_columns, id_column))
        return cls(table, text_columns, id_column, ids, texts, rows, must, may, ignored)

    @classmethod
    def read_each(
        cls,
        texts: Texts,
        other: "Texts | None",
        columns: Columns,
        other_columns: Columns,
        has_aliases: bool = False,
    ) -> list[Self]:
        """One list or two. A column's role holds in both, though only one need have the column.

        With `has_aliases`, rows of the second list may share an id.
        """
        if other is None:
            return [cls.read(texts, columns)]
        roles: dict[str, Any] = {
            role: [*listed(getattr(columns, role)), *listed(getattr(other_columns, role))]
            for role in ("ignore", "must_agree", "may_differ")
        }
        lists = [
            cls._read(texts, replace(columns, **roles), "the texts"),
            cls._read(other, replace(other_columns, **roles), "the other texts", has_aliases),
        ]
        check_roles(Columns(**roles), [one.table for one in lists])
        return lists

    @property
    def has_own_ids(self) -> bool:
        """Whether the ids name the rows. Mere numbers would name others in the next table."""
        frame = self.table.original
        return self.id_column is not None or (is_pandas(frame) and is_labelled(frame.index))

    @property
    def example_id(self) -> Id:
        """For `OutputTable.examples`. Ids of mixed types are written as texts."""
        return next((key for key in self.ids if isinstance(key, str)), 0)

    @property
    def are_records(self) -> bool:
        """Whether the rows are matched column by column."""
        return bool(self.text_columns[1:] or self.must_agree)

    @property
    def text_column(self) -> str | None:
        """The column that is the text, or None if the text joins several."""
        return None if self.text_columns[1:] else self.text_columns[0]

    def cells(self, column: str) -> list[str]:
        return [_cell_text(row, column) for row in self.rows]

    def cell(self, row: int, column: str) -> str:
        return _cell_text(self.rows[row], column)

    def joined(self, row: int, columns: Iterable[str]) -> str:
        return _joined(self.rows[row], columns)

    def only(self, rows: Sequence[int]) -> Self:
        ids, texts = [self.ids[row] for row in rows], [self.texts[row] for row in rows]
        return replace(self, ids=ids, texts=texts, rows=[self.rows[row] for row in rows])

    def without(self, rows: Iterable[Row]) -> OutputTable:
        """The table itself, less some rows."""
        table, removed = self.table, {row.number for row in rows}
        kept = [row for row in self.rows if row.number not in removed]
        carried = {column: column for column in table.columns}
        return OutputTable(table.columns, kept, table, carried, sorted(removed))

    def with_columns(
        self, added: Mapping[str, Sequence[Any]], examples: Mapping[str, Any] = {}
    ) -> OutputTable:
        return self.table.with_columns(self.rows, added, examples)

    def with_cells(self, borrowed: Mapping[tuple[int, str], int]) -> Self:
        """Some cells, given by row and column, replaced with those of other rows."""
        rows, texts = list(self.rows), list(self.texts)
        for (row, column), giver in borrowed.items():
            cells = rows[row].cells | {column: self.rows[giver].cells[column]}
            rows[row] = Row(rows[row].number, cells)
            if column in self.text_columns:
                texts[row] = _joined(rows[row], self.text_columns)
        return replace(self, rows=rows, texts=texts)

    def blank_rows(self) -> str:
        """Where the blank texts are, for a message; or nothing."""
        rows = [row for row, text in zip(self.rows, self.texts, strict=True) if is_blank(text)]
        return self.table.places(rows) if rows else ""


@contextmanager
def _opened(source: Any, shape: ListShape, name: str) -> Iterator[Table]:
    if isinstance(source, str | PathLike):
        with open_table(source, shape) as table:
            yield table
    elif is_frame(source):
        yield frame_table(source, name)
    else:
        values = values_in(source, name)
        items = (item if isinstance(item, Mapping) else {"text": item} for item in values)
        rows = [Row(n, {str(key): its[key] for key in its}) for n, its in enumerate(items, 1)]
        named = [*listed(shape.columns.id), *(listed(shape.columns.text) or ["text"])]
        header = list(rows[0].cells) if rows else named
        yield Table(name, header, rows, "csv")


def _whole_rows(table: Table, columns: list[str]) -> Iterator[tuple[Row, list[str]]]:
    """Among several columns, a cell may be of any type, or missing."""
    for row in table.rows:
        yield row, [check_text(_joined(row, columns), f"{table.place(row)}: the joined text")]


def _joined(row: Row, columns: Iterable[str]) -> str:
    return " ".join(filter(str.strip, (_cell_text(row, column) for column in columns)))


def _cell_text(row: Row, column: str) -> str:
    cell = row.cells.get(column)
    return "" if is_empty(cell) else as_text(plain(cell))


def _every_column(table: Table, rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(chain(table.columns, *(row.cells for row in rows))))


def ids_of(
    table: Table, rows: list[Row], column: str | None, has_aliases: bool = False
) -> list[Id]:
    if column is None and is_pandas(table.original):
        return index_ids(table.original.index)
    if column is None:
        is_lines = table.format == "lines" and table.columns == ["text"]
        return [row.number if is_lines else at for at, row in enumerate(rows, 1)]
    ids: list[Id] = []
    row_of: dict[str, int] = {}
    for row in rows:
        cell = plain(row.cells.get(column))
        if not is_filled(cell):
            raise InputError(f"{table.place(row)}: '{column}' is empty. Give every row an id.")
        ids.append(cell if type(cell) is int else str(cell))
        if (earlier := row_of.setdefault(str(cell), row.number)) != row.number and not has_aliases:
            raise InputError(
                f"{table.place(row)}: the id {str(cell)[:40]!r} is in row {earlier} too. Give each "
                f"row its own, or rename the column '{column}' to have rows numbered."
            )
    return ids
