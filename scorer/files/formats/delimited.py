"""Reading and writing CSV, TSV and one text a line."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from types import SimpleNamespace
from typing import NamedTuple, Self, TextIO

from indexer.errors import InputError
from scorer.files.cells import as_text, escape_formula, is_filled, unescape_formula
from scorer.files.columns import ListShape, Shape
from scorer.files.headers import HEAD_ROWS, Start, find_start, first_filled, report_start, take_head
from scorer.files.table import (
    Dialect,
    HeaderRow,
    OutputTable,
    Records,
    Table,
    TableFile,
    distinct_columns,
    named_rows,
    places,
    warn,
)
from scorer.limits import MAX_ROW_CHARACTERS

_DELIMITERS = "\t;,|"
_NO_DELIMITER = "\n"
_NOT_TEXT = f" \r\n{_DELIMITERS}"
_WORDS_OF_A_HEADING = 3


def delimited_table(
    name: str, kind: str | None, lines: Iterator[str], shape: Shape, file: TableFile, marked: bool
) -> Table:
    """`kind` is the format that the file's name gives, if any. `marked` is for the `Dialect`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    head = take_head(lines, lambda line: bool(line.strip(_NOT_TEXT)), file.header)
    if kind and not "".join(head).strip(_NOT_TEXT):
        raise InputError(f"{name} is empty. Check that it is the right file.")
    delimiter = _NO_DELIMITER if file.delimiter == "none" else file.delimiter
    delimiter = delimiter or _guess_delimiter(name, head, kind, shape, file.header)
    is_plain = delimiter == _NO_DELIMITER
    cut = [_cells(line, delimiter) for line in head]
    start = find_start(cut, shape, file.header, is_plain) or Start(first_filled(cut), None)
    report_start(name, cut, start, file.header, is_plain)

    first, rest = head[start.row], chain(head[start.row :], lines)
    records: Records
    if is_plain or (delimiter == "\t" and start.implied):
        records = enumerate((_split(line, delimiter) for line in rest), start.row + 1)
    else:
        read = _tab_records if delimiter == "\t" else _quoted_records
        found = read(name, rest, start.row, delimiter, first)
        records = _noticing_stray_quotes(name, found, start.row, delimiter)
    if file.delimiter == "none" or kind is None:
        kind = {_NO_DELIMITER: "lines", "\t": "tsv"}.get(delimiter, "csv")
    if kind != "lines":
        records = ((number, list(map(unescape_formula, cells))) for number, cells in records)
    header, headings = distinct_columns(start.implied or next(records)[1])
    line_end = "\r\n" if first.endswith("\r\n") else "\n"
    dialect = Dialect("\t" if is_plain else delimiter, line_end, marked)
    rows = named_rows(name, header, records)
    title = "".join(head[: start.row])
    return Table(
        name, header, rows, kind, headings, start.header(file.header), dialect, None, title
    )


def write_delimited(stream: TextIO, table: OutputTable, kind: str, dialect: Dialect) -> None:
    had_header = table.source is not None and table.source.header == "read"
    header = [table.headings()] * (had_header if kind == "lines" else table.needs_header())
    rows = (list(map(as_text, cells)) for cells in chain(header, table.cells()))
    stream.write("\ufeff" * dialect.has_byte_order_mark)
    if kind == "lines":
        stream.writelines(text + dialect.line_end for (text,) in rows)
        return
    # The writer quotes a lone CR only if its own line end has one, so ours is put in afterwards.
    lines = SimpleNamespace(write=lambda line: stream.write(line[:-2] + dialect.line_end))
    csv.writer(lines, delimiter=dialect.delimiter, lineterminator="\r\n").writerows(
        map(escape_formula, cells) for cells in rows
    )


class _Reading(NamedTuple):
    """How a file's first lines come out if they are split at one mark."""

    mark: str
    top: Sequence[str]
    """The cells of the header, or of the first row."""
    is_recognised: bool
    """Whether it has a header that we know, or a first row that needs none."""
    has_header: bool
    has_title: bool
    known_names: int
    is_regular: bool

    @classmethod
    def of(cls, head: Sequence[str], mark: str, shape: Shape, header: HeaderRow) -> Self:
        cut = [_cells(line, mark) for line in head]
        start, first = find_start(cut, shape, header), first_filled(cut)
        row = start.row if start else first
        has_header, is_regular = bool(start and not start.implied), _is_regular(head[row:], mark)
        known = shape.known_names(cut[row])
        return cls(mark, cut[row], bool(start), has_header, row > first, known, is_regular)

    def rank(self) -> tuple[int, ...]:
        return self.has_header, self.is_recognised, self.known_names, self.is_regular, len(self.top)

    def is_plainly_a_table(self) -> bool:
        """In a plain list, a line such as "Question, please" is a text and not a header."""
        is_terse = all(len(cell.split()) <= _WORDS_OF_A_HEADING for cell in self.top)
        is_sure = self.is_regular or (self.known_names > 1 and not self.has_title)
        return self.has_header and is_terse and is_sure


def _guess_delimiter(
    name: str, head: Sequence[str], kind: str | None, shape: Shape, header: HeaderRow
) -> str:
    """The mark that brings out a header with names that we know, or else the widest first row."""
    readings = {mark: _Reading.of(head, mark, shape, header) for mark in _DELIMITERS}
    split = [reading for reading in readings.values() if len(reading.top) > 1]
    if isinstance(shape, ListShape) and kind is None:
        split = [reading for reading in split if reading.is_plainly_a_table()]
    elif not any(reading.has_header for reading in split):
        # Texts often hold a | or a comma, but seldom a tab.
        split = [r for r in split if r.mark == "\t"] or split
        split = [r for r in split if r.mark != "|" or not isinstance(shape, ListShape)]
    if not split:
        is_tabbed = kind == "tsv" and readings["\t"].has_header
        return "," if kind == "csv" else "\t" if is_tabbed else _NO_DELIMITER
    best = max(split, key=_Reading.rank)
    is_like_prose = best.known_names == 1 and f"{best.mark} " in head[0]
    if isinstance(shape, ListShape) and is_like_prose and not (kind or header):
        warn(
            f"{name} is read as a table with the columns {', '.join(map(repr, best.top))}. If "
            "each line is one text, give --delimiter none."
        )
    return best.mark


def _is_regular(lines: Sequence[str], delimiter: str) -> bool:
    """Whether all the rows have one width. The last may have been cut inside a quoted cell."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    with suppress(csv.Error):
        widths = [len(cells) for cells in reader if any(map(is_filled, cells))]
        is_cut = len(widths) > 2 and "".join(lines).count('"') % 2 and len(lines) >= HEAD_ROWS
        return len(set(widths[: -1 if is_cut else None])) == 1
    return False


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter not in ("\t", _NO_DELIMITER):
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) or [""]
    return _split(line, delimiter)


def _split(line: str, delimiter: str) -> list[str]:
    return line.rstrip("\r\n").split(delimiter)


def _quoted_records(name: str, lines: Iterator[str], above: int, mark: str, first: str) -> Records:
    number, is_spaced = above, mark != " " and f"{mark} " in first
    reader = csv.reader(lines, delimiter=mark, strict=True, skipinitialspace=is_spaced)
    try:
        for number, cells in enumerate(reader, above + 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: a quoted cell is not closed properly ({error}). Write a "
            'quote inside a text as ""; if the file was cut short, export it again.'
        ) from None


def _tab_records(name: str, lines: Iterator[str], above: int, mark: str, first: str) -> Records:
    """Spreadsheets quote tab-separated cells and benchmarks do not, so each row is tried both ways.

    Quotes are taken as quoting if that gives a whole row, unless each of its lines is one already.
    """
    width, number, doubtful = len(_split(first, mark)), above, []
    put_back, taken = deque[str](), list[str]()

    def taking() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            taken.append(line)
            yield line

    for line in taking():
        number += 1
        cells = _split(line, mark)
        if '"' in line:
            quoted = _strictly(chain([line], taking()), mark)
            are_rows = len(taken) > 1 < width and all(t.count(mark) == width - 1 for t in taken)
            if len(quoted) == width and not are_rows:
                cells = quoted
            else:
                doubtful += [number] * (len(quoted) == width)
                put_back.extendleft(reversed(taken[1:]))
                cells = [(_strictly(iter([cell]), mark) or [cell])[0] for cell in cells]
        taken.clear()
        yield number, cells
    if doubtful:
        warn(
            f"{places(name, doubtful)}: a quote opens here and closes on a later line. Each line "
            "is read as a row; if they are one cell, save the file as CSV."
        )


def _strictly(lines: Iterator[str], delimiter: str) -> list[str]:
    """The first row, or nothing if its quotes are not well formed."""
    try:
        return next(csv.reader(lines, delimiter=delimiter, strict=True))
    except csv.Error:
        return []


def _noticing_stray_quotes(name: str, records: Records, above: int, delimiter: str) -> Records:
    """Two stray quotes make one cell of all the rows between them, and that is valid CSV."""
    line, swallowed = above + 1, list[int]()
    for number, cells in records:
        yield number, cells
        whole = delimiter.join(cells).replace("\r\n", "\n").replace("\r", "\n")
        lines = whole.split("\n")
        if len(lines) > 1 and _look_like_rows(lines, delimiter, len(cells)):
            swallowed += range(line, line + len(lines))
        line += len(lines)
    if swallowed:
        warn(
            f"{places(name, swallowed, 'line')}: one quoted cell spans what look like several rows "
            f"({len(swallowed):,} lines in all). If they are rows, remove the stray quotes."
        )


def _look_like_rows(lines: Sequence[str], delimiter: str, width: int) -> bool:
    rows = [line.split(delimiter) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(cells) < width for cells in rows):
        return False
    are_ids = [" " not in cells[0] and any(map(str.isdigit, cells[0])) for cells in rows]
    return all(are_ids) if width > 1 and are_ids[0] else all(len(cells) == width for cells in rows)
