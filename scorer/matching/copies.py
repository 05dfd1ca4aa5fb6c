"""Rows with the same text are searched as one."""

from collections.abc import Iterable, Sequence
from itertools import combinations, cycle, pairwise, product

from scorer.files.lists import TextList
from scorer.text.identity import identity

MOST_FROM_COPIES = 5000
"""Pairs of rows that one match between texts may stand for."""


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


def left_out_warning(pairs: int) -> str:
    return (
        f"Some texts have so many copies that {pairs:,} of their pairs are left out; each copy is "
        "still in a pair. Run dedupe first, to have one row for each text."
    )


def within(rows: list[int]) -> Iterable[tuple[int, int]]:
    is_capped = len(rows) * (len(rows) - 1) // 2 > MOST_FROM_COPIES
    return pairwise(rows) if is_capped else combinations(rows, 2)


def across(ours: list[int], theirs: list[int]) -> Iterable[tuple[int, int]]:
    if len(ours) * len(theirs) <= MOST_FROM_COPIES:
        return product(ours, theirs)
    return zip(ours, cycle(theirs)) if len(ours) > len(theirs) else zip(cycle(ours), theirs)
