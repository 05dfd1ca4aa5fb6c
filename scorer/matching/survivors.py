"""Which row of a group survives, and which of its blank cells the others can fill."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.files.columns import named_column
from scorer.files.lists import Id, TextList
from scorer.files.table import warn
from scorer.matching.deduplication import Deduplication, FilledCell
from scorer.text.values import ValueKind, is_placeholder, read_column


def preference(texts: TextList, keep: str) -> Array:
    """The rows, with the most fit to survive first. Of equal rows, the earlier comes first."""
    rows, (rule, _, column) = np.arange(len(texts.ids)), keep.partition(":")
    if keep == "first":
        return rows
    if keep == "last":
        return rows[::-1]
    if keep == "fullest":
        blanks = [list(map(is_placeholder, texts.cells(c))) for c in texts.table.columns]
        return np.argsort(np.sum(blanks, axis=0), kind="stable")
    if rule == "max" and column:
        magnitudes = _magnitudes(texts, named_column(column, texts.table, "--keep max:COLUMN"))
        return np.argsort(-magnitudes, kind="stable")  # NaN sorts last
    raise InputError(f"--keep is {keep[:40]!r}. Give first, last, fullest or max:COLUMN.")


def with_fills(result: Deduplication, order: Array, fill: bool) -> Deduplication:
    cells = tuple(_fillable(result, order))
    return replace(result, fillable=len(cells), filled=cells if fill else None)


def _fillable(result: Deduplication, order: Array) -> Iterator[FilledCell]:
    """A blank takes the cell of the preferred duplicate that has one."""
    texts, duplicates = result._texts, defaultdict[Id, list[int]](list)
    kept_for = {row.id: row.kept for row in result.dropped if not row.is_known}
    for row in order.tolist():
        if texts.ids[row] in kept_for:
            duplicates[kept_for[texts.ids[row]]].append(row)
    for kept, key in enumerate(texts.ids):
        if key in duplicates:
            for column, row in givers(texts, [kept, *duplicates[key]]).items():
                yield FilledCell(key, column, texts.ids[row])


def givers(texts: TextList, group: Sequence[int]) -> dict[str, int]:
    """For each blank of a group's first row, the next row that has a value there."""
    filled = {
        column: next((row for row in group if not is_placeholder(texts.cell(row, column))), None)
        for column in texts.table.columns
    }
    return {column: row for column, row in filled.items() if row is not None and row != group[0]}


def _magnitudes(texts: TextList, column: str) -> Array:
    cells = texts.cells(column)
    kind, values = read_column(cells)
    if kind not in (ValueKind.DATE, ValueKind.AMOUNT):  # whole numbers are usually taken for codes
        kind, values = read_column(cells, ValueKind.AMOUNT)
    unread = [row for row, value in enumerate(values) if value and isnan(value.magnitude)]
    if 2 * len(unread) > sum(value is not None for value in values):
        raise InputError(
            f"{texts.table.name}: {column!r} has cells such as {cells[unread[0]][:30]!r}, which "
            "are not amounts or dates. Give --keep max: a column of those."
        )
    if unread:
        where = texts.table.places(texts.rows[row] for row in unread)
        warn(f"{where}: {column!r} cannot be read as a {kind}, so it counts as the lowest.")
    return np.array([value.magnitude if value else np.nan for value in values])
