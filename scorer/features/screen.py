"""Whether the pair is close enough for the rules to read it."""

from scorer.analysis import Pairs
from scorer.differences.screening import worth_reading
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    return {"passed": pairs.shared(worth_reading)}
