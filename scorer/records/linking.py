"""Joining rows, the most alike first. Each join notes how alike its best rival was."""

import heapq
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array

_LOOSEST_GROUP = 0.55
"""Rows less alike than this, such as the shops of one town, are a kind and not one thing."""


class Joins(NamedTuple):
    pairs: Array
    """(join, side): the first row of each of the two groups that were joined."""
    scores: Array
    rivals: Array
    """The score of the next best partner that was on offer."""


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


def favourites(pairs: Array, scores: Array) -> Array:
    """The pairs that are the best of one of their rows."""
    ranked = pairs[np.argsort(-scores, kind="stable")]
    best: Array = ranked[np.unique(np.unique(ranked, return_index=True)[1] // 2)]
    return best


def average_linkage(
    pairs: Array, scores: Array, rows: int, apart: Array | None = None, least: float = 1e-9
) -> Joins:
    """Two groups are as alike as their rows are on average, so that no chain joins unlike rows.

    A pair that was not compared counts as low as its rows' most distant candidates. Groups that
    hold one of the `apart` pairs are never joined.
    """
    lowest = np.ones(rows)
    np.minimum.at(lowest, pairs.ravel(), scores.repeat(2))
    floors, sizes = lowest.tolist(), [1] * rows
    links: list[dict[int, tuple[float, int]]] = [{} for _ in range(rows)]
    for (a, b), score in zip(pairs.tolist(), scores.tolist(), strict=True):
        links[a][b] = links[b][a] = score, 1
    for a, b in [] if apart is None else apart.tolist():
        links[a][b] = links[b][a] = -np.inf, 1

    def mean(a: int, b: int) -> float:
        (total, known), every = links[a][b], sizes[a] * sizes[b]
        return (total + (every - known) * min(floors[a], floors[b])) / every

    def offer(a: int) -> None:
        if links[a]:
            heapq.heappush(queue, (*min((-mean(a, b), b) for b in links[a]), a, sizes[a]))

    queue: list[tuple[float, int, int, int]] = []
    joined, found = [], []
    for row in range(rows):
        offer(row)
    while queue and -queue[0][0] >= least:
        cost, b, a, size = heapq.heappop(queue)
        if sizes[a] != size:
            continue
        if b not in links[a] or mean(a, b) != -cost:
            offer(a)
            continue
        a, b = min(a, b), max(a, b)
        del links[a][b], links[b][a]
        for other, (total, known) in links[b].items():
            own = links[a].get(other, (0.0, 0))
            links[a][other] = links[other][a] = own[0] + total, own[1] + known
            del links[other][b]
        floors[a] = (floors[a] * sizes[a] + floors[b] * sizes[b]) / (sizes[a] + sizes[b])
        sizes[a], sizes[b], links[b] = sizes[a] + sizes[b], 0, {}
        joined.append((a, b))
        found.append((-cost, max([0.0, *(mean(a, other) for other in links[a])])))
        offer(a)
    return Joins(np.array(joined, int).reshape(-1, 2), *np.array(found).reshape(-1, 2).T)


def outermost(joins: Joins) -> Array:
    """Which joins lie inside no clear group. Inside one, a join's rival is no stranger.

    A group is clear if it stands further from its rival than its parts do from theirs.
    """
    count = len(joins.scores)
    parents, is_clear = np.full(count, -1), np.zeros(count, bool)
    groups: dict[int, tuple[int, int, float]] = {}  # first row: last join, size, clearness
    for at, rows in enumerate(joins.pairs.tolist()):
        parts = [groups.pop(row, (-1, 1, 0.0)) for row in rows]
        parents[[join for join, _, _ in parts if join >= 0]] = at
        size, within = sum(part[1] for part in parts), sum(part[2] for part in parts)
        score = joins.scores[at]
        own = size * max(score - joins.rivals[at], 0) * score**2 * (score >= _LOOSEST_GROUP)
        is_clear[at] = own > within
        groups[rows[0]] = at, size, max(own, within)
    is_inside = np.zeros(count, bool)
    for at in np.flatnonzero(parents >= 0)[::-1]:
        is_inside[at] = is_clear[parents[at]] or is_inside[parents[at]]
    return ~is_inside
