"""Rows with the same text are searched as one."""

from collections.abc import Iterable, Sequence

from scorer.files.lists import TextList
from scorer.text.identity import identity


def copies_in(texts: TextList, order: Iterable[int] | None = None) -> list[list[int]]:
    """The rows of each distinct text that is not blank, in the list's order or in another."""
    rows_of: dict[str, list[int]] = {}
    for row in range(len(texts.texts)) if order is None else order:
        if key := identity(texts.texts[row]):
            rows_of.setdefault(key, []).append(row)
    return list(rows_of.values())


def blank_warnings(lists: Sequence[TextList]) -> tuple[str, ...]:
    blanks = filter(None, (texts.blank_rows() for texts in lists))
    return tuple(f"{rows}: a blank text matches nothing." for rows in blanks)
