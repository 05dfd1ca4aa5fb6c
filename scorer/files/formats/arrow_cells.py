"""Arrow's values as Python's and back, without changing any."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import pyarrow
from pyarrow import types

from scorer.files.cells import StandIn, as_text
from scorer.files.table import distinct_columns

CONVERSION_ERRORS = (pyarrow.ArrowException, OverflowError, ValueError, TypeError)
_ALWAYS_EXACT = (
    types.is_null,
    types.is_boolean,
    types.is_integer,
    types.is_floating,
    types.is_string,
    types.is_large_string,
    types.is_string_view,
    types.is_dictionary,  # a copy takes its values from the categories
)


def python_cells(array: Any) -> list[Any]:
    """A value that would not come back the same, such as a date after 9999, gets a stand-in."""
    if (cells := _exactly(array)) is not None:
        return cells
    ones = (pyarrow.concat_arrays([array[at : at + 1]]) for at in range(len(array)))
    return [(_exactly(one) or [_stand_in(one)])[0] for one in ones]


def arrow_array(cells: Sequence[Any], kind: Any) -> Any:
    parts = []
    for is_stand_in, run in groupby(cells, lambda cell: isinstance(cell, StandIn)):
        some = list(run)
        if is_stand_in:
            parts += [cell.stored for cell in some]
        elif all(cell is None for cell in some):  # `array` makes no union, even of nulls
            parts.append(pyarrow.nulls(len(some), kind))
        else:
            parts.append(pyarrow.array(some, kind))
    return pyarrow.concat_arrays(parts or [pyarrow.nulls(0, kind)])


def as_type(array: Any, kind: Any) -> Any:
    """Arrow's cast of a list of nulls to its own type gives a broken array."""
    return array if array.type == kind else array.cast(kind)


def _exactly(array: Any) -> list[Any] | None:
    if any(test(array.type) for test in _ALWAYS_EXACT):
        return list(array.to_pylist())
    with suppress(*CONVERSION_ERRORS):
        cells: list[Any] = array.to_pylist()
        if arrow_array(cells, array.type).equals(array):
            return cells
    return None


def _stand_in(one: Any) -> StandIn | None:
    if not one[0].is_valid:
        return None
    value = _readable(one)
    cell = StandIn(as_text(value))
    cell.value, cell.stored = value, one
    return cell


def _readable(one: Any) -> Any:
    """The one value of an array, with a text for each part that Python cannot hold."""
    if isinstance(one, pyarrow.ExtensionArray):
        return _readable(one.storage)
    if types.is_union(one.type):
        return one[0].as_py()
    if types.is_struct(one.type):
        names, _ = distinct_columns([field.name for field in one.type])
        return {name: python_cells(its)[0] for name, its in zip(names, one.flatten(), strict=True)}
    if types.is_map(one.type):
        return list(zip(*map(python_cells, one[0].values.flatten()), strict=True))
    if types.is_nested(one.type):
        return python_cells(one[0].values)
    return (one.cast(pyarrow.string()) if types.is_temporal(one.type) else one)[0].as_py()
