"""The learner that decides which close pairs are matches, in a system with no judge."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from indexer.arrays import Array
from scorer.learners.caution_predictor import terms
from scorer.learners.verdict_predictor import MATCH

_LEAST_OF_EACH = 30
"""Matches and others among the pairs that were read. With fewer, the score so far stands."""


class CautionLearner(BaseEstimator):  # type: ignore[misc]
    """A logistic regression of whether a pair is a match, among those that passed the screen.

    Its first columns are `caution_predictor.FIRST_COLUMNS`.

    Parameters
    ----------
    caution : how many missed matches are as bad as one wrong match.
    """

    def __init__(self, *, caution: float = 1.3) -> None:
        self.caution = caution

    def fit(self, X: Any, y: Any, data_sets: Array | None = None) -> Self:
        features = np.asarray(X, dtype=np.float64)
        passed = features[:, 1] > 0
        design, is_match = terms(features[passed]), np.asarray(y)[passed] >= MATCH
        self.arrays_: dict[str, Array] = {}
        if min(is_match.sum(), (~is_match).sum()) < _LEAST_OF_EACH:
            return self
        mean, deviation = design.mean(axis=0), np.maximum(design.std(axis=0), 0.1)
        weights = np.where(is_match, 1, self.caution)
        match = LogisticRegression(C=0.03, max_iter=1000)
        match.fit((design - mean) / deviation, is_match, weights)
        slopes = match.coef_[0] / deviation
        self.arrays_ = {"slopes": slopes, "intercept": match.intercept_ - mean @ slopes}
        return self

    def export(self) -> dict[str, Array]:
        return self.arrays_
