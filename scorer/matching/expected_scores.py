"""Estimating the scores of unscored candidates from those of the list that have been scored."""

import numpy as np

from indexer.arrays import Array
from scorer.encoders.threads import one_blas_thread
from scorer.learners.kernel_predictor import row_blocks

_CLUE_SCALE = 10
"""Beside the vectors' dimensions, the clues are hardly shrunk."""
_TEXT_PRIOR, _TEXT_SHARE = 3, 0.7
"""A text's mean error is shrunk as if by this many more pairs, and part of it is its partners'."""


class ExpectedScores:
    """A ridge regression on a pair's clues and the sum of its vectors, plus a bias for each text.

    The vectors tell in which topics of this list a high cosine means little.
    """

    def __init__(self, pairs: Array, clues: Array, vectors: Array) -> None:
        self._pairs, self._vectors = pairs, vectors
        self._clues = _CLUE_SCALE * np.column_stack([clues, np.ones(len(clues), np.float32)])
        size = self._clues.shape[1] + vectors.shape[1]
        self._gram, self._moments = np.eye(size), np.zeros(size)
        self._known = np.full(len(pairs), np.nan, np.float32)

    def learn(self, chosen: Array, scores: Array) -> None:
        self._known[chosen] = scores
        for block in row_blocks(len(chosen), 4096):
            first, second = self._pairs[chosen[block]].T
            topics = self._vectors[first] + self._vectors[second]
            rows = np.hstack([self._clues[chosen[block]], topics], dtype=np.float64)
            self._gram += rows.T @ rows
            self._moments += scores[block] @ rows

    def scores(self) -> Array:
        """Of every candidate."""
        with one_blas_thread():
            weights = np.linalg.solve(self._gram, self._moments).astype(np.float32)
        of_clues, of_vectors = np.split(weights, [self._clues.shape[1]])
        expected: Array = self._clues @ of_clues + self._both(self._vectors @ of_vectors)
        is_known = ~np.isnan(self._known)
        texts, count = self._pairs[is_known].ravel(), len(self._vectors)
        errors = np.bincount(texts, (self._known - expected)[is_known].repeat(2), count)
        biases = _TEXT_SHARE * errors / (np.bincount(texts, minlength=count) + _TEXT_PRIOR)
        expected += self._both(biases)
        return expected

    def _both(self, by_text: Array) -> Array:
        sums: Array = by_text[self._pairs[:, 0]] + by_text[self._pairs[:, 1]]
        return sums
