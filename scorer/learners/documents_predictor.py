"""The prediction half of `DocumentLearner`, in NumPy alone."""

from collections.abc import Mapping

import numpy as np

from indexer.arrays import Array

LONGER = "lexical.log_length_max"
FIRST_COLUMNS = ("earlier_score", LONGER, "lexical.log_length_min")
VIEWS = (
    "embedding.cosine",
    *("alignment.layer6_salience_match_min", "alignment.layer6_salience_match_max"),
    *("alignment.layer1_idf_match_min", "alignment.layer1_idf_match_max"),
    *("esa.cosine", "distributional.lsa_cosine", "distributional.lsa_match_min"),
    "lexical.term_1grams",
)
"""The columns that follow the first ones. Each is a fair measure of two documents by itself."""

_SENTENCE, _PARAGRAPH = np.log([35, 50])
"""Words."""
_CLOSE, _MATCH, _BEST = 3.3, 4.0, 3.9
_NEARLY_A_MATCH, _MOST_FROM_COSINE = 3.9, 0.85
_LIMIT = 3.0
"""Standard deviations. It keeps a line that was fitted to paragraphs sane on whole articles."""


def standard_scores(features: Array, arrays: Mapping[str, Array]) -> Array:
    standard: Array = (features[:, len(FIRST_COLUMNS) :] - arrays["mean"]) / arrays["deviation"]
    return standard


class DocumentPredictor:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    def predict(self, features: Array) -> Array:
        earlier, longer, shorter = features.T[: len(FIRST_COLUMNS)].astype(np.float64)
        arrays, standard = self._arrays, standard_scores(features, self._arrays)
        unequal = np.clip(standard, -_LIMIT, _LIMIT) @ arrays["slopes"] + arrays["intercept"]
        both_long = np.polyval(arrays["line"], standard[:, : len(VIEWS)].mean(axis=1))
        grade = unequal + (both_long - unequal) * _is_long(shorter)
        # Sharing a topic is not meaning the same, so this stage makes no match and undoes none.
        weight = _is_long(longer) * np.interp(earlier, [_CLOSE, _MATCH], [1, 0])
        scores: Array = earlier + weight * (np.clip(grade, 0, _BEST) - earlier)
        if "longest" in arrays:
            # Counts of shared words rise with length, so only the cosine keeps its meaning.
            weight = np.clip((longer - arrays["longest"]) / np.log(2), 0, 1) * _MOST_FROM_COSINE
            weight *= np.interp(earlier, [_NEARLY_A_MATCH, _MATCH], [1, 0])
            cosine = features[:, len(FIRST_COLUMNS) + VIEWS.index("embedding.cosine")]
            scores += weight * (_BEST * cosine.clip(0) - scores)
        return scores


def _is_long(log_lengths: Array) -> Array:
    shares: Array = np.interp(log_lengths, [_SENTENCE, _PARAGRAPH], [0, 1])
    return shares
