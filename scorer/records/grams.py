"""Cells as TF-IDF vectors of words and character 3-grams, and the nearest of such vectors."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from indexer.arrays import Array, offsets_of
from scorer.learners.kernel_predictor import row_blocks
from scorer.records.kinds import words_of

Sparse = Any

_JOINT = re.compile(r"(?<=\w)[-/](?=\w*\d)|(?<=\d)[-/](?=\w)")
_LEADING = 14
"""A long cell names its subject first, so words after so many count for less and less."""
_ROWS_A_GRAM = 2000
"""A gram in more rows than this proposes no pairs, which keeps the search close to linear."""


def vectors_of(columns: Sequence[Sequence[str]]) -> list[Sparse]:
    """For each column, (row, gram) vectors of length 1. The columns share their grams."""
    return list(map(unit, weighted_grams(columns)))


def weighted_grams(columns: Sequence[Sequence[str]]) -> list[Sparse]:
    word_number: dict[str, int] = {}
    counted = [
        [[word_number.setdefault(w, len(word_number)) for w in _words(cell)] for cell in column]
        for column in columns
    ]
    gram_number: dict[str, int] = {}
    grams = [[gram_number.setdefault(g, len(gram_number)) for g in _grams(w)] for w in word_number]
    spelling = _counts(grams, len(gram_number))
    tables = [_counts(column, len(word_number), _LEADING) @ spelling for column in counted]
    rows = tables[0].shape[0]
    in_rows = np.bincount(sum(tables[1:], tables[0]).indices, minlength=len(gram_number))
    rarity = (np.log((1 + rows) / (1 + in_rows)) + 1).astype(np.float32)
    for table in tables:
        counts = np.where(table.data > 1, 1 + np.log(table.data), table.data)
        table.data = counts * rarity[table.indices]
        table.sort_indices()
    return tables


def unit(vectors: Sparse) -> Sparse:
    return scaled(vectors, 1 / np.maximum(norms(vectors), 1e-9))


def norms(vectors: Sparse) -> Array:
    found: Array = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    return found


def scaled(vectors: Sparse, by: Array) -> Sparse:
    return (diags_array(by.astype(np.float32)) @ vectors).tocsr()


def dots(first: Sparse, second: Sparse, pairs: Array) -> Array:
    found = np.zeros(len(pairs), np.float32)
    for block in row_blocks(len(pairs), 10_000):
        found[block] = first[pairs[block, 0]].multiply(second[pairs[block, 1]]).sum(axis=1)
    return found


def nearest(vectors: Sparse, asking: Array, asked: Array, count: int) -> Iterator[Array]:
    """Blocks of (pair, side): each asking row, with each of its nearest asked rows."""
    telling = vectors[:, np.bincount(vectors.indices, minlength=vectors.shape[1]) <= _ROWS_A_GRAM]
    others = telling[asked].T.tocsr()
    for block in row_blocks(len(asking), 256):
        rows, shared = asking[block], telling[asking[block]] @ others
        for row, start, end in zip(rows, shared.indptr, shared.indptr[1:], strict=False):
            best = np.argpartition(-shared.data[start:end], min(count, end - start) - 1)[:count]
            yield np.column_stack([np.full(len(best), row), asked[shared.indices[start + best]]])


def _words(cell: str) -> list[str]:
    """KX-TG6700 is also KXTG6700, since catalogues differ in where they break a code."""
    return words_of(_JOINT.sub("", cell)) if cell else []


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [f"={word}", *(padded[at : at + 3] for at in range(len(word)))]


def _counts(rows: Sequence[Sequence[int]], width: int, leading: float = np.inf) -> Sparse:
    places = np.fromiter(chain.from_iterable(rows), np.int32)
    offsets = offsets_of(np.array(list(map(len, rows)), int))
    ranks = np.arange(len(places)) - offsets[:-1].repeat(np.diff(offsets)) + 1
    counts = np.minimum(leading / ranks, 1).astype(np.float32) ** 2
    table = csr_array((counts, places, offsets), shape=(len(rows), width))
    table.sum_duplicates()
    return table
