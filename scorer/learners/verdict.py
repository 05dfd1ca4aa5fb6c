"""The learner that decides which close pairs are matches."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge

from indexer.arrays import Array
from scorer.learners.verdict_predictor import MATCH, terms

_LEAST_OF_EACH = 30
"""Matches and others among the pairs that were read. With fewer, the score so far stands."""
_FEW_GRADES = 4


class VerdictLearner(BaseEstimator):  # type: ignore[misc]
    """A logistic regression of whether a pair is a match, among the pairs that were read closely.

    A regression of the grade shrinks every grade towards the middle, so that few rewordings reach
    4. With a judge, a second linear model also corrects the grade. `verdict_predictor` names the
    columns.

    Parameters
    ----------
    caution : how many missed matches are as bad as one wrong match.
    question_caution : the same for two questions.
    has_judge : whether the columns are those of a system with a judge.
    """

    def __init__(
        self, *, caution: float = 1.3, question_caution: float = 2.2, has_judge: bool = True
    ) -> None:
        self.has_judge = has_judge
        self.caution = caution
        self.question_caution = question_caution

    def fit(self, X: Any, y: Any, data_sets: Array | None = None) -> Self:
        features = np.asarray(X, dtype=np.float64)
        asked = features[:, 1] > 0
        design, labels = terms(features[asked], has_judge=self.has_judge), np.asarray(y)[asked]
        is_match = labels >= MATCH
        self.arrays_: dict[str, Array] = {}
        if min(is_match.sum(), (~is_match).sum()) < _LEAST_OF_EACH:
            return self
        mean, deviation = design.mean(axis=0), np.maximum(design.std(axis=0), 0.1)
        standard = (design - mean) / deviation
        caution = np.where(features[asked, 2] > 0, self.question_caution, self.caution)
        # With no judge it reads many more columns, so it is regularised more.
        match = LogisticRegression(C=0.1 if self.has_judge else 0.03, max_iter=1000)
        match.fit(standard, is_match, np.where(is_match, 1, caution))
        if not self.has_judge:
            slopes = match.coef_[0] / deviation
            self.arrays_ = {"slopes": slopes, "intercept": match.intercept_ - mean @ slopes}
            return self
        # Each data set has an offset, dropped in prediction, as in `KernelRegressor`.
        sets = np.zeros(len(labels), int) if data_sets is None else data_sets[asked]
        offsets = sets[:, None] == np.unique(sets)
        # Yes and no would pull the grades towards two values, so they count only if alone.
        is_graded = offsets @ [len(set(labels[rows])) > _FEW_GRADES for rows in offsets.T]
        grade = Ridge(30).fit(
            np.hstack([standard, offsets]),
            labels - features[asked, 0],
            is_graded if is_graded.sum() >= _LEAST_OF_EACH else None,
        )
        slopes = np.column_stack([grade.coef_[: len(mean)], match.coef_[0]]) / deviation[:, None]
        intercepts = np.array([grade.intercept_, match.intercept_[0]]) - mean @ slopes
        self.arrays_ = {"slopes": slopes, "intercepts": intercepts}
        return self

    def export(self) -> dict[str, Array]:
        return self.arrays_
