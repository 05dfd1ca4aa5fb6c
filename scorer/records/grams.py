"""Cells as TF-IDF vectors of words and character 3-grams, and the nearest of such vectors."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from indexer.arrays import Array, offsets_of
from indexer.parallel import ordered_map, usable_cores
from scorer.learners.kernel_predictor import row_blocks
from scorer.records.words import words_of

Sparse = Any

_JOINT = re.compile(r"(?<=\w)[-/](?=\w*\d)|(?<=\d)[-/](?=\w)")
_LEADING = 14
"""A long cell names its subject first, so words after so many count for less and less."""
_PRODUCTS, _PRODUCTS_A_ROW = 1e8, 1000
"""The multiplications that a search may do. It leaves out the commonest grams to stay within
them."""


def weighted_grams(columns: Sequence[Sequence[str]], counts: Sequence[Array]) -> list[Sparse]:
    """For each column, (cell, gram) vectors. `counts` says how many rows have each cell."""
    word_number: dict[str, int] = {}
    counted = [
        [[word_number.setdefault(w, len(word_number)) for w in _words(cell)] for cell in column]
        for column in columns
    ]
    gram_number: dict[str, int] = {}
    grams = [[gram_number.setdefault(g, len(gram_number)) for g in _grams(w)] for w in word_number]
    spelling = _counts(grams, len(gram_number))
    tables = [_counts(column, len(word_number), _LEADING) @ spelling for column in counted]
    rows = max(its.sum() for its in counts)
    in_rows = sum(its @ table.astype(bool) for its, table in zip(counts, tables, strict=True))
    rarity = (np.log((1 + rows) / (1 + np.minimum(in_rows, rows))) + 1).astype(np.float32)
    for table in tables:
        table.data = np.where(table.data > 1, 1 + np.log(table.data), table.data)
        table.data *= rarity[table.indices]
        table.sort_indices()
    return tables


def unit(vectors: Sparse) -> Sparse:
    return scaled(vectors, 1 / np.maximum(norms(vectors), 1e-9))


def norms(vectors: Sparse) -> Array:
    found: Array = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    return found


def scaled(vectors: Sparse, by: Array) -> Sparse:
    found = (diags_array(by.astype(np.float32)) @ vectors).tocsr()
    found.sort_indices()
    return found


def dots(vectors: Sparse, pairs: Array) -> Array:
    found = np.zeros(len(pairs), np.float32)
    for block in row_blocks(len(pairs), 10_000):
        found[block] = vectors[pairs[block, 0]].multiply(vectors[pairs[block, 1]]).sum(axis=1)
    return found


def nearest(
    vectors: Sparse, asking: Array, asked: Array, count: int
) -> Iterator[tuple[Array, Array]]:
    """For each asking row, its nearest asked rows, the nearest first, and their products."""
    width = vectors.shape[1]
    ours, theirs = vectors[asking], vectors[asked]
    work = np.bincount(ours.indices, minlength=width) * np.bincount(theirs.indices, minlength=width)
    costs = np.sort(work)
    affordable = costs[costs.cumsum() <= max(_PRODUCTS, _PRODUCTS_A_ROW * len(asking))]
    is_used = (work > 0) & (work <= affordable.max(initial=0))
    ours, theirs = ours[:, is_used], theirs[:, is_used].T.tocsr()

    def search(block: slice) -> Any:
        return ours[block] @ theirs

    with ThreadPoolExecutor(threads := usable_cores()) as pool:
        for shared in ordered_map(pool, search, row_blocks(len(asking), 512), threads):
            for start, end in zip(shared.indptr, shared.indptr[1:], strict=False):
                products = shared.data[start:end]
                best = np.argpartition(-products, min(count, end - start) - 1)[:count]
                best = best[np.argsort(-products[best], kind="stable")]
                yield asked[shared.indices[start + best]], products[best]


def _words(cell: str) -> Sequence[str]:
    """A search also joins runs of digits, which may have been grouped in another way."""
    return words_of(_JOINT.sub("", cell))


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [f"={word}", *(padded[at : at + 3] for at in range(len(word)))]


def _counts(rows: Sequence[Sequence[int]], width: int, leading: float = np.inf) -> Sparse:
    places = np.fromiter(chain.from_iterable(rows), np.int32)
    offsets = offsets_of(np.array(list(map(len, rows)), int))
    ranks = np.arange(len(places)) - offsets[:-1].repeat(np.diff(offsets)) + 1
    counts = np.minimum(leading / ranks, 1).astype(np.float32) ** 2
    table = csr_array((counts, places, offsets.astype(np.int32)), shape=(len(rows), width))
    table.sum_duplicates()
    return table
