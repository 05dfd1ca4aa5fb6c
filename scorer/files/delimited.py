"""Reading CSV, TSV and one text a line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from indexer.errors import InputError
from scorer.files.columns import ListShape, Shape
from scorer.files.headers import HEAD_ROWS, Start, find_start, warn_if_doubtful
from scorer.files.spreadsheet import unescape_formula
from scorer.files.table import Records, Table, distinct_columns, is_filled, named_rows
from scorer.limits import MAX_ROW_CHARACTERS

_DELIMITERS = "\t;,|"
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"', re.DOTALL)
_OPEN_QUOTE = re.compile(r'"(?:[^"]|"")*+', re.DOTALL)


def delimited_table(name: str, kind: str | None, lines: Iterator[str], shape: Shape) -> Table:
    """`kind` is what the file's name says, if anything."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    head = list(islice(lines, HEAD_ROWS))
    delimiter, start = _layout(head, kind, shape)
    first, rest = head[start.row], chain(head[start.row :], lines)
    records: Records
    if delimiter == "\n" or (delimiter == "\t" and start.implied):
        records = enumerate((_split(line, delimiter) for line in rest), start.row + 1)
    elif delimiter == "\t":
        records = _tab_records(name, rest, start.row, len(_split(first)))
    else:
        records = _quoted_records(name, rest, start.row, delimiter, f"{delimiter} " in first)
    if kind or delimiter != "\n":
        warn_if_doubtful(name, start, [first])
    header = start.implied or distinct_columns(next(records)[1], name)
    kind = kind or {"\t": "tsv", "\n": "lines"}.get(delimiter, "csv")
    return Table(name, header, named_rows(name, header, records), kind)


def _layout(head: Sequence[str], kind: str | None, shape: Shape) -> tuple[str, Start]:
    """The delimiter, and where the table starts. A line end as the delimiter gives one column."""
    cuts = {mark: [_cells(line, mark) for line in head] for mark in _DELIMITERS}
    starts = {mark: start for mark, cut in cuts.items() if (start := find_start(cut, shape))}
    first = next(row for row, line in enumerate(head) if line.strip(f" \r\n{_DELIMITERS}"))

    def width(mark: str) -> int:
        return len(cuts[mark][starts[mark].row if mark in starts else first])

    headed = [mark for mark, start in starts.items() if not start.implied and width(mark) > 1]
    if isinstance(shape, ListShape):
        # In a plain list, "Question, please" is a text: a header has rows of its width under it.
        headed = [m for m in headed if kind or _is_regular(cuts[m][starts[m].row :])]
        if not headed and (kind is None or all(width(mark) == 1 for mark in "\t;,")):
            mark = "," if kind == "csv" else "\n"
            whole = cuts[","] if kind == "csv" else [[line.strip()] for line in head]
            return mark, find_start(whole, shape) or Start(first, ["text"])
    if headed:
        return (mark := max(headed, key=width)), starts[mark]
    marks = "\t" if "\t" in head[first] else _DELIMITERS
    if implied := [mark for mark in marks if mark in starts and width(mark) > 1]:
        return (mark := max(implied, key=width)), starts[mark]
    return max(marks, key=width), Start(first, None)


def _is_regular(rows: Sequence[Sequence[str]]) -> bool:
    under = next((cells for cells in rows[1:] if any(map(is_filled, cells))), rows[0])
    return len(under) == len(rows[0]) and all(len(cell.split()) <= 3 for cell in rows[0])


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter != "\t":
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) or [""]
    return _split(line)


def _quoted_records(
    name: str, lines: Iterable[str], above: int, delimiter: str, spaced: bool
) -> Records:
    number = above
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    try:
        for number, cells in enumerate(reader, above + 1):
            yield number, list(map(unescape_formula, cells))
    except csv.Error as error:
        raise _bad_quotes(name, number + 1, error) from None


def _tab_records(name: str, lines: Iterator[str], above: int, width: int) -> Records:
    """Spreadsheets quote tab-separated cells, and benchmarks do not: each row shows which."""
    number, line = above, next(lines, None)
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


def _split(line: str, delimiter: str = "\t") -> list[str]:
    return line.rstrip("\r\n").split(delimiter)


def _bad_quotes(name: str, number: int, error: csv.Error) -> InputError:
    return InputError(
        f"{name}, row {number}: a quoted cell is not closed properly ({error}). Write a quote "
        'inside a text as ""; if the file was cut short, export it again.'
    )
