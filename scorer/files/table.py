"""A table as a stream of rows, whatever it came from."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from indexer.errors import InputError
from indexer.stores import Address

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
}
_UNSUPPORTED = {".xls", ".ods", ".numbers", ".gz", ".bz2", ".zip"}

Records = Iterator[tuple[int, Sequence[Any]]]
"""Each row's number and cells, before a header gives them names."""


@dataclass(frozen=True)
class TableFile:
    """A path with how to read it. It serves wherever a table's path does."""

    path: Address
    encoding: str | None = None
    """Of a text file that is not UTF-8."""
    sheet: str | None = None
    """Of a workbook that has several."""

    def __fspath__(self) -> str:
        return os.fspath(self.path)


class Row(NamedTuple):
    number: int
    """As the user's editor or spreadsheet numbers it: a header counts."""
    cells: dict[str, Any]


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Iterable[Row]
    format: str
    """One that `format_of` gives, or `lines` for one text a line."""
    types: Mapping[str, Any] = field(default_factory=dict)
    """A Parquet file's column types, which a copy of it keeps."""

    def place(self, row: Row) -> str:
        return f"{self.name}, row {row.number}"

    def places(self, rows: Sequence[Row]) -> str:
        """The first of them, and how many more."""
        return self.place(rows[0]) + f" and {len(rows) - 1:,} more" * (len(rows) > 1)


def format_of(path: Path) -> str | None:
    """The format, if the file's name says which."""
    if path.suffix.lower() in _UNSUPPORTED:
        raise InputError(
            f"{path}: {path.suffix} is not a supported format. Use .csv, .tsv, .jsonl, .parquet "
            "or .xlsx."
        )
    return _FORMATS.get(path.suffix.lower())


def is_filled(cell: object) -> bool:
    return cell is not None and bool(str(cell).strip())


def named_rows(name: str, header: Sequence[str], records: Records) -> Iterator[Row]:
    for number, cells in records:
        if not any(map(is_filled, cells)):
            continue
        if len(cells) < len(header):
            raise InputError(
                f"{name}, row {number}: only {len(cells)} of {len(header)} cells. Complete the "
                "row; if the file was cut short, export it again."
            )
        if any(map(is_filled, cells[len(header) :])):
            raise InputError(
                f"{name}, row {number}: {len(cells)} cells for {len(header)} columns. Give each "
                "column a name, and put double quotes around a text that has the delimiter in it."
            )
        yield Row(number, dict(zip(header, cells, strict=False)))


def distinct_columns(cells: Sequence[Any], name: str) -> list[str]:
    """Unnamed columns are given names, so that their cells are kept too."""
    header = [str(cell) if is_filled(cell) else f"column{at}" for at, cell in enumerate(cells, 1)]
    for column, count in Counter(header).items():
        if count > 1:
            raise InputError(
                f"{name} has {count} columns called {column[:30]!r}. Give each its own name."
                " If the file has no header, add one."
            )
    return header
