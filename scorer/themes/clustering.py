"""Cutting unit vectors into groups, with or without a count."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from indexer.arrays import Array, unit_rows
from indexer.progress import Progress, counted, silent
from scorer.learners.kernel_predictor import row_blocks

MOST_IN_TREE = 8000
"""The tree takes memory by the square of this. Further rows join their neighbours' groups."""

_NEIGHBOURS, _ROUNDS = 15, 2
_CUTS, _MOST_GROUPS = 40, 1000
_NEARLY_BEST = 0.985
"""The silhouette is flat near its peak, and fewer groups are easier to read."""
_LEAST_FIT, _SHARE_OF_USUAL, _ALLOWANCE = 0.1, 0.65, 0.1
_BLOCK = 1024


def cluster(vectors: Array, count: int | None = None, progress: Progress = silent) -> Array:
    """Each row's group. The first rows must be a fair sample of all."""
    if len(vectors) < 3 or count == 1:
        return np.arange(len(vectors)) % (count or 1)
    # What all rows share says nothing of their themes.
    centred = unit_rows(vectors - vectors.mean(axis=0))
    sample, rest = centred[:MOST_IN_TREE], centred[MOST_IN_TREE:]
    tree = _tree(_smoothed(sample))
    if count:
        groups = _cut(tree, count)
    else:
        counts = np.geomspace(2, np.clip(len(sample) // 2, 2, _MOST_GROUPS), _CUTS)
        cuts = [_cut(tree, its) for its in np.unique(counts.round().astype(int))]
        tried = counted(cuts, "Grouping", progress, len(cuts))
        quality = np.array([_silhouette(sample, cut) for cut in tried])
        groups = cuts[np.argmax(quality >= quality.max() - (1 - _NEARLY_BEST) * abs(quality.max()))]
    if not len(rest):
        return groups
    votes = _nearest(rest, sample, progress) @ _members(groups).T
    return np.concatenate([groups, votes.argmax(axis=1)])


def fits(vectors: Array, groups: Array) -> Array:
    """Each row's cosine with the sum of the other rows of its group; 0 if it is alone."""
    others = unit_rows(totals(vectors, groups)[groups] - vectors)
    cosines: Array = np.einsum("ij,ij->i", vectors, others)
    return np.where(np.bincount(groups)[groups] > 1, cosines, 0)


def strays(fit: Array) -> Array:
    """Which rows are far from their group, by the measure of how tight this list's groups are."""
    usual = np.median(fit)
    is_stray: Array = fit < max(_LEAST_FIT, _SHARE_OF_USUAL * usual - _ALLOWANCE)
    return is_stray


def totals(vectors: Array, groups: Array) -> Array:
    sums: Array = _members(groups) @ vectors
    return sums


def _members(groups: Array) -> Any:
    return csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))


def _smoothed(vectors: Array) -> Array:
    """Each row drawn towards its neighbours, which closes up themes and opens the gaps."""
    graph = _nearest(vectors, vectors)
    graph = graph + graph.T
    for _ in range(_ROUNDS):
        vectors = unit_rows(graph @ vectors)
    return vectors


def _nearest(asking: Array, asked: Array, progress: Progress = silent) -> Any:
    """(asking, asked): a weight for each near row, relative to the second nearest."""
    count = int(np.clip(len(asked) ** 0.5, 2, _NEIGHBOURS))
    columns = np.empty((len(asking), count), np.int64)
    cosines = np.empty((len(asking), count), np.float32)
    blocks = list(row_blocks(len(asking), _BLOCK))
    for block in counted(blocks, "Placing rows", progress, len(blocks)):
        table = asking[block] @ asked.T
        columns[block] = np.argpartition(table, -count, axis=1)[:, -count:]
        cosines[block] = np.take_along_axis(table, columns[block], axis=1)
    second = np.maximum(np.sort(cosines, axis=1)[:, -2:-1], 0.01)
    weights = np.clip(cosines / second, 0.001, 1)
    parts = weights.ravel(), columns.ravel(), np.arange(len(asking) + 1) * count
    return csr_array(parts, shape=(len(asking), len(asked)))


def _tree(vectors: Array) -> Array:
    cosines = squareform(vectors @ vectors.T, checks=False)
    tree: Array = linkage(np.sqrt(np.maximum(1 - cosines, 0)), "ward")
    tree[:, 2] = np.arange(len(tree))  # with no ties in height, a cut gives the very count asked
    return tree


def _cut(tree: Array, count: int) -> Array:
    groups: Array = fcluster(tree, len(tree) - count + 0.5, "distance") - 1
    return groups


def _silhouette(vectors: Array, groups: Array) -> float:
    """By cosine distance, where the mean distance to a group takes only the group's sum."""
    sizes, rows = np.bincount(groups), np.arange(len(groups))
    sums = vectors @ totals(vectors, groups).T
    within = 1 - (sums[rows, groups] - 1) / np.maximum(sizes[groups] - 1, 1)
    sums[rows, groups] = -np.inf
    between = 1 - (sums / sizes).max(axis=1)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-9)
    return float(np.mean(widths * (sizes[groups] > 1)))
