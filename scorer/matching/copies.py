"""Rows with the same text are searched as one."""

from collections.abc import Sequence

from scorer.files.lists import TextList
from scorer.text.identity import identity


def copies_in(texts: TextList) -> list[list[int]]:
    """The rows of each distinct text that is not blank, in the order of their first rows."""
    rows_of: dict[str, list[int]] = {}
    for row, text in enumerate(texts.texts):
        if key := identity(text):
            rows_of.setdefault(key, []).append(row)
    return list(rows_of.values())


def blank_warnings(lists: Sequence[TextList]) -> tuple[str, ...]:
    blanks = filter(None, (texts.blank_rows() for texts in lists))
    return tuple(f"{rows}: a blank text matches nothing." for rows in blanks)
