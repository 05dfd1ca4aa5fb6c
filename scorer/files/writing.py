"""Writing a job's tables and pages: all of them whole, or none at all."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Self, TextIO

from indexer.disk import Replacements, check_writable
from indexer.errors import InputError
from indexer.stores import Address
from scorer.files.cells import as_json
from scorer.files.formats.delimited import write_delimited
from scorer.files.pandas_frames import is_pandas, to_pandas
from scorer.files.table import Dialect, OutputTable, format_of


@dataclass(frozen=True)
class Destination:
    path: Path | None
    """None for standard output."""
    format: str

    @classmethod
    def of(cls, output: Address | None, like: str = "csv", *, as_json: bool = False) -> Self:
        """The format is what the name says, or else `like`, which is the input's."""
        if is_standard_output(output):
            return cls(None, "jsonl" if as_json else "csv" if like in ("parquet", "xlsx") else like)
        path = Path(output or "").expanduser()
        check_writable(path)
        named = format_of(path)
        if as_json and named not in (None, "jsonl"):
            raise InputError(f"{path} would hold JSON. Name it .jsonl, or leave out --json.")
        return cls(path, "jsonl" if as_json else named or like)

    @property
    def is_flat(self) -> bool:
        """Whether a cell holds only one value, and not a list or an object."""
        return self.format != "jsonl"


class OutputFiles(Replacements):
    """The files of one job. They appear together, in the order written, when the block ends."""

    def write_table(self, destination: Destination, table: OutputTable) -> None:
        path, kind = destination.path, destination.format
        if not isinstance(table.rows, list):  # if the first row is bad, print no header
            rows = iter(table.rows)
            table = replace(table, rows=chain(list(islice(rows, 1)), rows))
        if path and kind == "xlsx":
            from scorer.files.formats.xlsx_writing import workbook_bytes

            with self.writing(path) as scratch:
                scratch.write_bytes(workbook_bytes(table, str(path)))
        elif path and kind == "parquet":
            from scorer.files.formats.parquet import write_frame, write_parquet

            from_frame = table.source and is_pandas(table.source.original)
            with self.writing(path) as scratch:
                if not (from_frame and write_frame(scratch, to_pandas(table))):
                    write_parquet(scratch, table)
        else:
            with self._text_stream(path) as stream:
                if kind == "jsonl":
                    stream.writelines(as_json(row.cells) + "\n" for row in table.rows)
                else:
                    write_delimited(stream, table, kind, _dialect(table, destination))

    def write_page(self, path: Address, html: str) -> None:
        with self._text_stream(None if is_standard_output(path) else Path(path)) as stream:
            stream.write(html)

    @contextmanager
    def _text_stream(self, path: Path | None) -> Iterator[TextIO]:
        if path is None:
            yield sys.stdout
            sys.stdout.flush()  # so that a failure here, too, leaves the files as they were
            return
        with (
            self.writing(path.expanduser()) as scratch,
            scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
        ):
            yield stream


def save_table(destination: Destination, table: OutputTable) -> None:
    with OutputFiles() as files:
        files.write_table(destination, table)


def save_page(path: Address, html: str) -> None:
    with OutputFiles() as files:
        files.write_page(path, html)


def is_standard_output(output: Address | None) -> bool:
    return str(output or "-") in ("-", "/dev/stdout")


def is_stream(output: Address) -> bool:
    """Whether it is standard output, a pipe or a device, and not a file."""
    path = Path(output).expanduser()
    return is_standard_output(output) or path.exists() != path.is_file()


def refuse_overwriting(outputs: Iterable[Address | None], inputs: Iterable[object]) -> None:
    """Each output must be writable, and a file of its own."""
    taken = [Path(path).expanduser() for path in inputs if isinstance(path, str | PathLike)]
    for path in (Path(p).expanduser() for p in outputs if p and not is_standard_output(p)):
        check_writable(path)
        for other in taken:
            both_exist = path.is_file() and other.is_file()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise InputError(f"Writing {path} would replace {other}. Choose another name.")
        taken += [path] * (path.is_file() or not path.exists())


def _dialect(table: OutputTable, destination: Destination) -> Dialect:
    """The source's own, as far as the format allows."""
    source = table.source
    dialect = source.dialect if source else Dialect()
    if not source or source.format != destination.format:
        dialect = replace(dialect, delimiter="\t" if destination.format == "tsv" else ",")
    # Standard output is read by programs, which a mark or a CR would only hinder.
    return dialect if destination.path else Dialect(dialect.delimiter)
