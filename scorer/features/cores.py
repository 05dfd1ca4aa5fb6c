"""How much of the texts was set aside because both have it word for word."""

import numpy as np

from scorer.analysis import Pairs
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    return {"shared_tokens": np.array([cores.shared for cores in pairs.cores])}
