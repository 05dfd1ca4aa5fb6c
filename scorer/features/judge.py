"""What only the tuned judge gives: a grade, and the odds of a match."""

import numpy as np

from scorer.analysis import Pairs
from scorer.differences.judging import judgements_of
from scorer.features import Features, judgement

start = judgement.start


def compute(pairs: Pairs) -> Features:
    judgements = pairs.shared(judgements_of)
    match_odds = np.nan_to_num(judgements.match)
    return {
        "grade": np.nan_to_num(judgements.grade),
        "match_odds": match_odds,
        "match": judgements.asked / (1 + np.exp(-match_odds)),
    }
