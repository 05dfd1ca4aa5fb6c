"""The learner that weighs the judge's answer against the score so far."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge

from indexer.arrays import Array
from scorer.learners.verdict_predictor import MATCH, terms

_LEAST_OF_EACH = 30
"""Matches and others among the judged pairs. With fewer, the score so far stands."""


class VerdictLearner(BaseEstimator):  # type: ignore[misc]
    """Two linear models: of the grade, and of whether the pair is a match.

    A regression alone shrinks every grade towards the middle, so that few rewordings reach 4.
    It reads `verdict_predictor.COLUMNS`, and learns only from the pairs that the judge read.

    Parameters
    ----------
    caution : how many missed matches are as bad as one wrong match.
    question_caution : the same for two questions, whose labels are less strict.
    """

    def __init__(self, *, caution: float = 1.3, question_caution: float = 2.2) -> None:
        self.caution = caution
        self.question_caution = question_caution

    def fit(self, X: Any, y: Any, data_sets: Array | None = None) -> Self:
        features = np.asarray(X, dtype=np.float64)
        asked = features[:, 1] > 0
        design, labels = terms(features[asked]), np.asarray(y)[asked]
        is_match = labels >= MATCH
        self.arrays_: dict[str, Array] = {}
        if min(is_match.sum(), (~is_match).sum()) < _LEAST_OF_EACH:
            return self
        mean, deviation = design.mean(axis=0), np.maximum(design.std(axis=0), 0.1)
        standard = (design - mean) / deviation
        # Each data set has an offset, dropped in prediction, as in `KernelRegressor`.
        sets = np.zeros(len(labels), int) if data_sets is None else data_sets[asked]
        offsets = sets[:, None] == np.unique(sets)
        grade = Ridge(30).fit(np.hstack([standard, offsets]), labels - features[asked, 0])
        caution = np.where(features[asked, 2] > 0, self.question_caution, self.caution)
        weights = np.where(is_match, 1, caution)
        match = LogisticRegression(C=0.1, max_iter=1000).fit(standard, is_match, weights)
        slopes = np.column_stack([grade.coef_[: len(mean)], match.coef_[0]]) / deviation[:, None]
        intercepts = np.array([grade.intercept_, match.intercept_[0]]) - mean @ slopes
        self.arrays_ = {"slopes": slopes, "intercepts": intercepts}
        return self

    def export(self) -> dict[str, Array]:
        return self.arrays_
