"""Choosing among matches so that no row has two. Ties go to the earlier rows."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

Edge = tuple[int, int, float]
"""Two rows and their score."""

_STEPS = 10_000
"""Scores count to four places, so that sums are exact and ties are seen as ties."""


def best_assignment(edges: Sequence[Edge]) -> set[tuple[int, int]]:
    """Between two lists: the choice with the highest total score."""
    if not edges:
        return set()
    left, right, scores = map(np.array, zip(*edges, strict=True))
    rows, columns = left.max() + 1, right.max() + 1
    lateness = left + right + np.abs(left - right) // 2
    gains = np.round(scores * _STEPS + 1) * (2 * (rows + columns)) - lateness
    real = coo_array((gains + 1, (left, right)), shape=(rows, columns))
    # Every row may take a column of its own, which stands for having no match.
    graph = hstack([real, eye_array(rows)], format="csr")
    chosen = zip(*min_weight_full_bipartite_matching(graph, maximize=True), strict=True)
    return {(int(a), int(b)) for a, b in chosen if b < columns}


def best_first(edges: Sequence[Edge]) -> set[tuple[int, int]]:
    """Within one list: the best pair, then the best of the rows that are left, and so on."""
    chosen, taken = set(), set[int]()
    for a, b, _ in sorted(edges, key=lambda edge: (-round(edge[2] * _STEPS), edge[:2])):
        if taken.isdisjoint((a, b)):
            chosen.add((a, b))
            taken |= {a, b}
    return chosen
