"""The prediction half of `VerdictLearner`, in NumPy alone."""

from collections.abc import Mapping

import numpy as np

from indexer.arrays import Array

MATCH = 4.0

COLUMNS = (
    *("earlier_score", "judgement.asked", "lexical.is_question_min"),
    *("judgement.equivalence", "judgement.contradiction"),
    *("lexical.word_1grams", "lexical.log_length_max", "edits.moved"),
    *("judgement.equivalence_odds", "judgement.contradiction_odds"),
    *("judgement.entailment", "judgement.entailment_odds"),
    *("edits.own_min", "edits.own_max", "edits.near", "edits.synonyms"),
    *("conflicts.weight", "embedding.cosine", "lexical.length_ratio"),
)
"""What the learner reads, in this order."""

# From the log-odds of a match to the least and the most that a pair may score. Both lines pass
# through 4 at even odds, so the score is continuous, and is 4 or more just when a match is likely.
_FLOOR = [-1.5, 0, 4], [0, MATCH, 4.5]
_CEILING = [-4, 0, 1.5], [3.7, MATCH, 5]


def terms(features: Array) -> Array:
    """The columns, and products that let the judge count for more on some pairs than on others.

    It is less to be trusted where the texts share their words. And it learnt from statements, so
    everything gets a second weight for two questions.
    """
    earlier, _, are_questions, same, contrary, overlap, length, moved = features.T[:8]
    products = [same * other for other in (earlier, overlap, length, moved)]
    own = np.column_stack([features, *products, contrary * earlier, contrary * overlap])
    return np.hstack([own, own * are_questions[:, None]])


class VerdictPredictor:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    def predict(self, features: Array) -> Array:
        earlier, asked = features[:, 0].astype(np.float64), features[:, 1] > 0
        if "slopes" not in self._arrays:
            return earlier
        change, odds = (terms(features) @ self._arrays["slopes"] + self._arrays["intercepts"]).T
        graded = np.clip(earlier + change, np.interp(odds, *_FLOOR), np.interp(odds, *_CEILING))
        return np.where(asked, graded, earlier)
