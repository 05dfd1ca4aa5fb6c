"""Writing users' rows again, with results beside their columns."""

import csv
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, tee
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

from indexer.disk import replacing
from indexer.errors import InputError
from indexer.progress import Progress, counted
from indexer.stores import Address
from scorer.files.columns import Columns
from scorer.files.reading import open_table
from scorer.files.sources import read_pairs
from scorer.files.spreadsheet import escape_formula
from scorer.files.table import UNSUPPORTED_SUFFIXES, Row, Table, format_of
from scorer.pairs import Pair

Results = Iterable[tuple[Row, Mapping[str, Any]]]


def free_name(name: str, taken: Iterable[str], prefix: str = "samesense_") -> str:
    """`name`, prefixed until it differs from every name taken."""
    keys = {other.casefold() for other in taken}
    while name.casefold() in keys:
        name = prefix + name
    return name


def extend_file(
    source: Address,
    output: Address | None,
    names: Sequence[str],
    compute: Callable[[Iterable[Pair]], Iterable[Mapping[str, Any]]],
    columns: Columns,
    as_json: bool,
    progress: Progress,
) -> int:
    """Copy a table with more columns, computed from its pairs. Return the number of rows.

    `output` appears only once whole; without it, rows go to standard output. In a table the
    user's columns keep their names and ours give way. With `as_json` programs rely on our keys,
    so theirs give way.
    """
    path = None if str(output or "-") in ("-", "/dev/stdout") else Path(str(output)).expanduser()
    if path and path.suffix.lower() in UNSUPPORTED_SUFFIXES:
        raise InputError(f"{path}: cannot write {path.suffix}. Use .csv, .tsv or .jsonl.")
    with open_table(Path(source), columns) as table, _opened(path) as stream:
        for_output, for_computing = tee(read_pairs(table, columns))
        computed = compute(pair for _, pair in for_computing)
        rows = zip((row for row, _ in for_output), computed, strict=True)
        results = counted(rows, "Rows done", progress)
        ours = {name: name if as_json else free_name(name, table.columns) for name in names}
        kind = "jsonl" if as_json else (path and format_of(path)) or table.format
        if kind == "jsonl":
            return _write_json_lines(stream, ours, results)
        return _write_delimited(stream, kind, table, ours, results)


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
        return
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def _write_json_lines(stream: TextIO, ours: Mapping[str, str], results: Results) -> int:
    count, taken = 0, set(ours.values())
    for row, values in results:
        record = {
            free_name(column, row.cells, "input_") if column in taken else column: cell
            for column, cell in row.cells.items()
        }
        record |= {column: values[name] for name, column in ours.items()}
        stream.write(json.dumps(record, ensure_ascii=False) + "\n")
        count += 1
    return count


def _write_delimited(
    stream: TextIO, kind: str, table: Table, ours: Mapping[str, str], results: Results
) -> int:
    # The writer quotes a lone CR only if its line end has one, but pipes want plain LF.
    lines = SimpleNamespace(write=lambda line: stream.write(line.removesuffix("\r\n") + "\n"))
    writer = csv.writer(lines, delimiter="\t" if kind == "tsv" else ",")
    protect = escape_formula if kind == "csv" else str
    count, columns = 0, set(table.columns)
    results = iter(results)
    first = list(islice(results, 1))  # if the first rows are bad, print no header
    writer.writerow(map(protect, [*table.columns, *ours.values()]))
    for row, values in chain(first, results):
        if extra := row.cells.keys() - columns:
            raise InputError(
                f"{table.place(row)}: the first row has no {min(extra)!r}, so a {kind.upper()} "
                "file has no column for it. Write a .jsonl file instead."
            )
        theirs = (protect(_their_cell(row.cells.get(column))) for column in table.columns)
        writer.writerow([*theirs, *(_our_cell(values[name]) for name in ours)])
        count += 1
    return count


def _their_cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _our_cell(value: float | Sequence[str]) -> str:
    return str(round(value, 4)) if isinstance(value, float | int) else " ".join(value)
