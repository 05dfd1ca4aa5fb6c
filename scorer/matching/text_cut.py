"""Moving the threshold of texts towards a person's decisions."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

SOFTNESS = 0.35
"""A pair this far above the threshold is taken to be the same about three times in four."""
FARTHEST = 0.75
_STEP, _SPREAD = 0.1, 0.12
"""The threshold moves in steps, and one decision is not enough for one."""
_SLIPS = 0.05
"""So many decisions have nothing to do with the score, and must not drag the threshold."""


def taught_threshold(usual: float, scores: Sequence[float], is_same: Sequence[bool]) -> float:
    """The likeliest threshold, given these decisions on pairs with these scores."""
    steps = int(FARTHEST / _STEP)
    moves = np.arange(-steps, steps + 1) * _STEP
    odds = (np.array(scores) - usual - moves[:, None]) / SOFTNESS
    same = _SLIPS + (1 - 2 * _SLIPS) * expit(odds)
    fit = np.log(np.where(is_same, same, 1 - same)).sum(axis=1) - (moves / _SPREAD) ** 2 / 2
    return round(float(usual + moves[fit.argmax()]), 4)
