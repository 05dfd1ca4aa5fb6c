"""Reading CSV, TSV and JSON Lines as a stream of rows."""

import csv
import io
import json
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TextIO

from indexer.errors import InputError
from scorer.files.columns import Columns
from scorer.files.labels import parse_label
from scorer.files.spreadsheet import unescape_formula
from scorer.files.table import UNSUPPORTED_SUFFIXES, Row, Table, format_of
from scorer.limits import MAX_ROW_CHARACTERS

_UNDECODED = re.compile("[\0\udc80-\udcff]")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"', re.DOTALL)
_OPEN_QUOTE = re.compile(r'"(?:[^"]|"")*+', re.DOTALL)

_Records = Iterator[tuple[int, list[str]]]


@contextmanager
def open_table(path: Path, columns: Columns) -> Iterator[Table]:
    """The table in a file, or on standard input for `-`. Rows are checked as they are read."""
    is_stdin = str(path) == "-"
    name = "standard input" if is_stdin else str(path)
    if path.suffix.lower() in UNSUPPORTED_SUFFIXES:
        raise InputError(f"{name}: cannot read {path.suffix}. Save it as .csv, .tsv or .jsonl.")
    try:
        raw = sys.stdin.buffer if is_stdin else path.expanduser().open("rb")
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from error
    with io.TextIOWrapper(raw, encoding="utf-8-sig", errors="surrogateescape", newline="") as text:
        lines = _lines(text, name)
        head = []
        for line in lines:
            head.append(line)
            if line.strip(" \t\r\n,;"):
                break
        else:
            raise InputError(f"{name} is empty. It needs a pair of texts on each row.")
        kind = format_of(path) or _guess_format(head[-1])
        if kind == "jsonl":
            yield _json_table(name, chain(head, lines))
        else:
            yield _delimited_table(name, kind, head[-1], chain(head, lines), columns)


def _lines(text: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if _UNDECODED.search(line):
            raise InputError(f"{name}, line {number}: not UTF-8 text. Save the file as UTF-8.")
        if len(line) > MAX_ROW_CHARACTERS:
            raise InputError(
                f"{name}, line {number}: longer than the limit of {MAX_ROW_CHARACTERS:,} "
                "characters. Put each pair on a line of its own."
            )
        yield line


def _guess_format(first_line: str) -> str:
    return (
        "jsonl" if first_line.lstrip().startswith("{") else "tsv" if "\t" in first_line else "csv"
    )


def _json_table(name: str, lines: Iterable[str]) -> Table:
    def parse(number: int, line: str) -> Row:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name}, row {number}: not valid JSON ({getattr(error, 'msg', error)}). Each line "
                "must be one whole object; if the file was cut short, export it again."
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                f'{name}, row {number}: not an object. Write each line as {{"text1": "...", '
                '"text2": "..."}.'
            )
        return Row(number, record)

    rows = (parse(number, line) for number, line in enumerate(lines, 1) if line.strip())
    first = next(rows)
    return Table(name, list(first.cells), chain([first], rows), "jsonl")


def _delimited_table(
    name: str, kind: str, first_line: str, lines: Iterator[str], columns: Columns
) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    delimiter, first_cells, implied = _layout(first_line, columns)
    if implied and len(implied) == 2:
        warnings.warn(
            f"{name}: the first row is read as a pair. If it is a header, name the columns with "
            "--text1 and --text2.",
            stacklevel=1,
        )
    records: _Records
    if delimiter != "\t":
        records = _quoted_records(name, lines, delimiter, spaced=f"{delimiter} " in first_line)
    elif implied:
        records = enumerate(map(_split, lines), 1)
    else:
        records = _tab_records(name, lines, len(first_cells))
    records = (record for record in records if any(cell.strip() for cell in record[1]))
    header = implied or distinct_columns(next(records, (0, []))[1], name)
    return Table(name, header, _rows(name, header, records), kind)


def _layout(line: str, columns: Columns) -> tuple[str, list[str], list[str] | None]:
    """From the first row: the delimiter, the cells, and the columns if it is data, not a header."""
    cut = {"\t": _split(line)} | {mark: next(csv.reader([line], delimiter=mark)) for mark in ";,"}
    for delimiter, cells in cut.items():
        if columns.fit(cells):
            return delimiter, cells, None
    for delimiter, cells in cut.items():
        if len(cells) == 3 and parse_label(cells[0]) is not None:
            return delimiter, cells, ["score", "text1", "text2"]
    delimiter = "\t" if "\t" in line else max(",;", key=lambda mark: len(cut[mark]))
    cells = cut[delimiter]
    is_sentences = len(cells) == 2 and all(len(cell.split()) > 2 for cell in cells)
    return delimiter, cells, ["text1", "text2"] if is_sentences else None


def distinct_columns(header: list[str], name: str) -> list[str]:
    """Unnamed columns are given names, so that their cells are kept too."""
    header = [cell if cell.strip() else f"column{at}" for at, cell in enumerate(header, 1)]
    for column, count in Counter(header).items():
        if count > 1:
            raise InputError(
                f"{name} has {count} columns called {column[:30]!r}. Give each its own name."
                " If the file has no header, add one."
            )
    return header


def _rows(name: str, header: list[str], records: _Records) -> Iterator[Row]:
    for number, cells in records:
        if len(cells) < len(header):
            raise InputError(
                f"{name}, row {number}: only {len(cells)} of {len(header)} cells. Complete the "
                "row; if the file was cut short, export it again."
            )
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{name}, row {number}: {len(cells)} cells for {len(header)} columns. Put double "
                "quotes around a text that has the delimiter in it."
            )
        yield Row(number, dict(zip(header, cells, strict=False)))


def _quoted_records(name: str, lines: Iterable[str], delimiter: str, spaced: bool) -> _Records:
    number = 0
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, list(map(unescape_formula, cells))
    except csv.Error as error:
        raise _bad_quotes(name, number + 1, error) from None


def _tab_records(name: str, lines: Iterator[str], width: int) -> _Records:
    """Spreadsheets quote tab-separated cells, and benchmarks do not: each row shows which."""
    number, line = 0, next(lines, None)
    while line is not None:
        number += 1
        cells, following = _split(line), next(lines, None)
        runs_on = bool(following and following.strip()) and len(_split(following or "")) != width
        is_cut = (len(cells) < width or runs_on) and _OPEN_QUOTE.fullmatch(cells[-1])
        if is_cut or (len(cells) != width and '"' in line):
            rest = chain([] if following is None else [following], lines)
            try:
                cells = next(csv.reader(chain([line], rest), delimiter="\t", strict=True))
            except csv.Error as error:
                raise _bad_quotes(name, number, error) from None
            following = next(rest, None)
        else:
            cells = [m[1].replace('""', '"') if (m := _QUOTED.fullmatch(c)) else c for c in cells]
        yield number, cells
        line = following


def _split(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")


def _bad_quotes(name: str, number: int, error: csv.Error) -> InputError:
    return InputError(
        f"{name}, row {number}: a quoted cell is not closed properly ({error}). Write a quote "
        'inside a text as ""; if the file was cut short, export it again.'
    )
