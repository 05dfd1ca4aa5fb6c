"""The prediction half of `CautionLearner`, in NumPy alone."""

from collections.abc import Mapping

import numpy as np

from indexer.arrays import Array
from scorer.learners.verdict_predictor import held_to_odds

FIRST_COLUMNS = ("earlier_score", "screen.passed", "quick_lexical.is_question_min")


def terms(features: Array) -> Array:
    """Two questions that differ in a word may still ask one thing, so they get a second weight."""
    return np.hstack([features, features * features[:, 2:3]])


class CautionPredictor:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    def predict(self, features: Array) -> Array:
        earlier, passed = features[:, 0].astype(np.float64), features[:, 1] > 0
        if "slopes" not in self._arrays:
            return earlier
        odds = terms(features) @ self._arrays["slopes"] + self._arrays["intercept"]
        return np.where(passed, held_to_odds(earlier, odds), earlier)
