"""The prediction half of `KernelRegressor`, in NumPy alone."""

from collections.abc import Iterator, Mapping

import numpy as np

from indexer.arrays import Array

_LIMIT = 5.0
"""A feature counts as at most this many standard deviations from its mean."""

_IN_CACHE = 1 << 16
"""Values of the kernel computed at once."""
_LONGEST_SUM = 512
"""Landmarks. Over more, single precision would let a score move with the size of its batch."""


class Space:
    """Where the kernel measures distances: far fewer coordinates than there are features.

    The measures and the context each give their leading principal components, and the length of
    what those leave out, so that a pair of a new kind still lies far from all the others.
    """

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._mean, self._deviation = arrays["mean"], arrays["deviation"]
        is_context = arrays["is_context"]
        self._parts = (
            (~is_context, arrays["measure_axes"], arrays["gamma"].item()),
            (is_context, arrays["context_axes"], arrays["context_gamma"].item()),
        )

    def standardize(self, features: Array) -> Array:
        standard = standard_scores(features, self._mean, self._deviation)
        return standard.astype(np.result_type(features, np.float32))

    def points(self, standard: Array) -> Array:
        """Scaled so that a squared distance is gamma times the mean squared difference."""
        coordinates = []
        for columns, axes, gamma in self._parts:
            scaled = standard[:, columns] * (gamma / max(len(axes), 1)) ** 0.5
            components = scaled @ axes
            coordinates += [components, np.linalg.norm(scaled - components @ axes.T, axis=1)]
        return np.column_stack(coordinates)


class Kernel:
    """k = rbf(measures) * (1 + context_weight * rbf(context)), from points to fixed landmarks."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._split, weight = arrays["measure_axes"].shape[1] + 1, arrays["context_weight"].item()
        measures, context = np.hsplit(landmarks_of(arrays), [self._split])
        self._measures, self._context = _Rbf(measures, 1), _Rbf(context, weight)

    def blocks(self, points: Array, size: int) -> Iterator[tuple[slice, Array]]:
        """Runs of landmarks, each with its (landmark, point) table."""
        measures, context = map(_Rbf.columns, np.hsplit(points, [self._split]))
        for landmarks in row_blocks(len(self._measures), size):
            values = self._context(context, landmarks)
            values += 1
            values *= self._measures(measures, landmarks)
            yield landmarks, values

    def __call__(self, points: Array) -> Array:
        """(landmark, point)."""
        return next(self.blocks(points, len(self._measures)))[1]


class _Rbf:
    """weight * exp(-the squared distance).

    Two extra coordinates carry the squared lengths, so that the exponent is one matrix product.
    """

    def __init__(self, landmarks: Array, weight: float) -> None:
        offsets = np.log(max(weight, 1e-9)) - np.einsum("ij,ij->i", landmarks, landmarks)
        self._rows = np.hstack(
            [landmarks, np.column_stack([offsets, np.ones_like(offsets)])], dtype=np.float32
        )

    def __len__(self) -> int:
        return len(self._rows)

    @staticmethod
    def columns(points: Array) -> Array:
        squares = np.einsum("ij,ij->i", points, points)
        return np.vstack([2 * points.T, np.ones_like(squares), -squares])

    def __call__(self, columns: Array, landmarks: slice) -> Array:
        exponents: Array = self._rows[landmarks] @ columns
        np.exp(exponents, out=exponents)
        return exponents


class KernelPredictor:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._space, self._kernel = Space(arrays), Kernel(arrays)
        self._weights, self._slopes = arrays["weights"], arrays["slopes"]
        self._intercept = arrays["intercept"].item()

    def predict(self, features: Array) -> Array:
        standard = self._space.standardize(features)
        predictions: Array = standard @ self._slopes + self._intercept
        for rows in row_blocks(len(features), 256):
            points = self._space.points(standard[rows])
            size = min(_IN_CACHE // len(points), _LONGEST_SUM)
            for landmarks, values in self._kernel.blocks(points, size):
                predictions[rows] += self._weights[landmarks] @ values
        return predictions


def standard_scores(features: Array, mean: Array, deviation: Array) -> Array:
    standard: Array = np.clip((features - mean) / deviation, -_LIMIT, _LIMIT)
    return standard


def landmarks_of(arrays: Mapping[str, Array]) -> Array:
    """They are stored as bytes, with a step for each coordinate."""
    points: Array = arrays["landmarks"] * arrays["steps"]
    return points


def row_blocks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))
