"""The pairs of records that are worth comparing, found in time that grows with the rows."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array, hstack

from indexer.arrays import Array
from scorer.learners.kernel_predictor import row_blocks
from scorer.limits import MAX_SCORE
from scorer.matching.options import SearchOptions
from scorer.records.evidence import Evidence
from scorer.records.grams import Search, Sparse, dots
from scorer.records.records import Records
from scorer.records.spreading import Spread

_ALWAYS, _NEARLY_AS_NEAR = 4, 0.5
"""A row keeps its `_ALWAYS` nearest, and any other that is this share as similar as the best."""
_LONG = 10_000
"""Records. In a longer table, most grams are too common for the search to use."""
_COMBINED = 8
"""So many of the weightiest fields are searched two at a time."""
_NEAR = 0.4
"""In a long table, the cosine from which a row keeps more than its `_ALWAYS` nearest."""
_ROWS_AT_ONCE, _SAMPLED = 2048, 300


def candidates(
    records: Records, evidence: Evidence, neighbours: int, options: SearchOptions, spread: Spread
) -> Array:
    """(pair, side), in any order and with repeats."""
    found = [np.empty((0, 2), int), *_equal_but_for_one_field(records)]
    vectors, is_long = evidence.search_vectors(), len(records) > _LONG
    combined = _combinations(records, evidence.weights) if is_long else []
    is_wide = is_long or options.exhaustive or not options.is_cut_free
    share = 0 if is_wide else _NEARLY_AS_NEAR
    near = _NEAR if options.is_cut_free else _NEAR * options.threshold / MAX_SCORE
    for asking, asked in zip(records.sides, records.sides[::-1], strict=True):
        search = Search(hstack([vectors, *combined], "csr"), asking, asked)
        work = partial(_shortlist, search, neighbours, share, not records.sides[1:])
        if is_long and not options.exhaustive:
            work = partial(_thinned, work, vectors, near)
        found += spread("Finding candidates", work, list(row_blocks(len(asking), _ROWS_AT_ONCE)))
        found += (field.nearest_in_meaning(asking, asked) for field in records.fields)
    return np.concatenate(found)


def within_each_table(records: Records, vectors: Sparse) -> Array:
    """(pair, side): a sample of each table's records, with their nearest in the same table."""
    found = []
    for side in records.sides:
        near = Search(vectors, side[:: len(side) // _SAMPLED + 1], side).nearest(_ALWAYS + 1)
        found += [(a, b) for a, others, _ in near for b in others.tolist()]
    return records.distinct(np.array(found, int).reshape(-1, 2))


def _shortlist(search: Search, neighbours: int, share: float, is_one: bool, part: slice) -> Array:
    """(pair, side), in the order of the asking rows. In one table, a row finds itself first."""
    rows, kept = [], []
    for row, others, products in search.nearest(neighbours + is_one, part):
        least = share * products[is_one:].max(initial=0)
        rows.append(row)
        kept.append(others[: max(_ALWAYS + is_one, np.count_nonzero(products >= least))])
    pairs = np.column_stack([np.repeat(rows, list(map(len, kept))), np.concatenate(kept)])
    return np.compress(np.not_equal(*pairs.T), pairs, axis=0)


def _thinned(
    shortlist: Callable[[slice], Array], vectors: Sparse, near: float, part: slice
) -> Array:
    """The search ranks by rare grams alone, so each row's shortlist is ranked again by them all.

    Most rows have no partner, and a long table has many rows that are as far as their nearest.
    Only the farthest of those is kept, to show what the pairs that are not compared would score.
    """
    cosines = dots(vectors, pairs := shortlist(part))
    order = np.lexsort((-cosines, pairs[:, 0]))
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])
    is_farthest = np.roll(ranks, -1) == 0
    kept: Array = pairs[order[(ranks < _ALWAYS) | (cosines[order] >= near) | is_farthest]]
    return kept


def _combinations(records: Records, weights: Array) -> list[Sparse]:
    """For each two fields, (record, combination of their values), to search like a gram.

    Thousands of rows may have a surname, and dozens a birthday, while only two have both.
    """
    found, weightiest = [], np.argsort(-weights, kind="stable")[:_COMBINED].tolist()
    for both in map(list, combinations(weightiest, 2)):
        rows = np.flatnonzero(records.is_filled[:, both].all(axis=1)).astype(np.int32)
        one, other = (records.fields[at].cells for at in both)
        keys = one.numbers[rows] * len(other.keys) + other.numbers[rows]
        _, back, counts = np.unique(keys, return_inverse=True, return_counts=True)
        size = np.sqrt(weights[both].mean() / (weights.sum() or 1), dtype=np.float32)
        cells = np.full(len(rows), size), (rows, back.astype(np.int32))
        found.append(csr_array(cells, shape=(len(records), len(counts)))[:, counts > 1])
    return found


def _equal_but_for_one_field(records: Records) -> Iterator[Array]:
    """The pairs that are equal in all fields but one, found by sorting on the other fields.

    In a long table of common values, no gram is rare enough for the search to find these.
    """
    numbers = np.column_stack([field.cells.numbers for field in records.fields]).astype(np.uint64)
    hashes = numbers * np.random.default_rng(0).integers(2**63, size=numbers.shape[1], dtype="u8")
    whole, last = hashes.sum(axis=1), records.sides[-1]
    for own, values in zip(hashes.T, numbers.T, strict=True):
        order = np.lexsort((values, whole - own))
        for step in (1, 2):
            pairs = np.column_stack([order[:-step], order[step:]])
            pairs = pairs[np.equal(*(whole - own)[pairs].T)]
            yield pairs[np.not_equal(*np.isin(pairs, last).T)] if records.sides[1:] else pairs
