"""Moving the weights and the cut towards a person's decisions."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from indexer.arrays import Array
from scorer.records.cut import Mixture, share_against

_WEIGHT_SPREAD, _CUT_SPREAD = 0.3, 0.05
"""How far the logarithm of a weight, and the cut, are expected to move. A few decisions move them
little."""
_TAILS = 10
"""The degrees of freedom of the prior, a Student's t. Its heavy tails let decisions that all point
one way move the weights far."""


def taught(
    scores_with: Callable[[Array], Array],
    is_same: Array,
    rivals: Array,
    weights: Array,
    mixture: Mixture,
) -> tuple[Array, float]:
    """The weights and the cut that best explain the decisions, by logistic regression.

    `rivals` has the score of each pair's best rival, with which it divides its chance. A refused
    pair that had a close rival then says little about the cut.
    """
    cut, shares = mixture.cut, share_against(scores_with(weights), rivals)

    def moved(steps: Array) -> tuple[Array, float]:
        return weights * np.exp(_WEIGHT_SPREAD * steps[1:]), float(cut + _CUT_SPREAD * steps[0])

    def loss(steps: Array) -> float:
        new_weights, new_cut = moved(steps)
        odds = (scores_with(new_weights) - new_cut) / mixture.softness
        # Some decisions no weights can explain, and those must not drag the rest.
        same = 0.05 + 0.9 * shares * expit(odds)
        chances = np.where(is_same, same, 1 - same)
        return float(_TAILS / 2 * np.log1p(steps**2 / _TAILS).sum() - np.log(chances).sum())

    starts = [np.array([step, *np.zeros(len(weights))]) for step in (0, -4, 4)]
    fits = (minimize(loss, start, method="L-BFGS-B", options={"eps": 0.01}) for start in starts)
    return moved(min(fits, key=lambda fit: fit.fun).x)
