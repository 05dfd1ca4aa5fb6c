"""Frames of Arrow, polars and DuckDB. Their cells travel as those of a Parquet file do."""

import re
from collections.abc import Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyarrow

from indexer.errors import InputError
from scorer.files.formats.arrow_cells import CONVERSION_ERRORS, python_cells
from scorer.files.formats.parquet import ColumnTypes, arrow_tables
from scorer.files.pandas_frames import is_pandas, typed_beside
from scorer.files.table import OutputTable, Row, Table, distinct_columns

_ROWS_READ = 256
_LOST_FROM_POLARS = re.compile(r"\b(U?Int128|Object)\b(?!')")
_LOST_FROM_DUCKDB = re.compile(r"\b(UHUGEINT|TIME WITH TIME ZONE|BIT|BIGNUM|VARINT)\b(?!['\"])")
"""The types whose values Arrow would change or refuse, even inside a list or a struct."""


@dataclass(frozen=True, kw_only=True)
class Arrow:
    """Makes results for a caller who gave an Arrow table, or a stream of any other library."""

    metadata: Mapping[bytes, bytes] | None = None
    """Of the caller's schema. A copy of their table keeps it."""

    def from_arrow(self, arrow: Any, types: Sequence[Any] = ()) -> Any:
        """`types` has this library's own type for each column, or None."""
        return arrow

    def frame_of(self, table: OutputTable) -> Any:
        (arrow,) = arrow_tables(table)
        if (beside := table.beside) and beside.source and is_pandas(beside.source.original):
            for name, cells in typed_beside(beside).items():
                with suppress(*CONVERSION_ERRORS):  # cells of mixed types stay texts
                    typed = pyarrow.array(cells, from_pandas=True)
                    arrow = arrow.set_column(table.columns.index(name), name, typed)
        types = {
            name: source.types[own]
            for name, (source, own) in table.origins().items()
            if type(source.library) is type(self)
        }
        theirs = self.metadata if self.metadata and table.removed is not None else {}
        metadata = {**theirs, **arrow.schema.metadata}
        named = arrow.rename_columns(table.headings()).replace_schema_metadata(metadata)
        return self.from_arrow(named, [types.get(name) for name in table.columns])


@dataclass(frozen=True)
class Polars(Arrow):
    is_lazy: bool

    def from_arrow(self, arrow: Any, types: Sequence[Any] = ()) -> Any:
        import polars

        frame = polars.DataFrame(arrow)
        frame.columns = arrow.column_names  # polars would rename a column that has no name
        return frame.lazy() if self.is_lazy else frame

    def frame_of(self, table: OutputTable) -> Any:
        import polars

        heading = dict(zip(table.columns, table.headings(), strict=True))
        lost = [
            polars.Series(heading[name], [row.cells.get(name) for row in table.rows], kind)
            for name, (source, own) in table.origins().items()
            if isinstance(source.library, Polars)
            if _LOST_FROM_POLARS.search(str(kind := source.types[own]))
        ]
        return super().frame_of(table).with_columns(lost)


@dataclass(frozen=True)
class DuckDb(Arrow):
    anchor: Any = None
    """A relation on the caller's connection. Only there can a result be joined to their tables."""

    def from_arrow(self, arrow: Any, types: Sequence[Any] = ()) -> Any:
        import duckdb

        anchor: Any = duckdb.sql("SELECT 1") if self.anchor is None else self.anchor
        # The query finds this variable by its name. Its columns are numbered, since DuckDB would
        # rename those that differ only in case.
        samesense_result = arrow.rename_columns(list(map(str, range(arrow.num_columns))))  # noqa: F841
        columns = _cast(arrow.column_names, types or [None] * arrow.num_columns)
        return anchor.query("samesense_anchor", f"SELECT {columns} FROM samesense_result")

    def __reduce__(self) -> tuple[Any, ...]:
        return DuckDb, ()  # a connection cannot be copied, so a copy uses the default one


def stream_table(source: Any, name: str) -> Table:
    """Anything that offers an Arrow stream or array. It is read once, to its end."""
    is_stream = hasattr(source, "__arrow_c_stream__")
    cells = pyarrow.chunked_array(source if is_stream else [pyarrow.array(source)])
    if not (len(cells) or isinstance(source, Sized)):
        raise InputError(
            f"{name}: the stream has no rows, or has been read already. To use its rows more than "
            "once, or if it may have none, pass pyarrow.table(stream)."
        )
    if pyarrow.types.is_struct(cells.type):
        notes = source.schema.metadata if isinstance(source, pyarrow.Table) else None
        arrow = pyarrow.table(cells.flatten(), schema=pyarrow.schema(list(cells.type), notes))
    else:
        arrow = pyarrow.table({"text": cells})
    return _table(name, arrow, Arrow(metadata=arrow.schema.metadata), arrow.schema.types)


def polars_table(frame: Any, name: str, is_lazy: bool) -> Table:
    import polars

    if isinstance(frame, polars.Series):
        frame = frame.struct.unnest() if frame.dtype == polars.Struct else frame.to_frame("text")
    lost = {at: its for at, its in enumerate(frame) if _LOST_FROM_POLARS.search(str(its.dtype))}
    blanks = (polars.lit(None).alias(its.name) for its in lost.values())
    arrow, apart = frame.with_columns(blanks).to_arrow(), {at: lost[at].to_list() for at in lost}
    return _table(name, arrow, Polars(is_lazy), frame.dtypes, apart)


def duckdb_table(relation: Any, name: str) -> Table:
    types = list(map(str, relation.types))
    as_texts = ["VARCHAR" if _LOST_FROM_DUCKDB.search(kind) else None for kind in types]
    arrow = pyarrow.table(relation.project(_cast(relation.columns, as_texts)))
    anchor = relation.query("samesense_anchor", "SELECT 1")
    return _table(name, arrow.rename_columns(relation.columns), DuckDb(anchor), types)


def _table(
    name: str,
    arrow: Any,
    library: Arrow,
    types: Sequence[Any],
    apart: Mapping[int, list[Any]] = {},
) -> Table:
    """`apart` has the cells of the columns that Arrow cannot hold, by their places."""
    columns, headings = distinct_columns(arrow.column_names)
    cells, fields, categories = [], {}, {}
    for at, (column, field, its) in enumerate(zip(columns, arrow.schema, arrow, strict=True)):
        if at in apart:
            cells.append(apart[at])
            continue
        parts = (c[n : n + _ROWS_READ] for c in its.chunks for n in range(0, len(c), _ROWS_READ))
        cells.append(list(chain.from_iterable(map(python_cells, parts))))
        fields[column] = field
        if pyarrow.types.is_dictionary(field.type):
            categories[column] = its.combine_chunks().dictionary.to_pylist()
    rows = [
        Row(n, dict(zip(columns, row, strict=True)))
        for n, row in enumerate(zip(*cells, strict=True), 1)
    ]
    known = ColumnTypes(fields, categories, arrow.schema.pandas_metadata or {})
    own = dict(zip(columns, types, strict=True))
    return Table(name, columns, rows, "csv", headings, original=known, library=library, types=own)


def _cast(names: Sequence[str], types: Sequence[str | None]) -> str:
    """DuckDB's SQL for each column, found by its place, under this name and of this type."""
    quoted = ('"' + name.replace('"', '""') + '"' for name in names)
    return ", ".join(
        f"CAST(#{place} AS {kind}) AS {name}" if kind else f"#{place} AS {name}"
        for place, (name, kind) in enumerate(zip(quoted, types, strict=True), 1)
    )
