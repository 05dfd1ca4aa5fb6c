"""Whether the two texts give the same numbers."""

from bisect import bisect

import numpy as np

from scorer.analysis import Pairs
from scorer.features import Features
from scorer.text.numbers import read_numbers

_MANY = 8  # beyond a sentence's worth, more numbers say nothing new


def compute(pairs: Pairs) -> Features:
    numbers = [set(read_numbers(words)) for words in pairs.analysis.words]
    own = [len(mine - theirs) for mine, theirs in pairs.each_way(numbers)]
    gaps = [_widest_gap(a, sorted(b)) if a and b else 0.0 for a, b in pairs.each_way(numbers)]
    return {
        "count": np.log1p(np.minimum(list(map(len, numbers)), _MANY))[pairs.sides],
        "unshared": np.log1p(np.minimum(own, _MANY)).reshape(-1, 2),
        "gap": np.reshape(gaps, (-1, 2)),
    }


def _widest_gap(mine: set[float], theirs: list[float]) -> float:
    """How far, from 0 to 1, the worst of my numbers is from the nearest of theirs."""

    def gap(number: float) -> float:
        at = bisect(theirs, number)
        nearest = theirs[max(at - 1, 0) : at + 1]
        return min(abs(number - other) / max(number, other, 1e-9) for other in nearest)

    return max(map(gap, mine))
