"""Lists of texts with their ids, from a file, a pandas frame or Python values."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from indexer.errors import InputError
from indexer.text.tokens import is_blank
from scorer.files.cells import plain
from scorer.files.columns import Columns, ListShape
from scorer.files.reading import open_table
from scorer.files.sources import frame_table, is_frame, text_in
from scorer.files.table import Row, Table, is_filled

if TYPE_CHECKING:
    from pandas import DataFrame

Texts: TypeAlias = (
    "str | PathLike[str] | DataFrame | Iterable[str] | Iterable[Mapping[str, Any]] | TextList"
)
"""A file's path, a frame, texts, or rows as mappings."""

Id = str | int


@dataclass(frozen=True)
class TextList:
    """Whole in memory. A row has one place in `ids`, `texts` and `rows`."""

    table: Table
    text_column: str
    id_column: str | None
    ids: list[Id]
    texts: list[str]
    rows: list[Row]

    @classmethod
    def read(cls, source: Texts, columns: Columns, name: str = "the texts") -> Self:
        if isinstance(source, cls):
            return source
        shape = ListShape(columns)
        with _opened(source, shape, name) as table:
            text_column = shape.find_text(table.columns, table.name)
            id_column = shape.find_id(table.columns, table.name)
            rows, texts = [], []
            for row in table.rows:
                texts.append(text_in(table, row, text_column))
                rows.append(row)
        every = dict.fromkeys(chain(table.columns, *(row.cells for row in rows)))
        table = replace(table, columns=list(every), rows=rows)
        return cls(table, text_column, id_column, _ids(table, rows, id_column), texts, rows)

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
        rows = [
            Row(number, dict(item) if isinstance(item, Mapping) else {"text": item})
            for number, item in enumerate(source, 1)
        ]
        header = list(rows[0].cells) if rows else [shape.columns.text or "text"]
        yield Table(name, header, rows, "csv")


def _ids(table: Table, rows: list[Row], column: str | None) -> list[Id]:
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
        if (earlier := row_of.setdefault(str(cell), row.number)) != row.number:
            raise InputError(
                f"{table.place(row)}: the id {str(cell)[:40]!r} is in row {earlier} too. Give each "
                f"row its own, or rename the column '{column}' to have rows numbered."
            )
    return ids
