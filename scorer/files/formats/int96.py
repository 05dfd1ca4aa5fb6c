"""The INT96 timestamps of Spark, Hive and Impala, which no Arrow type holds in full.

They have nanoseconds in any year. Arrow's nanoseconds span only the years 1677 to 2262, and pyarrow
silently wraps other dates into that span. Its microseconds span every year, and Spark reads those.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow
from pyarrow import types
from pyarrow.parquet import ParquetFile

from scorer.files.table import warn

_LAST_MICROSECOND = 2**63 // 1000 - 1
"""The last whose nanoseconds fit 64 bits."""


def exact_unit(name: str, files: Iterable[Any]) -> str:
    """The unit in which to read the files of one table: microseconds, unless that loses digits."""
    too_fine, is_too_far = set(), False
    for file in files:
        for column, micro, nano in _readings(file):
            is_too_far |= bool((abs(micro) > _LAST_MICROSECOND).any())
            if (nano != micro * 1000).any():  # both sides wrap alike
                too_fine.add(column)
    if too_fine and is_too_far:
        warn(
            f"{name} has timestamps with nanoseconds in {', '.join(map(repr, sorted(too_fine)))}, "
            "and dates outside the years 1677 to 2262. No current type holds both, so they are cut "
            "to microseconds, as in Spark. To keep every digit, export the columns as text."
        )
    return "ns" if too_fine and not is_too_far else "us"


def schema_of(source: Any, unit: str) -> Any:
    """Spark's INT96 values are instants. With no zone, it would take a copy's for local times."""
    with ParquetFile(source, coerce_int96_timestamp_unit=unit) as file:
        if b"org.apache.spark.version" not in (file.metadata.metadata or {}):
            return file.schema_arrow
    with ParquetFile(source) as file:  # Spark writes no other nanoseconds
        return pyarrow.schema(map(_as_instant, file.schema_arrow), file.schema_arrow.metadata)


def _as_instant(field: Any) -> Any:
    kind = field.type
    if kind == pyarrow.timestamp("ns"):
        kind = pyarrow.timestamp("us", "UTC")
    elif types.is_struct(kind):
        kind = pyarrow.struct(map(_as_instant, kind))
    elif types.is_map(kind):
        kind = pyarrow.map_(_as_instant(kind.key_field), _as_instant(kind.item_field))
    elif types.is_list(kind):
        kind = pyarrow.list_(_as_instant(kind.value_field))
    return field.with_type(kind)


def _readings(source: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each batch of each INT96 column, as microseconds and as nanoseconds."""
    # The two may share one stream, so neither may read ahead on a thread.
    with (
        ParquetFile(source, pre_buffer=False, coerce_int96_timestamp_unit="us") as micro,
        ParquetFile(source, pre_buffer=False) as nano,
    ):
        for path in (column.path for column in nano.schema if column.physical_type == "INT96"):
            readers = (
                file.iter_batches(columns=[path], use_threads=False) for file in (micro, nano)
            )
            for batches in zip(*readers, strict=True):
                for ours, theirs in zip(*map(_timestamps, batches), strict=True):
                    yield path, ours, theirs


def _timestamps(batch: Any) -> Iterator[Any]:
    arrays = list(batch.columns)
    for array in arrays:
        if types.is_struct(array.type):
            arrays += array.flatten()
        elif types.is_nested(array.type):
            arrays.append(array.values)
        elif types.is_timestamp(array.type):
            yield array.drop_null().to_numpy().view(np.int64)
