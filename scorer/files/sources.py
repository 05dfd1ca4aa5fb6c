"""Pairs and labelled pairs, from a file, a pandas frame or Python values."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time
from numbers import Number
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from indexer.text.tokens import is_blank
from scorer.files.columns import Columns, PairShape
from scorer.files.labels import parse_label
from scorer.files.reading import open_table
from scorer.files.table import Row, Table, distinct_columns
from scorer.limits import check_text

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = "str | PathLike[str] | DataFrame | Iterable[Sequence[Any]]"
"""A file's path, a frame, or rows of `(text1, text2)` or `(text1, text2, label)`."""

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
        yield _values_table(source, name)


def is_frame(source: object) -> bool:
    return hasattr(source, "itertuples")  # an isinstance test would import pandas


def read_pairs(table: Table, columns: Columns) -> Iterator[tuple[Row, tuple[str, str]]]:
    first, second = PairShape(columns).find_texts(table.columns, table.name)
    return ((row, (text_in(table, row, first), text_in(table, row, second))) for row in table.rows)


def pairs_in(source: Source, columns: Columns) -> Iterator[tuple[str, str]]:
    with open_source(source, columns) as table:
        yield from (pair for _, pair in read_pairs(table, columns))


def read_data_sets(sources: DataSets, columns: Columns) -> list[DataSet]:
    named: list[tuple[str, Any]]
    if isinstance(sources, Mapping):
        named = list(sources.items())
    elif isinstance(sources, str | PathLike) or is_frame(sources):
        named = [("the pairs", sources)]
    else:
        items = list(sources)
        if items and isinstance(items[0], tuple | list) and not _is_rows(items[0]):
            named = [("the pairs", items)]
        else:
            named = [(f"set {number}", item) for number, item in enumerate(items, 1)]
    if not named:
        raise InputError("No labelled pairs were given. Pass a file, a frame or a list of rows.")
    return [_read_data_set(source, columns, name) for name, source in named]


def _is_rows(item: Sequence[Any]) -> bool:
    return bool(item) and isinstance(item[0], tuple | list)


def _read_data_set(source: Source, columns: Columns, name: str) -> DataSet:
    pairs, labels, numbers, textless = [], [], [], []
    with open_source(source, columns, name, labelled=True) as table:
        rows = read_pairs(table, columns)
        column = PairShape(columns).find_label(table.columns, table.name)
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
    if not pairs:
        raise InputError(f"{table.name} has no rows. It needs a labelled pair on each row.")
    if textless:
        warnings.warn(f"{table.places(textless)}: a row with no texts is left out.", stacklevel=1)
    return DataSet(table.name, pairs, np.array(labels), numbers)


def text_in(table: Table, row: Row, column: str) -> str:
    where = f"{table.place(row)}: '{column}'"
    if column not in row.cells:
        raise InputError(f"{where} is missing. Add it, or remove the row.")
    cell = row.cells[column]
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    return check_text(str(cell) if isinstance(cell, Number | date | time) else cell, where)


def frame_table(frame: Any, name: str) -> Table:
    header = distinct_columns([str(column) for column in frame.columns], name)
    values = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    rows = (Row(n, dict(zip(header, cells, strict=True))) for n, cells in enumerate(values, 1))
    return Table(name, header, rows, "csv")


def _values_table(values: Iterable[Any], name: str) -> Table:
    header = ["text1", "text2", "score"]

    def row(number: int, cells: Any) -> Row:
        if not isinstance(cells, tuple | list | np.ndarray) or len(cells) not in (2, 3):
            raise InputError(
                f"{name}, row {number}: not a pair. Pass rows of (text1, text2), or of "
                "(text1, text2, label)."
            )
        return Row(number, dict(zip(header, cells, strict=False)))

    return Table(name, header, (row(n, cells) for n, cells in enumerate(values, 1)), "csv")
