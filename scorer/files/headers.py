"""Finding where a table starts: under any title, with a header or without."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

from scorer.files.columns import PairShape, Shape
from scorer.files.table import is_filled

HEAD_ROWS = 20
"""How far down a header is looked for."""


class Start(NamedTuple):
    row: int
    """Among the rows given, from 0."""
    implied: list[str] | None
    """The columns, if that row is data and not a header."""


def find_start(head: Sequence[Sequence[str]], shape: Shape) -> Start | None:
    """None if these first rows show neither a header nor data that needs none."""
    filled = [sum(map(is_filled, cells)) for cells in head]
    first = next((row for row, count in enumerate(filled) if count), 0)
    implied = shape.implied_header(head[first])
    is_data = implied is not None and "score" in implied
    headers = [
        row
        for row, cells in enumerate(head)
        if shape.is_header(cells)
        and (row == first or (not is_data and _is_under_title(cells, filled[: row + 1], shape)))
    ]
    if headers[:1] == [first] and isinstance(shape, PairShape) and filled[first] > 1:
        return Start(first, None)
    if headers:  # a title such as "Questions" looks like a header, but a narrower one
        return Start(max(headers, key=filled.__getitem__), None)
    return Start(first, implied) if implied else None


def _is_under_title(cells: Sequence[str], filled: Sequence[int], shape: Shape) -> bool:
    """Whether the rows above can be passed over without losing data."""
    *above, own = filled
    if own > max(above):
        return True
    # Notes such as "Exported,3 May" may be as wide as the table, but a gap sets them off.
    if isinstance(shape, PairShape):
        return above[-1] == 0
    return (own > 1 and above[-1] == 0) or (own == 1 and cells[0].strip().lower() == "text")


def warn_if_doubtful(name: str, start: Start, cells: Sequence[str]) -> None:
    if start.implied == ["text1", "text2"]:
        what, options = "a pair", "the columns with --text1 and --text2"
    elif start.implied == ["text"] and len(cells[0].split()) == 1:
        what, options = "a text", "the column with --text"
    else:
        return
    warnings.warn(
        f"{name}: the first row is read as {what}. If it is a header, name {options}.", stacklevel=1
    )
