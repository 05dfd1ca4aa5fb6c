"""Cells as TF-IDF vectors of words and character 3-grams, and the nearest of such vectors."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from indexer.arrays import Array
from scorer.learners.kernel_predictor import row_blocks
from scorer.records.words import words_of

Sparse = Any

_JOINT = re.compile(r"(?<=\w)[-/](?=\w*\d)|(?<=\d)[-/](?=\w)")
_LEADING = 14
"""A long cell names its subject first, so words after so many count for less and less."""
_PRODUCTS, _PRODUCTS_A_ROW = 1e8, 1000
"""The multiplications that a search may do. It leaves out the commonest grams to stay within
them."""


class Tally(NamedTuple):
    counts: Sparse
    """(row, term)."""
    terms: list[str]

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]], leading: float = np.inf) -> Self:
        number_of, places, ends = defaultdict[str, int](count().__next__), list[int](), [0]
        for row in rows:
            places += map(number_of.__getitem__, row)
            ends.append(len(places))
        offsets = np.array(ends, np.int32)
        ranks = np.arange(len(places)) - offsets[:-1].repeat(np.diff(offsets)) + 1
        counts = np.minimum(leading / ranks, 1).astype(np.float32) ** 2
        shape = len(ends) - 1, len(number_of)
        table = csr_array((counts, np.array(places, np.int32), offsets), shape=shape)
        table.sum_duplicates()
        return cls(table, list(number_of))


def grams_of(cells: Sequence[str]) -> Tally:
    """A search also joins runs of digits, which may have been grouped in another way."""
    words = Tally.of((words_of(_JOINT.sub("", cell)) for cell in cells), _LEADING)
    spelling = Tally.of(map(_grams, words.terms))
    return Tally(words.counts @ spelling.counts, spelling.terms)


def weighted_grams(columns: Sequence[Tally], counts: Sequence[Array]) -> list[Sparse]:
    """For each column, (cell, gram) vectors. `counts` says how many rows have each cell."""
    number_of = defaultdict[str, int](count().__next__)
    numbers = [np.fromiter(map(number_of.__getitem__, its.terms), np.int32) for its in columns]
    tables = [
        csr_array((own.data, its[own.indices], own.indptr), shape=(own.shape[0], len(number_of)))
        for (own, _), its in zip(columns, numbers, strict=True)
    ]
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


class Search:
    """Finds the asked rows that are nearest to the asking ones."""

    def __init__(self, vectors: Sparse, asking: Array, asked: Array) -> None:
        ours, theirs = (
            np.bincount(rows, minlength=vectors.shape[0]) @ vectors.astype(bool)
            for rows in (asking, asked)
        )
        costs = np.sort(work := ours * theirs)
        affordable = costs[costs.cumsum() <= max(_PRODUCTS, _PRODUCTS_A_ROW * len(asking))]
        used = vectors[:, (work > 0) & (work <= affordable.max(initial=0))]
        self._ours, self._theirs = used[asking], used[asked].T.tocsr()
        self._asking, self._asked = asking, asked

    def nearest(self, most: int, part: slice = slice(None)) -> Iterator[tuple[int, Array, Array]]:
        """Each asking row of the part, with its nearest, the nearest first, and their products."""
        ours, asking = self._ours[part], self._asking[part].tolist()
        for block in row_blocks(len(asking), 512):
            shared = ours[block] @ self._theirs
            ends = shared.indptr.tolist()
            for row, start, end in zip(asking[block], ends, ends[1:], strict=False):
                products = shared.data[start:end]
                best = (-products).argpartition(min(most, end - start) - 1)[:most]
                best = best[(-products[best]).argsort(kind="stable")]
                yield row, self._asked[shared.indices[start + best]], products[best]


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [f"={word}", *(padded[at : at + 3] for at in range(len(word)))]
