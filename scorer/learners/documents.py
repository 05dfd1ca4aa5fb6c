"""The learner that grades long texts, on which a model of sentences loses to plain cosine."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge

from indexer.arrays import Array
from scorer.learners.documents_predictor import FIRST_COLUMNS, LONGER, VIEWS, standard_scores


class DocumentLearner(BaseEstimator):  # type: ignore[misc]
    """Two straight lines, both fitted to grades of a paragraph against a sentence.

    The line for a short text against a long one weighs every column. There are no grades of two
    long texts to learn from, so their line weighs the `VIEWS` equally, and learns only a scale.
    Beyond the lengths that it has seen, the predictor falls back towards the cosine.
    """

    def __init__(self, *, shrinkage: float = 100.0) -> None:
        self.shrinkage = shrinkage

    def fit(self, X: Any, y: Any, data_sets: Array | None = None) -> Self:
        features = np.asarray(X, dtype=np.float64)
        measures = features[:, len(FIRST_COLUMNS) :]
        deviation = measures.std(axis=0)
        scales = {
            "mean": measures.mean(axis=0),
            "deviation": np.where(deviation > 1e-6, deviation, np.inf),
        }
        standard = standard_scores(features, scales)
        unequal = Ridge(self.shrinkage).fit(standard, y)
        self.arrays_: dict[str, Array] = scales | {
            "slopes": unequal.coef_,
            "intercept": np.array([unequal.intercept_]),
            "longest": np.quantile(features[:, FIRST_COLUMNS.index(LONGER)], [0.99]),
            "line": np.polyfit(standard[:, : len(VIEWS)].mean(axis=1), y, 1),
        }
        return self

    def export(self) -> dict[str, Array]:
        return self.arrays_
