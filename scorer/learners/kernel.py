"""The default learner: a Gaussian process, built to hold up on domains that it has not seen."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatch
from math import ceil
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve, solve_triangular
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.utils.validation import check_is_fitted, validate_data

from indexer.arrays import Array, largest
from scorer.learners.kernel_predictor import (
    Kernel,
    KernelPredictor,
    Space,
    landmarks_of,
    row_blocks,
    standard_scores,
)

# Prior deviations of the trend's coefficients.
_UNSHRUNK = 30.0
_DATA_SET_OFFSET = 0.3

_JITTER = 1e-3
_AT_RANDOM = 0.25
"""The share of the landmarks that are taken at random from a large table."""
_ROWS_AT_ONCE = 2048


class KernelRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A linear trend plus a Gaussian process.

    The columns named `context*` say what a pair is about; the others measure how alike its texts
    are. Context enters the kernel only as a factor, so it adjusts the score near training pairs
    and fades away elsewhere. Each data set gets its own offset, dropped in prediction, so that
    generous labels in one set are not learnt as a property of its texts.

    Parameters
    ----------
    anchor : the column that is a fair prediction by itself. Its slope is not shrunk.
    anchor_share : the share of the prediction left to a straight line through the anchor.
    context : the prefix of the context columns' names.
    ignored : patterns, as for file names, of columns that are not to be learnt from.
    noise : the variance of the labels' error, relative to the kernel's.
    gamma, context_gamma, context_weight : the kernel's settings; see `Kernel`.
    measure_axes, context_axes : how many principal components of each the kernel sees.
    exact_rows : up to this many rows, the process is exact and every row is a landmark.
    landmarks : how many to choose from a larger table. Time is then linear in the rows.
    """

    def __init__(
        self,
        *,
        anchor: str | None = None,
        anchor_share: float = 0.0,
        context: str | tuple[str, ...] | None = None,
        ignored: Sequence[str] = (),
        noise: float = 0.27,
        gamma: float = 0.4,
        context_gamma: float = 1.0,
        context_weight: float = 0.4,
        measure_axes: int = 64,
        context_axes: int = 96,
        exact_rows: int = 22_000,
        landmarks: int = 6000,
        random_state: int = 0,
    ) -> None:
        self.anchor = anchor
        self.anchor_share = anchor_share
        self.context = context
        self.ignored = ignored
        self.noise = noise
        self.gamma = gamma
        self.context_gamma = context_gamma
        self.context_weight = context_weight
        self.measure_axes = measure_axes
        self.context_axes = context_axes
        self.exact_rows = exact_rows
        self.landmarks = landmarks
        self.random_state = random_state

    def fit(self, X: Any, y: Any, data_sets: Array | None = None) -> Self:
        features, labels = validate_data(self, X, y, dtype=np.float32, y_numeric=True)
        names = getattr(self, "feature_names_in_", [""] * features.shape[1])
        is_context = np.array([bool(self.context) and n.startswith(self.context) for n in names])
        is_anchor = np.array([name == self.anchor for name in names])
        is_measure = ~is_context
        if self.ignored:
            features = features * [not any(fnmatch(n, p) for p in self.ignored) for n in names]
            features = features.astype(np.float32)
        sets = np.zeros(len(labels), int) if data_sets is None else np.unique_inverse(data_sets)[1]
        noise = self.noise / _balance(sets)

        arrays = self._kernel_arrays(features, is_context)
        space = Space(arrays)
        standard = space.standardize(features)
        points = space.points(standard)
        priors = np.where(is_anchor, _UNSHRUNK, is_measure.sum() ** -0.5)[is_measure]
        offsets = np.eye(sets.max() + 1)[sets] * _DATA_SET_OFFSET
        trend = np.column_stack(
            [np.full(len(sets), _UNSHRUNK), standard[:, is_measure] * priors, offsets]
        )
        if len(labels) <= max(self.exact_rows, self.landmarks):
            arrays |= _as_landmarks(points)
            weights, coefficients = _exact_posterior(arrays, trend, labels, noise)
        else:
            arrays |= _as_landmarks(points[self._choose(arrays, points, trend, labels, noise)])
            weights, coefficients = _sparse_posterior(arrays, points, trend, labels, noise)

        share = self.anchor_share if is_anchor.any() else 0
        weights, coefficients = weights * (1 - share), coefficients * (1 - share)
        intercept, slopes = coefficients[:1] * _UNSHRUNK, np.zeros(len(names))
        slopes[is_measure] = coefficients[1 : 1 + len(priors)] * priors
        if share:
            line = Ridge().fit(standard[:, is_anchor], labels, sample_weight=1 / noise)
            slopes[is_anchor] += share * line.coef_
            intercept += share * line.intercept_
        self.arrays_: dict[str, Array] = arrays | {
            "weights": weights.astype(np.float32),
            "slopes": slopes,
            "intercept": intercept,
        }
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        return KernelPredictor(self.arrays_).predict(features)

    def export(self) -> dict[str, Array]:
        check_is_fitted(self)
        return self.arrays_

    def _kernel_arrays(self, features: Array, is_context: Array) -> dict[str, Array]:
        deviation = features.std(axis=0, dtype=np.float64)
        if is_context.any():  # one vector: its dimensions share a scale
            deviation[is_context] = np.sqrt(np.mean(deviation[is_context] ** 2))
        # A column that never varied says nothing about rows in which it does.
        deviation[deviation <= 1e-6] = np.inf
        mean = features.mean(axis=0, dtype=np.float64)
        standard = standard_scores(features, mean, deviation)
        return {
            "mean": mean,
            "deviation": deviation,
            "is_context": is_context,
            "measure_axes": _principal_axes(standard[:, ~is_context], self.measure_axes),
            "context_axes": _principal_axes(standard[:, is_context], self.context_axes),
            "gamma": np.array([self.gamma]),
            "context_gamma": np.array([self.context_gamma]),
            "context_weight": np.array([self.context_weight]),
        }

    def _choose(
        self, arrays: dict[str, Array], points: Array, trend: Array, labels: Array, noise: Array
    ) -> Array:
        """Rows to be landmarks: some at random, and then those that a fit to these gets most wrong.

        The exact process weighs each row by its error, so it leans most on those too.
        """
        random = np.random.default_rng(self.random_state)
        some = random.choice(len(labels), ceil(self.landmarks * _AT_RANDOM), replace=False)
        arrays = arrays | _as_landmarks(points[some])
        weights, coefficients = _sparse_posterior(arrays, points, trend, labels, noise)
        kernel, blocks = Kernel(arrays), row_blocks(len(labels), _ROWS_AT_ONCE)
        fitted = np.concatenate([weights @ kernel(points[rows]) for rows in blocks])
        errors = np.abs(labels - fitted - trend @ coefficients)
        errors[some] = np.inf
        return largest(errors, self.landmarks)


def _as_landmarks(points: Array) -> dict[str, Array]:
    steps = np.maximum(np.abs(points).max(axis=0), 1e-9) / 127
    return {"steps": steps, "landmarks": np.round(points / steps).astype(np.int8)}


def _balance(sets: Array) -> Array:
    """Row weights under which no data set counts for more than twice the median one."""
    sizes = np.bincount(sets)
    weights: Array = np.minimum(2 * np.median(sizes) / sizes, 1)[sets]
    return weights


def _principal_axes(centred: Array, count: int) -> Array:
    """(column, axis), the axis of most variance first."""
    return np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :count].astype(np.float32)


def _root(arrays: Mapping[str, Array], diagonal: Array | float) -> Array:
    """The lower Cholesky factor of the kernel among the landmarks, plus a diagonal."""
    landmarks = landmarks_of(arrays)
    among = np.empty((len(landmarks),) * 2, dtype=np.float32)
    for rows, values in Kernel(arrays).blocks(landmarks, 1024):
        among[rows] = values
    among[np.diag_indices_from(among)] += diagonal
    root: Array = cholesky(among.T, lower=True, overwrite_a=True, check_finite=False)
    return root


def _exact_posterior(
    arrays: Mapping[str, Array], trend: Array, labels: Array, noise: Array
) -> tuple[Array, Array]:
    """The landmarks' weights and the trend's coefficients."""
    targets = np.column_stack([trend, labels]).astype(np.float32)
    solved = cho_solve((_root(arrays, noise), True), targets, check_finite=False).astype(np.float64)
    moments = trend.T @ solved
    coefficients = solve(moments[:, :-1] + np.eye(len(moments)), moments[:, -1])
    return solved[:, -1] - solved[:, :-1] @ coefficients, coefficients


def _sparse_posterior(
    arrays: Mapping[str, Array], points: Array, trend: Array, labels: Array, noise: Array
) -> tuple[Array, Array]:
    """The same, with the process projected on the landmarks (DTC), a block of rows at a time."""
    kernel, root = Kernel(arrays), _root(arrays, _JITTER)
    size = len(root) + trend.shape[1]
    precision, moments = np.eye(size), np.zeros(size)
    for rows in row_blocks(len(labels), _ROWS_AT_ONCE):
        basis = solve_triangular(root, kernel(points[rows]), lower=True, check_finite=False).T
        trust = noise[rows] ** -0.5
        design = np.hstack([basis, trend[rows]]) * trust[:, None]
        precision += design.T @ design
        moments += design.T @ (labels[rows] * trust)
    solution = solve(precision, moments, assume_a="pos", overwrite_a=True, check_finite=False)
    weights = solve_triangular(root, solution[: len(root)], lower=True, trans="T")
    return weights, solution[len(root) :]
