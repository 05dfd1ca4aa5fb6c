"""A table as a stream of rows, whatever it came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}
UNSUPPORTED_SUFFIXES = {".xlsx", ".xls", ".parquet", ".gz", ".bz2", ".zip"}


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

    def place(self, row: Row) -> str:
        return f"{self.name}, row {row.number}"


def format_of(path: Path) -> str | None:
    """`csv`, `tsv` or `jsonl`, if the file's name says which."""
    return _FORMATS.get(path.suffix.lower())
