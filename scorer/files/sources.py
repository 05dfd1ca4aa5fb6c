"""Pairs and labelled pairs, from a file, a frame or Python values."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from itertools import chain, islice
from numbers import Number
from os import PathLike
from typing import Any, TypeAlias

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from indexer.text.tokens import is_blank
from scorer.files.cells import NoValue, parse_label
from scorer.files.columns import Columns, PairShape
from scorer.files.frames import AnyFrame, frame_table, is_frame
from scorer.files.reading import open_table
from scorer.files.table import Row, Table, warn
from scorer.limits import check_text

Source: TypeAlias = "str | PathLike[str] | AnyFrame | Iterable[Sequence[Any] | Mapping[str, Any]]"
"""A file's path, a frame, or rows: dicts, `(text1, text2)` or `(text1, text2, label)`."""

DataSets: TypeAlias = "Source | Iterable[Source] | Mapping[str, Source]"
"""One source of labelled pairs, several, or several by name. Each is one data set."""


@dataclass(frozen=True)
class DataSet:
    name: str
    pairs: Sequence[tuple[str, str]]
    labels: Array
    row_numbers: Sequence[int] = ()
    """Where each pair was in its table, for messages."""


@contextmanager
def open_source(
    source: Source, columns: Columns, name: str = "the pairs", *, labelled: bool = False
) -> Iterator[Table]:
    if isinstance(source, str | PathLike):
        with open_table(source, PairShape(columns), labelled=labelled) as table:
            yield table
    elif is_frame(source):
        yield frame_table(source, name)
    else:
        yield _values_table(values_in(source, name), name)


def values_in(source: Any, name: str) -> Iterable[Any]:
    """A dict would pass for a list of its keys."""
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise InputError(
            f"{name}: a {type(source).__name__} cannot be read as a table. Pass a file's path, a "
            "frame, or a list of rows."
        )
    return source


def read_pairs(table: Table, columns: Columns) -> Iterator[tuple[Row, tuple[str, str]]]:
    rows = read_texts(table, PairShape(columns).find_texts(table))
    return ((row, (first, second)) for row, (first, second) in rows)


def read_texts(table: Table, sides: Sequence[Sequence[str]]) -> Iterator[tuple[Row, list[str]]]:
    """Each row with a text for each side. A side is one column, or several to join."""
    valueless = []
    for row in table.rows:
        yield row, [_text_in(table, row, side) for side in sides]
        if any(isinstance(row.cells.get(column), NoValue) for column in chain(*sides)):
            valueless.append(Row(row.number, {}))
    if valueless:
        warn(
            f"{table.places(valueless)}: a text is an error such as #N/A, or a formula with no "
            "saved value, so it is read as blank. Mend it in a spreadsheet, and save the file."
        )


def pairs_in(source: Source, columns: Columns) -> Iterator[tuple[str, str]]:
    with open_source(source, columns) as table:
        yield from (pair for _, pair in read_pairs(table, columns))


def whole_pairs(source: Source, columns: Columns) -> tuple[Table, list[tuple[str, str]]]:
    """The table, with its rows in memory, and their pairs."""
    with open_source(source, columns) as table:
        read = list(read_pairs(table, columns))
    rows = [row for row, _ in read]
    if table.original is None and rows:  # plain rows may have more keys than the first, or fewer
        table = replace(table, columns=list(dict.fromkeys(chain(*(row.cells for row in rows)))))
    return replace(table, rows=rows), [pair for _, pair in read]


def read_data_sets(sources: DataSets, columns: Columns) -> list[DataSet]:
    named: list[tuple[str, Any]]
    if isinstance(sources, Mapping):
        named = list(sources.items())
    elif isinstance(sources, str | PathLike) or is_frame(sources):
        named = [("the pairs", sources)]
    else:
        items = list(values_in(sources, "the pairs"))
        if items and _is_row(items[0]):
            named = [("the pairs", items)]
        else:
            named = [(f"set {number}", item) for number, item in enumerate(items, 1)]
    if not named:
        raise InputError("No labelled pairs were given. Pass a file, a frame or a list of rows.")
    return [_read_data_set(source, columns, name) for name, source in named]


def _is_row(item: object) -> bool:
    """Whether this is one pair, and not a whole data set."""
    if isinstance(item, tuple | list | np.ndarray):
        return not (len(item) and isinstance(item[0], tuple | list | np.ndarray | Mapping))
    return isinstance(item, Mapping)


def _read_data_set(source: Source, columns: Columns, name: str) -> DataSet:
    pairs, labels, numbers, half_blank, textless = [], [], [], [], []
    with open_source(source, columns, name, labelled=True) as table:
        rows = read_pairs(table, columns)
        column = PairShape(columns).find_label(table)
        for row, pair in rows:
            if all(map(is_blank, pair)):  # such as a row of totals
                textless.append(row)
                continue
            cell = row.cells.get(column)
            if (label := parse_label(cell)) is None:
                problem = (
                    "is empty" if cell in (None, "") else f"{str(cell)[:30]!r} is not a number"
                )
                raise InputError(
                    f"{table.place(row)}: the label {problem}. Give a number, yes or no in "
                    f"'{column}', or remove the row."
                )
            pairs.append(pair)
            labels.append(label)
            numbers.append(row.number)
            if any(map(is_blank, pair)):
                half_blank.append(row)
    if not pairs:
        raise InputError(f"{table.name} has no rows. It needs a labelled pair on each row.")
    if textless:
        warn(f"{table.places(textless)}: a row with no texts is left out.")
    if half_blank:
        warn(
            f"{table.places(half_blank)}: one text is blank. Such a pair is evaluated with a score "
            "of 0, and is left out of training. If it is a row of totals, remove it."
        )
    return DataSet(table.name, pairs, np.array(labels), numbers)


def _text_in(table: Table, row: Row, columns: Sequence[str]) -> str:
    parts = []
    for column in columns:
        where = f"{table.place(row)}: '{column}'"
        if not is_empty(cell := table.text_cell(row, column)):
            is_value = isinstance(cell, Number | date | time | timedelta)
            parts.append(check_text(str(cell) if is_value else cell, where))
    if len(parts) < 2:
        return "".join(parts)
    return check_text(" ".join(filter(str.strip, parts)), f"{table.place(row)}: the joined text")


def is_empty(cell: object) -> bool:
    is_null = cell is None or type(cell).__name__ in ("NAType", "NaTType")  # pandas's own
    return is_null or isinstance(cell, NoValue) or (isinstance(cell, float) and math.isnan(cell))


def _values_table(values: Iterable[Any], name: str) -> Table:
    usual = ["text1", "text2", "score"]

    def row(number: int, cells: Any) -> Row:
        if isinstance(cells, Mapping):
            return Row(number, {str(key): cell for key, cell in cells.items()})
        if not isinstance(cells, tuple | list | np.ndarray) or len(cells) not in (2, 3):
            raise InputError(
                f"{name}, row {number}: not a pair. Pass rows of (text1, text2), of "
                "(text1, text2, label), or dicts with such keys."
            )
        return Row(number, dict(zip(usual, cells, strict=False)))

    rest = iter(values)
    first = list(islice(rest, 1))
    header = list(map(str, first[0])) if first and isinstance(first[0], Mapping) else usual
    return Table(name, header, (row(*item) for item in enumerate(chain(first, rest), 1)), "csv")
