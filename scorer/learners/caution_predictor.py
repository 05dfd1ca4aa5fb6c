"""The prediction half of `CautionLearner`, in NumPy alone."""

from collections.abc import Mapping

import numpy as np

from indexer.arrays import Array

FIRST_COLUMNS = ("earlier_score", "screen.passed", "quick_lexical.is_question_min")

_CEILING = [-4, 0, 1.5], [3.7, 4, 5]
"""From the log-odds of a match to the most that a pair may score. The stage raises no score."""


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
        return np.where(passed, np.minimum(earlier, np.interp(odds, *_CEILING)), earlier)
