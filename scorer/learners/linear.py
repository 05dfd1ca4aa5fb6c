"""Straight lines: one that is given, and least squares with Weka's term dropping."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.learners.base import ExportedRegressor
from scorer.learners.predictors import LinearPredictor

_RIDGE = 1e-8
_COLLINEAR = 1.5
"""A standardised coefficient above this can only be cancelling another."""


class FixedRegressor(ExportedRegressor):
    """A weighted sum of named features. It learns nothing."""

    _predictor = LinearPredictor

    def __init__(self, *, weights: dict[str, float] | None = None) -> None:
        self.weights = weights

    def line_for(self, names: Sequence[str]) -> dict[str, Array]:
        weights = self.weights or {}
        if not weights or weights.keys() - names:
            raise InputError(
                f"The 'fixed' learner needs weights for some of the system's features, such as "
                f'weights = {{ "{names[0]}" = 5 }}. samesense features lists them.'
            )
        return {"line": np.array([*(weights.get(name, 0) for name in names), 0], dtype=np.float64)}

    def _fit(self, features: Array, labels: Array, data_sets: Array) -> dict[str, Array]:
        return self.line_for(list(self.feature_names_in_))


class StepwiseRegressor(ExportedRegressor):
    """Least squares, without the terms that do not pay for themselves."""

    _predictor = LinearPredictor

    def _fit(self, features: Array, labels: Array, data_sets: Array) -> dict[str, Array]:
        if len(labels) <= features.shape[1] + 1:  # the fit would be exact, with no error to weigh
            features = _only_most_correlated(features, labels, max(len(labels) // 2, 1))
        return {"line": stepwise_line(features, labels)}


def _only_most_correlated(features: Array, labels: Array, count: int) -> Array:
    """The other columns become zeros."""
    covariances = np.abs((labels - labels.mean()) @ (features - features.mean(axis=0)))
    strengths = covariances / np.maximum(features.std(axis=0), np.finfo(float).eps)
    strongest = np.argsort(-strengths, kind="stable")[:count]
    return np.where(np.isin(np.arange(features.shape[1]), strongest), features, 0)


def stepwise_line(features: Array, labels: Array) -> Array:
    """The slopes, then the intercept. The weakest term goes while Akaike's criterion falls."""
    line = np.append(np.zeros(features.shape[1]), labels.mean())
    means, deviations = features.mean(axis=0), features.std(axis=0)
    varied = np.flatnonzero((np.ptp(features, axis=0) > 0) & (deviations > 0))
    if not len(varied) or not np.ptp(labels):
        return line
    standard = (features[:, varied] - means[varied]) / deviations[varied]
    gram = standard.T @ standard + _RIDGE * np.eye(len(varied))
    moments = standard.T @ (labels - labels.mean()) / labels.std()

    def solve(terms: Array) -> tuple[Array, float]:
        slopes = np.linalg.solve(gram[np.ix_(terms, terms)], moments[terms])
        return slopes, max(len(labels) - slopes @ moments[terms], 1e-12)

    terms = np.arange(len(varied))
    slopes, full_error = solve(terms)
    while np.abs(slopes).max(initial=0) > _COLLINEAR:
        terms = np.delete(terms, np.abs(slopes).argmax())
        slopes, full_error = solve(terms)
    freedom = len(labels) - len(terms) - 1
    criterion = float(freedom + 2 * len(terms))
    while len(terms):
        fewer = np.delete(terms, np.abs(slopes).argmin())
        new_slopes, error = solve(fewer)
        if (new_criterion := error / full_error * freedom + 2 * len(fewer)) >= criterion:
            break
        terms, slopes, criterion = fewer, new_slopes, new_criterion
    line[varied[terms]] = slopes * labels.std() / deviations[varied[terms]]
    line[-1] -= line[:-1] @ means
    return line
