"""Any library's frame as a table, and results as the same kind of frame.

No library of frames is imported until a caller hands over a frame, or asks for one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np

from indexer.arrays import Array
from scorer.files.pandas_frames import is_pandas, pandas_table, to_pandas
from scorer.files.table import OutputTable, Table


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class _Framelike(Protocol):
    """For type checkers, which see no Arrow stream on a lazy frame or on pandas's."""

    @property
    def columns(self) -> Any: ...


AnyFrame: TypeAlias = _ArrowStream | _Framelike
Frame: TypeAlias = Any
"""Of the library that the call's first table came from. A file or a list gives pandas."""


def is_frame(source: Any) -> TypeGuard[AnyFrame]:
    """Whether it is a table or a column of some library, and not a path or plain values.

    A pandas Series of dicts or of pairs is a list of rows.
    """
    if isinstance(source, str | PathLike | list | tuple):
        return False
    import narwhals

    if narwhals.dependencies.is_pandas_like_series(source):
        return not any(isinstance(cell, Mapping | tuple | list | np.ndarray) for cell in source)
    if isinstance(source, narwhals.DataFrame | narwhals.LazyFrame | narwhals.Series):
        return True
    return _is_arrow(source) or is_pandas(source) or _wrapped(source) is not source


def frame_table(source: Any, name: str) -> Table:
    """The frame's rows as they are now. A single column is called `text`.

    A query is run just once, since another run may give other rows or another order.
    """
    import narwhals
    from narwhals import dependencies

    source = narwhals.to_native(source, pass_through=True)
    if hasattr(type(source), "compute"):  # Dask's
        source = source.compute()
    if dependencies.is_pandas_like_series(source):
        source = source.to_frame(name="text")
    if is_pandas(source):
        return pandas_table(source, name)
    from scorer.files import arrow_frames

    if dependencies.is_polars_lazyframe(source):
        return arrow_frames.polars_table(source.collect(), name, is_lazy=True)
    if dependencies.is_polars_dataframe(source) or dependencies.is_polars_series(source):
        return arrow_frames.polars_table(source, name, is_lazy=False)
    if dependencies.is_duckdb_relation(source):
        return arrow_frames.duckdb_table(source, name)
    if _is_arrow(source):
        return arrow_frames.stream_table(source, name)
    return frame_table(_wrapped(source).lazy().collect("pyarrow"), name)


def to_frame(table: OutputTable) -> Frame:
    """The rows, in the kind of frame that they came from. Their own columns keep their types."""
    table = replace(table, rows=list(table.rows))
    library = table.source and table.source.library
    return library.frame_of(table) if library else to_pandas(table)


def matrix_frame(values: Array, names: Sequence[str], source: Table) -> Frame:
    """Numbers for each of the source's rows, in its kind of frame and on any index that it has."""
    if source.library:
        import pyarrow

        return source.library.from_arrow(pyarrow.table(list(values.T), names=names))
    from pandas import DataFrame

    index = source.original.index if is_pandas(source.original) else None
    return DataFrame(values, columns=list(names), index=index)


def of_one_type(first: Table, second: Table) -> dict[str, Table]:
    """Each column whose type the two frames do not disagree on, with a frame that has it.

    This is for `OutputTable.stacked`. If the types differ, neither can hold all the cells.
    """
    found = {}
    for one, other in ((second, first), (first, second)):
        for column, kind in one.types.items():
            theirs = other.types.get(column) if column in other.columns else kind
            if type(theirs) is type(kind) and theirs == kind:
                found[column] = one
    return found


def _is_arrow(source: object) -> bool:
    return any(hasattr(type(source), f"__arrow_c_{what}__") for what in ("stream", "array"))


def _wrapped(source: Any) -> Any:
    import narwhals

    return narwhals.from_native(source, pass_through=True, allow_series=True)
