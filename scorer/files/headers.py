"""Finding where a table starts: under any title, with a header or without."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeVar

from indexer.errors import InputError
from scorer.files.cells import is_filled
from scorer.files.columns import ListShape, PairShape, Shape, listed
from scorer.files.table import HeaderRow, places, warn

HEAD_ROWS = 20
"""A header is looked for among this many rows, not counting empty ones."""

Item = TypeVar("Item")
Head = Sequence[Sequence[str]]
"""A table's first rows, each as its cells."""


class Start(NamedTuple):
    row: int
    """Counted from 0."""
    implied: list[str] | None
    """The columns, if that row is data and not a header."""

    def header(self, given: HeaderRow) -> Literal["read", "implied", "none"]:
        return "none" if given == "none" else "implied" if self.implied else "read"


def take_head(
    rows: Iterator[Item], has_text: Callable[[Item], bool], header: HeaderRow
) -> list[Item]:
    """The first rows, enough of them to find the header in."""
    head, wanted = [], HEAD_ROWS + (header if isinstance(header, int) else 0)
    for row in rows:
        head.append(row)
        if not (wanted := wanted - has_text(row)):
            break
    return head


def first_filled(head: Head) -> int:
    return next((row for row, cells in enumerate(head) if any(map(is_filled, cells))), 0)


def find_start(head: Head, shape: Shape, header: HeaderRow, is_plain: bool = False) -> Start | None:
    """None if these rows show neither a header nor data that needs none.

    `is_plain` says that they are the lines of a plain list, where only the first can be a header.
    """
    first = first_filled(head)
    implied = shape.implied_header(head[first])
    if isinstance(header, int):
        return Start(header - 1, None) if any(map(is_filled, _at(head, header - 1))) else None
    if header == "none":
        return Start(first, implied or _numbered_columns(len(head[first]), shape))
    is_header = bool(shape.known_names(head[first]))
    # A title such as "Questions" looks like a header too, but a narrower one.
    is_settled = _width(head[first]) > 1
    if not (is_plain or (is_header and is_settled) or "score" in (implied or ())):
        below = [row for row in range(first + 1, len(head)) if shape.known_names(head[row])]
        if titled := [row for row in below if _is_under_title(head, row, is_header, shape)]:
            return Start(max(titled, key=lambda row: _width(head[row])), None)
    return Start(first, None) if is_header else Start(first, implied) if implied else None


def report_start(name: str, head: Head, start: Start, header: HeaderRow, is_plain: bool) -> None:
    """Warn of every row above the table, and of a first row that could be read in two ways."""
    if isinstance(header, int) and start.row != header - 1:
        raise InputError(f"{name}: row {header} is empty, so it is no header. Check --header.")
    above = [row + 1 for row in range(start.row) if any(map(is_filled, head[row]))]
    if above:
        remedy = "" if header else " If that is wrong, give --header."
        warn(
            f"{places(name, above)}: passed over, since the header is row {start.row + 1}.{remedy}"
        )
    if header is not None:
        return
    where, words = places(name, [start.row + 1]), head[start.row][0].strip()
    if is_plain and not start.implied:
        warn(f"{where}: {words[:30]!r} is read as a header. If it is a text, give --header none.")
    elif start.implied == ["text1", "text2"]:
        warn(f"{where}: read as a pair. If it is a header, give --text1 and --text2.")
    elif start.implied == ["text"] and not is_plain and len(words.split()) == 1:
        warn(f"{where}: read as a text. If it is a header, give --header {start.row + 1}.")


def _is_under_title(head: Head, row: int, has_header_above: bool, shape: Shape) -> bool:
    """Whether the rows above this one look like a title or notes, and not like data."""
    own, above = _width(head[row]), [_width(cells) for cells in head[:row]]
    if has_header_above and len(head[row]) <= len(head[first_filled(head)]) and all(above):
        return shape.known_names(head[row]) > 1  # else it may be data, beside an unnamed column
    if own > max(above):
        return True
    # Notes such as "Exported,3 May" may be as wide as the table, but a gap sets them off.
    if above[-1]:
        return False
    if own > 1 or isinstance(shape, PairShape):
        return not has_header_above
    # In a single column, a title looks just like a text, so only the clearest case counts.
    names = {name.casefold() for name in listed(shape.columns.text) or ["text"]}
    is_named = "".join(head[row]).strip().casefold() in names
    return is_named and sum(above) == 1 and _width(_at(head, row + 1)) > 0


def _numbered_columns(count: int, shape: Shape) -> list[str]:
    if count == 2 and not isinstance(shape, ListShape):
        return ["text1", "text2"]
    return [f"column{place}" for place in range(1, count + 1)]


def _at(head: Head, row: int) -> Sequence[str]:
    return head[row] if row < len(head) else []


def _width(cells: Sequence[str]) -> int:
    return sum(map(is_filled, cells))
