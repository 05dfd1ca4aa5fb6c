"""Saving a few changed rows into a user's own table, and keeping all else that its file holds."""

import codecs
from collections.abc import Mapping
from dataclasses import replace
from io import StringIO
from pathlib import Path

from indexer.disk import replacing
from indexer.errors import InputError
from scorer.files.cells import is_filled
from scorer.files.formats.delimited import write_delimited
from scorer.files.table import OutputTable, Row, Table, TableFile
from scorer.files.writing import Destination, save_table

Changes = Mapping[int, Mapping[str, str | int | None]]
"""New cells, by the number of their row. A row or a column may be new too."""


def next_row(table: Table) -> int:
    """The number for a row that is added."""
    header = table.original.top_row if table.format == "xlsx" else 1
    return max((row.number for row in table.rows), default=header) + 1


def save_changes(file: TableFile, table: Table, changes: Changes) -> None:
    """`table` was read from the file, and its rows are a list."""
    path = Path(file).expanduser()
    columns = list(dict.fromkeys([*table.columns, *(c for its in changes.values() for c in its)]))
    if table.format == "xlsx":
        content = _workbook(table, columns, changes)
    elif table.format in ("csv", "tsv"):
        content = _delimited(_changed(table, columns, changes), table, file.encoding)
    else:
        save_table(Destination(path, table.format), _changed(table, columns, changes))
        return
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _changed(table: Table, columns: list[str], changes: Changes) -> OutputTable:
    cells = dict(table.rows)
    cells |= {number: {**cells.get(number, {}), **its} for number, its in changes.items()}
    rows = [Row(number, its) for number, its in cells.items() if any(map(is_filled, its.values()))]
    return OutputTable(columns, rows, table, {column: column for column in table.columns}, [])


def _workbook(table: Table, columns: list[str], changes: Changes) -> bytes:
    from scorer.files.formats.xlsx_editing import with_cells

    headings = {column: column for column in columns[len(table.columns) :]}
    cells = {
        (number, columns.index(column) + 1): value
        for number, its in {table.original.top_row: headings, **changes}.items()
        for column, value in its.items()
    }
    return with_cells(table.original, cells, table.name)


def _delimited(changed: OutputTable, table: Table, encoding: str | None) -> bytes:
    """In the file's own encoding, since the next run will be told the same one."""
    stream, encoding = StringIO(newline=""), codecs.lookup(encoding or "utf-8").name
    if encoding == "utf-8" and table.dialect.has_byte_order_mark:
        encoding = "utf-8-sig"
    stream.write(table.title)
    write_delimited(
        stream, changed, table.format, replace(table.dialect, has_byte_order_mark=False)
    )
    try:
        return stream.getvalue().encode(encoding)
    except UnicodeEncodeError as error:
        raise InputError(
            f"{table.name} is in {encoding}, which lacks {error.object[error.start]!r}, so nothing "
            "was saved. Save the file as UTF-8, and name no encoding for it."
        ) from None
