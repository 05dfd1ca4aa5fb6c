"""Writing a table in any format, whole or not at all."""

import csv
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self, TextIO

from indexer.disk import check_writable, replacing
from indexer.errors import InputError
from indexer.stores import Address
from scorer.files.cells import as_json, as_text
from scorer.files.spreadsheet import escape_formula
from scorer.files.table import format_of


@dataclass(frozen=True)
class Destination:
    path: Path | None
    """None for standard output."""
    format: str

    @classmethod
    def of(cls, output: Address | None, like: str = "csv", *, as_json: bool = False) -> Self:
        """The format is what the name says, or else `like`, the input's."""
        if str(output or "-") in ("-", "/dev/stdout"):
            return cls(None, "jsonl" if as_json else "csv" if like in ("parquet", "xlsx") else like)
        path = Path(output or "").expanduser()
        check_writable(path)
        named = format_of(path)
        if as_json and named not in (None, "jsonl"):
            raise InputError(f"{path} would hold JSON. Name it .jsonl, or leave out --json.")
        return cls(path, "jsonl" if as_json else named or like)

    def write(
        self,
        columns: Sequence[str],
        records: Iterable[Mapping[str, Any]],
        types: Mapping[str, Any] | None = None,
    ) -> None:
        records = iter(records)
        records = chain(list(islice(records, 1)), records)  # if the first is bad, print no header
        rows = self._rows(columns, records)
        if self.path and self.format == "parquet":
            from scorer.files.parquet import write_parquet

            with replacing(self.path) as scratch:
                write_parquet(scratch, columns, rows, types or {})
        elif self.path and self.format == "xlsx":
            from scorer.files.xlsx import write_xlsx

            with replacing(self.path) as scratch:
                write_xlsx(scratch, columns, rows)
        else:
            with text_output(self.path) as stream:
                if self.format == "jsonl":
                    stream.writelines(as_json(record) + "\n" for record in records)
                elif self.format == "lines" and len(columns) == 1:
                    stream.writelines(as_text(cell) + "\n" for (cell,) in rows)
                else:
                    _write_delimited(stream, self.format == "csv", chain([columns], rows))

    def _rows(
        self, columns: Sequence[str], records: Iterable[Mapping[str, Any]]
    ) -> Iterator[Sequence[Any]]:
        known = set(columns)
        for number, record in enumerate(records, 1):
            if extra := record.keys() - known:
                raise InputError(
                    f"Row {number} has the key {min(extra)!r} and the first row has not, so a "
                    f"{self.format} file has no column for it. Write a .jsonl file instead."
                )
            yield [record.get(column) for column in columns]


@contextmanager
def text_output(path: Address | None) -> Iterator[TextIO]:
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    with (
        replacing(Path(path).expanduser()) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def refuse_overwriting(outputs: Iterable[Address | None], inputs: Iterable[object]) -> None:
    """Each output must be writable, and a file of its own."""
    taken = [Path(path).expanduser() for path in inputs if isinstance(path, str | PathLike)]
    for path in (Path(path).expanduser() for path in outputs if str(path or "-") != "-" and path):
        check_writable(path)
        for other in taken:
            both_exist = path.is_file() and other.is_file()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise InputError(f"Writing {path} would replace {other}. Choose another name.")
        taken += [path] * (path.is_file() or not path.exists())


def _write_delimited(stream: TextIO, is_csv: bool, rows: Iterable[Sequence[Any]]) -> None:
    # The writer quotes a lone CR only if its line end has one, but pipes want plain LF.
    lines = SimpleNamespace(write=lambda line: stream.write(line.removesuffix("\r\n") + "\n"))
    protect = escape_formula if is_csv else str
    csv.writer(lines, delimiter="," if is_csv else "\t").writerows(
        [protect(as_text(cell)) for cell in cells] for cells in rows
    )
