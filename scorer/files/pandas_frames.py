"""pandas frames as tables, and tables as frames. pandas is imported only when one is asked for."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from scorer.files.table import OutputTable, Row, Table, distinct_columns

if TYPE_CHECKING:
    from pandas import DataFrame

_EXACT_IN_A_FLOAT = 2**53


def is_pandas(source: object) -> bool:
    return hasattr(type(source), "itertuples")  # an isinstance test would import pandas


def pandas_table(frame: Any, name: str) -> Table:
    """The rows also hold any named index, so that a file made from them does not lose it."""
    header, headings = distinct_columns(list(frame.columns))
    whole = frame.set_axis(header, axis=1)
    for level in frame.index.names:
        if level is not None and str(level) not in whole:
            whole[str(level)] = frame.index.get_level_values(level)
    values = zip(*(_cells(column) for _, column in whole.items()), strict=True)
    keys = list(whole.columns)
    rows = (Row(n, dict(zip(keys, cells, strict=True))) for n, cells in enumerate(values, 1))
    types = dict(zip(keys, whole.dtypes, strict=True))
    return Table(name, header, rows, "csv", headings, original=frame.copy(), types=types)


def _cells(column: Any) -> list[Any]:
    """Going through NumPy would round the long integers in a column of Arrow's lists."""
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if is_null else cell for cell, is_null in cells]


def index_ids(index: Any) -> list[str | int]:
    """A frame's index, so that `frame.loc` finds the rows that a result names.

    If it has repeats or blanks, the ids are `row 1` and so on, which `frame.loc` cannot mistake.
    """
    if _tells_rows_apart(index):
        return [label if type(label) is int else str(label) for label in index.tolist()]
    return [f"row {number}" for number in range(1, len(index) + 1)]


def is_labelled(index: Any) -> bool:
    """Whether an index holds the user's ids. Unnamed whole numbers are only places."""
    return _tells_rows_apart(index) and (index.name is not None or index.dtype.kind not in "iu")


def _tells_rows_apart(index: Any) -> bool:
    labels = index.to_flat_index()
    return not labels.hasnans and len(set(map(str, labels))) == len(labels)


def to_pandas(table: OutputTable) -> "DataFrame":
    """Columns that come from a frame or a Parquet file keep their types, and a copy its index."""
    from pandas import DataFrame

    source, rows = table.source, list(table.rows)
    typed = typed_beside(table.beside) if table.beside else {}
    if source and is_pandas(source.original) and table.carried:
        taken = cast(DataFrame, source.original).iloc[[row.number - 1 for row in rows]].copy()
        _borrow(taken, source, table, rows)
        if table.removed is not None:
            return _with_additions(taken, table, rows, typed)
        typed = dict(zip(source.columns, (cells.array for _, cells in taken.items()), strict=False))
        typed = {name: typed[own] for name, own in table.carried.items() if own in typed}
    elif source and (source.library or source.format == "parquet") and table.carried:
        from scorer.files.formats.parquet import arrow_tables

        own = [Row(n, {name: cells[name] for name in table.carried}) for n, cells in rows]
        (arrow,) = arrow_tables(
            OutputTable(list(table.carried), own, source, table.carried, table.removed)
        )
        taken = cast(DataFrame, arrow.to_pandas(integer_object_nulls=True))
        if table.removed is not None:
            return _with_additions(taken, table, rows, typed)
        typed = {str(name): cells.array for name, cells in taken.items()}
    typed |= {name: _column(table, name, rows) for name in table.columns if name not in typed}
    return DataFrame({name: typed[name] for name in table.columns})


def _with_additions(
    taken: "DataFrame", table: OutputTable, rows: list[Row], typed: dict[str, Any]
) -> "DataFrame":
    for name in table.columns:
        if name in typed:
            taken[name] = typed[name]
        elif name not in table.carried:
            taken[name] = _column(table, name, rows).array
    return taken


def _borrow(taken: "DataFrame", source: Table, table: OutputTable, rows: list[Row]) -> None:
    """Each cell is taken again from the same column of the frame, so its type cannot change."""
    changed = {column for _, column in table.borrowed}
    for place, (column, (_, cells)) in enumerate(
        zip(source.columns, source.original.items(), strict=False)
    ):
        if column in changed:
            givers = [table.borrowed.get((number, column), number) - 1 for number, _ in rows]
            taken.isetitem(place, cells.iloc[givers].set_axis(taken.index))


def typed_beside(table: OutputTable) -> dict[str, Any]:
    """The columns of a second source. Integers and booleans become nullable if a row is blank."""
    from pandas import array

    names, is_there = table.carried.items(), np.array([row.number > 0 for row in table.rows], bool)
    rows = [Row(n, {name: cells.get(own) for name, own in names}) for n, cells in table.rows if n]
    places, typed = np.where(is_there, is_there.cumsum() - 1, -1), {}
    for name, cells in to_pandas(replace(table, rows=rows)).items():
        needs_null = _lacks_null(cells.dtype) and not is_there.all()
        values: Any = array(cells.to_numpy()) if needs_null else cells.array
        typed[str(name)] = values.take(places, allow_fill=True)
    return typed


def _lacks_null(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iub"


def _column(table: OutputTable, name: str, rows: list[Row]) -> Any:
    """Left to itself, pandas makes floats of integers that stand beside a null or a fraction."""
    from pandas import Series

    cells, source = [row.cells.get(name) for row in rows], table.stacked.get(name)
    if source and not source.library and not (_lacks_null(source.types[name]) and None in cells):
        return Series(cells, dtype=source.types[name])
    if type(table.examples.get(name)) is float:
        return Series(cells, dtype=float)
    integers = [abs(cell) for cell in cells if type(cell) is int]
    if integers and len(integers) < len(cells):
        if len(integers) + cells.count(None) == len(cells) and max(integers) < 2**63:
            return Series(cells, dtype="Int64")
        if max(integers) > _EXACT_IN_A_FLOAT:
            return Series(cells, dtype=object)
    return Series(cells)
