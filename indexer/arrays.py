"""Array types and small tools that indexing and scoring share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_ROWS_IN_CACHE = 512


def offsets_of(lengths: ArrayLike) -> Array:
    """Where each row starts when rows of these lengths lie end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def unit_rows(vectors: Array) -> Array:
    """Scale along the last axis to length 1, in float32. Zero vectors stay zero."""
    vectors = vectors.astype(np.float32, copy=False)
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    unit: Array = vectors / np.maximum(lengths, 1e-12)[..., None]
    return unit


def row_sums(table: Array, rows: Array, offsets: Array) -> Array:
    """For each run of `rows`, the sum of those rows of the table. No run's sum depends on another.

    Runs of one length are summed together, which is several times quicker than `reduceat`.
    """
    sums = np.zeros((len(offsets) - 1, table.shape[1]), table.dtype)
    lengths = np.diff(offsets)
    for length in np.unique(lengths[lengths > 0]).tolist():
        runs, step = np.flatnonzero(lengths == length), max(_ROWS_IN_CACHE // length, 1)
        for start in range(0, len(runs), step):
            some = runs[start : start + step]
            sums[some] = table[rows[offsets[some] + np.arange(length)[:, None]]].sum(axis=0)
    return sums


def find_sorted(keys: Array, wanted: Array) -> Array:
    """The position in `keys` of each wanted value, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    positions = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[positions] == wanted, positions, -1)


def largest(values: Array, count: int) -> Array:
    """The positions of the `count` largest values, ascending. Ties go to the earliest."""
    if len(values) <= count:
        return np.arange(len(values))
    cut = np.partition(values, -count)[-count]
    kept = values > cut
    kept[np.flatnonzero(values == cut)[: count - np.count_nonzero(kept)]] = True
    return np.flatnonzero(kept)


@dataclass(frozen=True)
class Ragged:
    """Rows of different lengths, stored end to end."""

    offsets: Array
    values: Array

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Self:
        values = np.array([value for row in rows for value in row], dtype=np.int32)
        return cls(offsets_of([len(row) for row in rows]), values)

    @classmethod
    def from_strings(cls, strings: Iterable[str]) -> Self:
        encoded = [string.encode(errors="replace") for string in strings]
        values = np.frombuffer(b"".join(encoded), dtype=np.uint8)
        return cls(offsets_of([len(string) for string in encoded]), values)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def take(self, rows: Array) -> Self:
        lengths = np.diff(self.offsets)[rows]
        offsets = offsets_of(lengths)
        shifts = np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        return type(self)(offsets, self.values[shifts + np.arange(len(shifts))])

    def string(self, row: int) -> str:
        return self[row].tobytes().decode()
