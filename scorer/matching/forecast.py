"""Foretelling candidates' scores from those of the same list that have been scored."""

import numpy as np

from indexer.arrays import Array

_CLUE_SCALE = 10
"""Beside the vectors' dimensions, the clues are hardly shrunk."""


class Forecast:
    """A ridge regression on a pair's clues and the sum of its two vectors.

    The vectors tell in which topics of this list a high cosine means little.
    """

    def __init__(self, pairs: Array, clues: Array, vectors: Array) -> None:
        self._pairs, self._vectors = pairs, vectors
        self._clues = _CLUE_SCALE * np.column_stack([clues, np.ones(len(clues), np.float32)])
        size = self._clues.shape[1] + vectors.shape[1]
        self._gram, self._moments = np.eye(size), np.zeros(size)

    def learn(self, chosen: Array, scores: Array) -> None:
        first, second = self._pairs[chosen].T
        rows = np.hstack([self._clues[chosen], self._vectors[first] + self._vectors[second]])
        self._gram += rows.T @ rows.astype(np.float64)
        self._moments += scores @ rows

    def scores(self) -> Array:
        """Of every candidate."""
        weights = np.linalg.solve(self._gram, self._moments).astype(np.float32)
        of_clues, of_vectors = np.split(weights, [self._clues.shape[1]])
        by_text = self._vectors @ of_vectors
        expected: Array = self._clues @ of_clues + by_text[self._pairs].sum(axis=1)
        return expected
