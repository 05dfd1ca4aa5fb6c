"""Joining rows, the most alike first. Each join records the score of its runner-up."""

from typing import NamedTuple

import numpy as np

from indexer.arrays import Array

LOOSEST_GROUP = 0.55
"""Rows less alike than this are only of one kind, as the shops of one town are."""


class Joins(NamedTuple):
    pairs: Array
    """(join, side): the first row of each of the two groups that were joined."""
    scores: Array
    rivals: Array
    """The score of the next best partner that was on offer."""


def distinct_pairs(pairs: Array) -> tuple[Array, Array]:
    """Each pair once and in order, with the lower number first; and which of them each one is."""
    size = pairs.max(initial=0) + 1
    keys = np.minimum(*pairs.T) * size + np.maximum(*pairs.T)
    keys, back = np.unique(keys, return_inverse=True)
    return np.column_stack(np.divmod(keys, size)), back


def best_partners(pairs: Array, scores: Array, rows: int) -> Joins:
    """Across two tables: the best pair, then the best of the rows that are left, and so on."""
    order = np.argsort(-scores, kind="stable")
    join_of, chosen, rivals = [-1] * rows, list[int](), list[float]()
    for at, (a, b) in zip(order.tolist(), pairs[order].tolist(), strict=True):
        if join_of[a] < 0 and join_of[b] < 0:
            join_of[a] = join_of[b] = len(chosen)
            chosen.append(at)
            rivals.append(0.0)
            continue
        for join in (join_of[a], join_of[b]):
            if join >= 0 and not rivals[join]:
                rivals[join] = scores[at]
    return Joins(pairs[chosen], scores[chosen], np.array(rivals))


def best_two(pairs: Array, scores: Array, things: Array) -> tuple[Array, Array]:
    """For each row on the left, the index of its best pair and of its runner-up, or -1 for none.

    `things` gives aliases one number, and the runner-up is never an alias of the best.
    """
    order = np.lexsort((-scores, pairs[:, 0]))
    _, firsts, row_of = np.unique(pairs[order, 0], return_index=True, return_inverse=True)
    partners = things[pairs[order, 1]]
    others = np.flatnonzero(partners != partners[firsts][row_of])[::-1]
    second = np.full(len(firsts), -1)
    second[row_of[others]] = order[others]  # the last to be written is the best
    return order[firsts], second


def favourites(pairs: Array, scores: Array) -> Array:
    """The indices of the pairs that are the best of one of their rows."""
    order = np.argsort(-scores, kind="stable")
    firsts = np.full(pairs.max(initial=0) + 1, len(pairs))
    np.minimum.at(firsts, pairs[order].ravel(), np.arange(len(pairs)).repeat(2))
    return order[np.bincount(firsts, minlength=len(pairs) + 1)[:-1] > 0]


def average_linkage(pairs: Array, scores: Array, rows: int, least: float) -> Joins:
    """Two groups are as alike as their rows are on average, so that no chain joins unlike rows.

    A pair that was not compared counts as low as its rows' most distant candidates. A pair
    that scores minus infinity is never in one group. Each round joins all the groups that are each
    other's nearest, which gives the same groups as joining one pair at a time.
    """
    floors, sizes = np.ones(rows), np.ones(rows)
    np.minimum.at(floors, pairs.ravel(), np.maximum(scores, 0).repeat(2))
    totals: Array = scores.astype(float)
    known: Array = np.ones(len(scores))
    joined, alike, rivals = [pairs[:0]], [totals[:0]], [totals[:0]]
    is_new: Array = np.zeros(0, int)
    while True:
        a, b = pairs.T
        every = sizes[a] * sizes[b]
        unknown = np.clip(totals / known, 0, np.minimum(floors[a], floors[b]))
        means = (totals + (every - known) * unknown) / every
        # A little noise breaks ties, which would otherwise let only one join through in a round.
        ranked = means + 1e-9 * np.sin(a * 12.9898 + b * 78.233)
        best = np.zeros(rows)
        np.maximum.at(best, pairs.ravel(), ranked.repeat(2))
        rivals.append(best[is_new])
        is_due = (ranked == best[a]) & (ranked == best[b]) & (means >= least)
        if not is_due.any():
            break
        is_new, gone = pairs[is_due].T
        joined.append(pairs[is_due])
        alike.append(means[is_due])
        floors[is_new] = np.average(floors[pairs[is_due]], 1, sizes[pairs[is_due]])
        sizes[is_new] += sizes[gone]
        heads = np.arange(rows)
        heads[gone] = is_new
        # Two groups that can join nothing more need not be looked at again.
        is_open = ~is_due & (np.maximum(best[a], best[b]) >= least - 1e-9)
        pairs, back = distinct_pairs(heads[pairs[is_open]])
        totals, known = (np.bincount(back, its[is_open], len(pairs)) for its in (totals, known))
    return Joins(np.concatenate(joined), np.concatenate(alike), np.concatenate(rivals))


def outermost(joins: Joins) -> Array:
    """Which joins are not inside a well separated group of duplicates.

    Inside such a group, a join's runner-up is a duplicate too, so it does not show how non-matches
    score. A group is well separated if it leads its runner-up by more than its parts lead theirs.
    """
    count = len(joins.scores)
    parents, is_separated = np.full(count, -1), np.zeros(count, bool)
    groups: dict[int, tuple[int, int, float]] = {}  # first row: last join, size, separation
    for at, rows in enumerate(joins.pairs.tolist()):
        parts = [groups.pop(row, (-1, 1, 0.0)) for row in rows]
        parents[[join for join, _, _ in parts if join >= 0]] = at
        size, within = sum(part[1] for part in parts), sum(part[2] for part in parts)
        score = joins.scores[at]
        own = size * max(score - joins.rivals[at], 0) * score**2 * (score >= LOOSEST_GROUP)
        is_separated[at] = own > within
        groups[rows[0]] = at, size, max(own, within)
    is_inside = np.zeros(count, bool)
    for at in np.flatnonzero(parents >= 0)[::-1]:
        is_inside[at] = is_separated[parents[at]] or is_inside[parents[at]]
    return ~is_inside
