"""Reading and writing Parquet, a batch of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow
from pyarrow.parquet import ParquetFile, ParquetWriter

from indexer.errors import InputError
from indexer.parallel import batches
from scorer.files.cells import as_text
from scorer.files.table import Row, Table, distinct_columns

_ROWS_READ, _ROWS_WRITTEN = 256, 20_000


def parquet_table(name: str, stream: IO[bytes]) -> Table:
    def damaged(error: Exception) -> InputError:
        return InputError(f"{name} is not a whole Parquet file ({error}). Export it again.")

    def rows() -> Iterator[Row]:
        try:
            records = (batch.to_pylist() for batch in file.iter_batches(_ROWS_READ))
            yield from (Row(*row) for row in enumerate(chain.from_iterable(records), 1))
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            raise damaged(error) from None

    try:
        file = ParquetFile(stream)
    except (pyarrow.ArrowException, OSError) as error:
        raise damaged(error) from None
    schema = file.schema_arrow
    columns = distinct_columns(schema.names, name)
    return Table(name, columns, rows(), "parquet", dict(zip(columns, schema.types, strict=True)))


def write_parquet(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]], types: Mapping[str, Any]
) -> None:
    """A column of no given type takes that of its first values, or is text if they are mixed."""
    groups = (list(zip(*group, strict=True)) for group in batches(rows, lambda _: 1, _ROWS_WRITTEN))
    first = next(groups, [()] * len(columns))
    kinds = [types.get(name) or _type_of(cells) for name, cells in zip(columns, first, strict=True)]
    with ParquetWriter(path, pyarrow.schema(zip(columns, kinds, strict=True))) as writer:
        for group in chain([first], groups):
            writer.write_table(pyarrow.table(list(map(_array, columns, kinds, group)), columns))


def _type_of(cells: Sequence[Any]) -> Any:
    try:
        kind = pyarrow.array(cells).type
    except (pyarrow.ArrowException, OverflowError, UnicodeError):
        return pyarrow.string()
    # A later row may have keys that a structure inferred here would drop.
    return pyarrow.string() if kind == pyarrow.null() or pyarrow.types.is_nested(kind) else kind


def _array(column: str, kind: Any, cells: Sequence[Any]) -> Any:
    if kind == pyarrow.string():
        texts = (None if c is None else as_text(c).encode(errors="backslashreplace") for c in cells)
        return pyarrow.array(texts, kind)
    try:
        is_integer = pyarrow.types.is_signed_integer(kind)  # else a fraction is cut off silently
        return pyarrow.array(cells).cast(kind) if is_integer else pyarrow.array(cells, kind)
    except (pyarrow.ArrowException, OverflowError):
        raise InputError(
            f"The column {column!r} starts with values of type {kind} and goes on with others, "
            "which Parquet cannot hold. Write another format."
        ) from None
