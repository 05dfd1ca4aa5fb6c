"""Moving the weights and the cut towards a person's decisions."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from indexer.arrays import Array

_SOFTNESS = 0.08
"""A pair this far above the cut is taken to be the same about three times in four."""
_WEIGHT_SPREAD, _CUT_SPREAD = 0.5, 0.06
"""How far the logarithm of a weight, and the cut, are expected to move. A few decisions move them
little."""


def taught(
    scores_with: Callable[[Array], Array], is_same: Array, weights: Array, cut: float
) -> tuple[Array, float]:
    """The weights and the cut that best explain the decisions, by logistic regression."""
    signs = np.where(is_same, 1, -1)

    def moved(steps: Array) -> tuple[Array, float]:
        return weights * np.exp(_WEIGHT_SPREAD * steps[1:]), float(cut + _CUT_SPREAD * steps[0])

    def surprise(steps: Array) -> float:
        new_weights, new_cut = moved(steps)
        margins = signs * (scores_with(new_weights) - new_cut) / _SOFTNESS
        # Some decisions no weights can explain, and those must not drag the rest.
        chances = 0.05 + 0.9 / (1 + np.exp(-margins))
        return float(steps @ steps / 2 - np.log(chances).sum())

    start = np.zeros(len(weights) + 1)
    return moved(minimize(surprise, start, method="L-BFGS-B", options={"eps": 0.01}).x)
