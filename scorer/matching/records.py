"""Lists of results as tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from scorer.files.extending import flat_names, flattened
from scorer.files.writing import Destination

if TYPE_CHECKING:
    from pandas import DataFrame


def write_records(kind: type, records: Iterable[object], destination: Destination) -> None:
    is_flat = destination.format != "jsonl"
    destination.write(_columns(kind), _flat(records) if is_flat else map(vars, records))


def records_frame(kind: type, records: Iterable[object]) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(list(_flat(records)), columns=_columns(kind))


def _columns(kind: type) -> list[str]:
    return flat_names(key.name for key in fields(kind))


def _flat(records: Iterable[object]) -> Iterator[Mapping[str, Any]]:
    return (flattened(vars(record)) for record in records)
