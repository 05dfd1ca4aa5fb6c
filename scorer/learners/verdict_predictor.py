"""The prediction half of `VerdictLearner`, in NumPy alone."""

from collections.abc import Mapping

import numpy as np

from indexer.arrays import Array

MATCH = 4.0

TUNED_COLUMNS = (
    *("earlier_score", "judgement.asked", "lexical.is_question_min"),
    *("judge.grade", "judge.match_odds"),
)
"""What the learner reads with the tuned judge. With more, it did worse on left-out data sets."""
JUDGED_COLUMNS = (
    *("earlier_score", "judgement.asked", "lexical.is_question_min"),
    *("judgement.equivalence", "judgement.contradiction"),
    *("lexical.word_1grams", "lexical.log_length_max", "edits.moved"),
    *("judgement.equivalence_odds", "judgement.contradiction_odds"),
    *("judgement.entailment", "judgement.entailment_odds"),
    *("edits.own_min", "edits.own_max", "edits.near", "edits.synonyms"),
    *("conflicts.weight", "embedding.cosine", "lexical.length_ratio"),
)
"""What the learner reads in a system with another judge, in this order."""
SCREENED_COLUMNS = ("earlier_score", "screen.passed", "quick_lexical.is_question_min")
"""What it reads first in a system with none. All that system's measures follow."""

# From the log-odds of a match to the least and the most that a pair may score. Both lines pass
# through 4 at even odds, so the score is continuous, and is 4 or more just when a match is likely.
_FLOOR = [-1.5, 0, 4], [0, MATCH, 4.5]
_CEILING = [-4, 0, 1.5], [3.7, MATCH, 5]


def terms(features: Array, *, has_judge: bool) -> Array:
    """The columns, each with a second weight for two questions, whose labels are less strict.

    Products let an untuned judge count for less where the texts share their words. The tuned one
    has learnt such things for itself.
    """
    if features.shape[1] == len(TUNED_COLUMNS):
        return features
    own = features
    if has_judge:
        earlier, _, _, same, contrary, overlap, length, moved = features.T[:8]
        products = [same * other for other in (earlier, overlap, length, moved)]
        own = np.column_stack([features, *products, contrary * earlier, contrary * overlap])
    return np.hstack([own, own * features[:, 2:3]])


class VerdictPredictor:
    """With a judge, `slopes` has two columns: the change of grade, and the odds of a match.
    With none it gives only the odds, and raises no score."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    def predict(self, features: Array) -> Array:
        earlier, was_read = features[:, 0].astype(np.float64), features[:, 1] > 0
        if (slopes := self._arrays.get("slopes")) is None:
            return earlier
        products = terms(features, has_judge=slopes.ndim == 2) @ slopes
        if slopes.ndim == 2:
            change, odds = (products + self._arrays["intercepts"]).T
            graded = np.maximum(earlier + change, np.interp(odds, *_FLOOR))
        else:
            odds, graded = products + self._arrays["intercept"], earlier
        return np.where(was_read, np.minimum(graded, np.interp(odds, *_CEILING)), earlier)
