"""The pairs of records that are worth comparing, found in time that grows with the rows."""

from collections.abc import Iterator

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress, counted
from scorer.records.grams import Sparse, nearest
from scorer.records.records import Records

_ALWAYS, _NEARLY_AS_NEAR = 4, 0.5
"""A row keeps its `_ALWAYS` nearest, and any other that is this share as similar as the best."""
_SAMPLED = 300


def candidates(
    records: Records, vectors: Sparse, neighbours: int, exhaustive: bool, progress: Progress
) -> Array:
    """(pair, side), in any order and with repeats. `vectors` has one for each record."""
    found, is_one = (
        [np.empty((0, 2), int), *_equal_but_for_one_field(records)],
        not records.sides[1:],
    )
    for asking, asked in zip(records.sides, records.sides[::-1], strict=True):
        near = nearest(vectors, asking, asked, neighbours + is_one)
        kept = []
        for others, products in counted(near, "Finding candidates", progress, len(asking)):
            least = 0 if exhaustive else _NEARLY_AS_NEAR * products[is_one:].max(initial=0)
            kept.append(others[: max(_ALWAYS + is_one, np.count_nonzero(products >= least))])
        if kept:
            rows = asking.repeat(list(map(len, kept)))
            found.append(np.column_stack([rows, np.concatenate(kept)]))
        found += (field.nearest_in_meaning(asking, asked) for field in records.fields)
    return np.concatenate(found)


def within_each_table(records: Records, vectors: Sparse) -> Array:
    """(pair, side): a sample of each table's records, with their nearest in the same table."""
    found = []
    for side in records.sides:
        asking = side[:: len(side) // _SAMPLED + 1]
        near = zip(asking.tolist(), nearest(vectors, asking, side, _ALWAYS + 1), strict=True)
        found += [(a, b) for a, (others, _) in near for b in others.tolist() if a != b]
    return records.distinct(np.array(found, int).reshape(-1, 2))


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
