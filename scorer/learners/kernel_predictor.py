"""The prediction half of `KernelRegressor`, in NumPy alone."""

from collections.abc import Iterator, Mapping

import numpy as np

from indexer.arrays import Array

LIMIT = 5.0
"""A feature counts as at most this many standard deviations from its mean."""

LEVELS = 127 / LIMIT
"""Landmarks are stored as bytes, with this many steps to a standard deviation."""


class Kernel:
    """k = rbf(measures) * (1 + context_weight * rbf(context)), against fixed landmarks."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._mean, self._deviation = arrays["mean"], arrays["deviation"]
        self.landmarks = arrays["landmarks"]
        is_context, weight = arrays["is_context"], arrays["context_weight"].item()
        self.variance: float = 1 + weight
        self._measures = _Rbf(self.landmarks, ~is_context, arrays["gamma"].item(), 1)
        self._context = _Rbf(self.landmarks, is_context, arrays["context_gamma"].item(), weight)

    def standardize(self, features: Array) -> Array:
        standard: Array = np.clip((features - self._mean) / self._deviation, -LIMIT, LIMIT)
        return standard.astype(np.result_type(features, np.float32))

    def __call__(self, standard: Array, landmarks: slice = slice(None)) -> Array:
        values = self._context(standard, landmarks)
        values += 1
        values *= self._measures(standard, landmarks)
        return values


class _Rbf:
    """weight * exp(-gamma * the mean squared difference over some columns).

    Two extra columns carry the squared lengths, so that the exponent is one matrix product.
    """

    def __init__(self, landmarks: Array, columns: Array, gamma: float, weight: float) -> None:
        self._columns = np.flatnonzero(columns)
        self._scale = np.float32(np.sqrt(gamma / max(len(self._columns), 1)))
        self._landmarks = np.ones((len(landmarks), len(self._columns) + 2), dtype=np.float32)
        scaled = self._landmarks[:, :-2]
        np.multiply(
            landmarks.take(self._columns, axis=1), self._scale / np.float32(LEVELS), out=scaled
        )
        self._landmarks[:, -2] = np.log(max(weight, 1e-9)) - np.einsum("ij,ij->i", scaled, scaled)

    def __call__(self, standard: Array, landmarks: slice) -> Array:
        scaled = standard[:, self._columns] * self._scale
        squares = np.einsum("ij,ij->i", scaled, scaled)
        rows = np.column_stack([2 * scaled, np.ones_like(squares), -squares])
        exponents: Array = rows @ self._landmarks[landmarks].T
        np.exp(exponents, out=exponents)
        return exponents


class KernelPredictor:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._kernel = Kernel(arrays)
        self._weights, self._slopes = arrays["weights"], arrays["slopes"]
        self._intercept = arrays["intercept"].item()

    def predict(self, features: Array) -> Array:
        standard = self._kernel.standardize(features)
        predictions: Array = standard @ self._slopes + self._intercept
        for rows in row_blocks(len(features), 512):
            for landmarks in row_blocks(len(self._weights), 1024):
                predictions[rows] += (
                    self._kernel(standard[rows], landmarks) @ self._weights[landmarks]
                )
        return predictions


def row_blocks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))
