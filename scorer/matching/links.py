"""The table of links between rows, which is all that a matcher finds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from scorer.decision import Relation
from scorer.engine.results import Result
from scorer.limits import MAX_SCORE

RELATIONS = list(Relation)
"""A link between texts has its relation's place here. The first is that of copies."""
LINK = np.dtype(
    [
        ("a", np.int64),
        ("b", np.int64),
        ("score", float),
        ("is_held", bool),
        ("has_doubts", bool),
        ("relation", np.int8),
    ]
)
"""A place in the first list, one in the last, and a score from 0 to 5 that reaches the threshold.

A link has doubts if its pair is in conflict, cannot be judged, or is lost in a crowd. It is then
held back, and is no match, unless the user has asked to merge such pairs.
"""

BLANK = -1


@dataclass(frozen=True)
class Links:
    table: Array
    """Of `LINK`. Only the rows in `firsts` have links, and their copies share them."""
    firsts: Sequence[Array]
    """For each row of each list, the row that was compared in its place, or `BLANK`."""
    warnings: tuple[str, ...] = ()
    scored: int = 0
    """How many candidates were compared."""
    are_joins: bool = False
    """Whether the matcher formed groups itself, so that all rows which matches connect are one.

    Otherwise a row joins only a survivor that it matches, and nothing merges by a chain.
    """
    recheck: Callable[[Array], Array] | None = None
    """Given (pair, side) rows, gives the links among them, if a copy's spelling can matter."""
    toss_up: float = 0
    """Where each row may have one partner, a link is worth its score less this."""
    is_strict: bool = False
    """Whether a link also has doubts if its texts differ in any detail."""
    points: Callable[[Array], Array] | None = None
    """Given (pair, side) rows, gives what to add to their scores in choosing a row's survivor."""
    near_copies: Sequence[tuple[int, int]] = ()
    """Pairs that score too little to be links, but are shown since they are copies in conflict."""


def link_table(pairs: Array, scores: Array | float, is_held: Array | bool = False) -> Array:
    """`pairs` is (link, side)."""
    table = np.zeros(len(pairs), LINK)
    table["a"], table["b"] = np.reshape(pairs, (-1, 2)).T
    table["score"], table["is_held"], table["has_doubts"] = scores, is_held, is_held
    return table


def links_of(
    results: Iterable[tuple[tuple[int, int], Result]],
    threshold: float,
    takes_doubts: bool = False,
    is_strict: bool = False,
) -> Array:
    """The links among pairs of rows whose texts have been scored."""
    doubted = ((pair, r, r.has_doubts(is_strict)) for pair, r in results)
    links = (
        (*pair, r.score, has_doubts and not takes_doubts, has_doubts, RELATIONS.index(r.relation))
        for pair, r, has_doubts in doubted
        if r.score >= threshold
    )
    return np.fromiter(links, LINK)


def identical(pairs: Array) -> Array:
    return link_table(pairs, MAX_SCORE)


def united(tables: Iterable[Array]) -> Array:
    """One link for each pair of rows, in their order. The first table that has a pair wins."""
    table = np.concatenate([np.empty(0, LINK), *tables])
    table = table[np.lexsort((table["b"], table["a"]))]
    return np.compress(np.diff(ends(table), axis=0, prepend=-1).any(axis=1), table)


def ends(table: Array) -> Array:
    """(link, side): rows."""
    return np.column_stack([table["a"], table["b"]])


def row_pairs(table: Array) -> list[tuple[int, int]]:
    return list(zip(table["a"].tolist(), table["b"].tolist(), strict=True))


def as_pairs(pairs: Iterable[tuple[int, int]]) -> Array:
    return np.fromiter(pairs, (np.int64, 2))


def firsts_of(copies: Iterable[Sequence[int]], count: int) -> Array:
    """One list's `Links.firsts`, from the rows of each distinct text or record."""
    firsts = np.full(count, BLANK)
    for rows in copies:
        firsts[rows] = rows[0]
    return firsts
