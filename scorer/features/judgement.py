"""Whether the judge finds that the texts follow from each other, or contradict each other."""

import numpy as np

from scorer.analysis import Pairs
from scorer.differences.contradictions import conflicts_of
from scorer.differences.judging import judgements_of, start_judging
from scorer.features import Features


def start(pairs: Pairs) -> None:
    pairs.shared(start_judging)


def compute(pairs: Pairs) -> Features:
    judgements = pairs.shared(judgements_of)
    features = {"asked": judgements.asked}
    for label in ("equivalence", "entailment", "contradiction"):
        log_odds = np.nan_to_num(getattr(judgements, label))
        features |= {f"{label}_odds": log_odds, label: judgements.asked / (1 + np.exp(-log_odds))}
    return features | {"conflict": np.array(list(map(bool, pairs.shared(conflicts_of))))}
