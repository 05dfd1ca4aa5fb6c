"""Pairs and groups from a table of links, for texts and records, on one machine or several."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations, cycle, pairwise, product
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from scorer.matching.assignment import best_assignment, best_first
from scorer.matching.links import (
    BLANK,
    Links,
    as_pairs,
    ends,
    identical,
    row_pairs,
    united,
)
from scorer.matching.rulings import RowPair

Verdicts = Mapping[RowPair, bool]
"""Whether a person has called a pair of rows the same."""
_NONE: Verdicts = MappingProxyType({})

MOST_FROM_COPIES = 5000
"""Pairs of rows that one link may stand for."""


class Pairs(NamedTuple):
    table: Array
    """The links, in the order of their rows."""
    warnings: tuple[str, ...]


class Grouping(NamedTuple):
    keepers: Array
    """For each row, the survivor of its group, which may be itself."""
    merged: Array
    """The links from survivors to rows that they match. Joins and decisions need no such link."""
    held: Array
    """For each survivor that a doubt keeps out of a preferred row's group, its best such link."""


def pairs_of(links: Links, verdicts: Verdicts = _NONE, one_to_one: bool = False) -> Pairs:
    """The links between all rows, copies included, as a person has corrected them."""
    table, left_out = _with_copies(links)
    if verdicts:
        table = table[np.array([pair not in verdicts for pair in row_pairs(table)], bool)]
    same = identical(as_pairs(pair for pair, is_same in verdicts.items() if is_same))
    if one_to_one:
        return Pairs(_one_partner_each(links, same, table), ())
    warning = (
        f"Some texts have so many copies that {left_out:,} of their pairs are left out; each copy "
        "is still in a pair. Run dedupe first, to have one row for each text."
    )
    return Pairs(united([same, table]), (warning,) * bool(left_out))


def groups_of(links: Links, verdicts: Verdicts = _NONE, order: Array | None = None) -> Grouping:
    """The groups of one list. `order` has its rows, with the most fit to survive first."""
    (firsts,), table = links.firsts, links.table
    rows = np.arange(len(firsts))
    order = rows if order is None else order
    rank, matches = np.argsort(order), table[~table["is_held"]]
    groups = _Groups(rank, verdicts)
    # A person may have parted the copies of a row, so these cannot simply follow it.
    is_decided = np.isin(firsts, firsts[as_pairs(verdicts)]) & (firsts != BLANK)
    for copies in _copies(np.where(is_decided, firsts, BLANK)).values():
        groups.merge_all(pairwise(copies))
    if links.are_joins:
        groups.merge_all(row_pairs(matches))
    else:
        fit = matches["score"] + (links.points(ends(matches)) if links.points else 0)
        matches, fit = matches[np.argsort(fit)], np.sort(fit)
        ranks = map(tuple, np.sort(rank[groups.heads()[ends(matches)]]).tolist())
        scores = dict(zip(ranks, fit.tolist(), strict=True))
        keepers_among(len(rows), scores, lambda a, b: groups.merge(order[a], order[b]))
    keepers = groups.heads()
    copies_left = order[((firsts != rows) & (firsts != BLANK) & ~is_decided)[order]]
    of_copies = _follow_firsts(links, keepers, copies_left)
    best = np.full(len(rows), len(rows))
    np.minimum.at(best, keepers, rank)
    keepers = order[best[keepers]]
    merged = united([matches[keepers[matches["b"]] == matches["a"]], *of_copies])
    return Grouping(keepers, merged, _held(links, keepers, rank, verdicts))


def keepers_among(
    count: int,
    matches: Mapping[RowPair, float],
    merges: Callable[[int, int], bool] = lambda _a, _b: True,
) -> Array:
    """Take the rows in order, and drop each for its best match among those kept so far."""
    keepers = np.arange(count)
    for a, b in sorted(matches, key=lambda ab: (ab[1], -round(matches[ab], 4), ab[0])):
        if keepers[a] == a and keepers[b] == b and merges(a, b):
            keepers[b] = a
    return keepers


def within(rows: list[int]) -> Iterable[RowPair]:
    is_capped = len(rows) * (len(rows) - 1) // 2 > MOST_FROM_COPIES
    return pairwise(rows) if is_capped else combinations(rows, 2)


def across(ours: list[int], theirs: list[int]) -> Iterable[RowPair]:
    if len(ours) * len(theirs) <= MOST_FROM_COPIES:
        return product(ours, theirs)
    return zip(ours, cycle(theirs)) if len(ours) > len(theirs) else zip(cycle(ours), theirs)


class _Groups:
    """Each group is headed by its preferred row, and never has two that a person has parted."""

    def __init__(self, rank: Array, verdicts: Verdicts) -> None:
        self._rank, self._into = rank, dict[int, int]()
        self._foes = defaultdict[int, set[int]](set)
        for (a, b), is_same in verdicts.items():
            if not is_same:
                self._foes[a].add(b)
                self._foes[b].add(a)
        self.merge_all(pair for pair, is_same in verdicts.items() if is_same)

    def merge(self, a: int, b: int) -> bool:
        a, b = sorted((self._head(a), self._head(b)), key=self._rank.__getitem__)
        if a == b or any(self._head(foe) == a for foe in self._foes.get(b, ())):
            return False
        self._into[b] = a
        if b in self._foes:
            self._foes[a] |= self._foes.pop(b)
        return True

    def merge_all(self, pairs: Iterable[RowPair]) -> None:
        for a, b in pairs:
            self.merge(a, b)

    def heads(self) -> Array:
        heads = np.arange(len(self._rank))
        for row, into in reversed(self._into.items()):  # a head merges after its rows have
            heads[row] = heads[into]
        return heads

    def _head(self, row: int) -> int:
        while row in self._into:
            row = self._into[row]
        return row


def _copies(firsts: Array) -> dict[int, list[int]]:
    """For each row that has copies, itself and then them."""
    copies = dict[int, list[int]]()
    rows = np.flatnonzero((firsts != np.arange(len(firsts))) & (firsts != BLANK))
    for row, first in zip(rows.tolist(), firsts[rows].tolist(), strict=True):
        copies.setdefault(first, [first]).append(row)
    return copies


def _with_copies(links: Links) -> tuple[Array, int]:
    """The links between all rows, and how many pairs of copies were too many to list."""
    table, is_one_list = links.table, len(links.firsts) == 1
    left, right = _copies(links.firsts[0]), _copies(links.firsts[-1])
    repeated = list(left.values()) if is_one_list else []
    same = as_pairs(pair for rows in repeated for pair in within(rows))
    is_shared = np.isin(table["a"], list(left)) | np.isin(table["b"], list(right))
    sides = [(left.get(a, [a]), right.get(b, [b])) for a, b in row_pairs(table[is_shared])]
    each = [list(across(*rows)) for rows in sides]
    pairs = as_pairs(pair for its in each for pair in its)
    spread = np.repeat(table[is_shared], np.array(list(map(len, each)), int))
    spread["a"], spread["b"] = (np.sort(pairs) if is_one_list else pairs).T
    every = sum(len(rows) * (len(rows) - 1) // 2 for rows in repeated)
    every += sum(len(ours) * len(theirs) for ours, theirs in sides)
    spread = links.recheck(ends(spread)) if links.recheck else spread
    return united([table[~is_shared], identical(same), spread]), every - len(same) - len(pairs)


def _one_partner_each(links: Links, chosen: Array, table: Array) -> Array:
    """A pair that is held back gets only the rows that no match has taken."""
    is_one_list = len(links.firsts) == 1
    for offered in (table[~table["is_held"]], table[table["is_held"]]):
        taken = [ends(chosen)] * 2 if is_one_list else [chosen["a"], chosen["b"]]
        free = offered[~np.isin(offered["a"], taken[0]) & ~np.isin(offered["b"], taken[1])]
        edges = [(a, b, score - links.toss_up) for a, b, score, *_ in free.tolist()]
        best = (best_first if is_one_list else best_assignment)(edges)
        chosen = united([chosen, free[np.array([edge[:2] in best for edge in edges], bool)]])
    return chosen


def _follow_firsts(links: Links, keepers: Array, copies: Array) -> list[Array]:
    """Put these copies in their groups, and give the links that do so.

    The copy of a dropped row follows it only if its own spelling matches the survivor too. Of the
    copies that do not, one survives.
    """
    (firsts,) = links.firsts
    keepers[copies] = keepers[firsts[copies]]
    wanted = np.column_stack([keepers[copies], copies])
    is_dropped = keepers[copies] != firsts[copies]
    if not links.recheck:
        return [identical(wanted[~is_dropped])]
    asked = wanted[is_dropped]
    followers = links.recheck(asked[np.argsort(asked[:, 0], kind="stable")])
    followers = followers[~followers["is_held"]]
    rest = asked[~np.isin(asked[:, 1], followers["b"]), 1]
    _, leaders, groups = np.unique(firsts[rest], return_index=True, return_inverse=True)
    keepers[rest] = rest[leaders[groups]]
    among_rest = np.delete(np.column_stack([keepers[rest], rest]), leaders, 0)
    return [identical(wanted[~is_dropped]), followers, identical(among_rest)]


def _held(links: Links, keepers: Array, rank: Array, verdicts: Verdicts) -> Array:
    held = links.table[links.table["is_held"]]
    heads = keepers[ends(held)]
    is_open = np.array([(min(pair), max(pair)) not in verdicts for pair in row_pairs(held)], bool)
    is_open &= heads[:, 0] != heads[:, 1]
    if not links.are_joins:
        is_open &= (heads == ends(held)).all(axis=1)
    best_first = np.flatnonzero(is_open)[np.argsort(-held["score"][is_open], kind="stable")]
    later = rank[heads[best_first]].max(axis=1)
    chosen: Array = held[best_first[np.unique(later, return_index=True)[1]]]
    return chosen
