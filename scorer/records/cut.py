"""Choosing, with no labels, the score from which two rows are one thing.

Each row's best partner is either true or merely the nearest non-match. The runner-up is nearly
always a non-match, so the runners-up show how non-matches score in this table. The best scores are
fitted as a mixture of those and of true partners, whose share may be anything from none to all.
The cut is where the two are equally likely.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy.special import betainc, expit

from indexer.arrays import Array

_BINS = 100
_EDGES = np.linspace(0, 1, _BINS + 1)
_MIDDLES = (_EDGES[1:] + _EDGES[:-1]) / 2

SURE = 0.9
"""A match with less chance than this is doubtful."""
TIE = 0.02
"""Scores that are nearer than this are as good as equal."""

_LEAD = 0.06
"""The nearest non-match usually beats the runner-up by this share of the distance to 1."""
_TWINS, _TWIN_LEAD = 0.15, 0.25
"""This share of non-matches, such as two papers by the same authors, lead by `_TWIN_LEAD`."""
_PRIOR_NON_MATCHES = 3
"""Pseudo-counts, spread evenly under `_CAUTIOUS`, so that a table of few rows gets a high cut."""
_CAUTIOUS = 0.8
_TRUE_MEAN, _TRUE_MEAN_SPREAD, _WEAKER_WHEN_COMMON = 0.9, 0.025, 0.3
"""The prior on the mean score of true partners. It falls as more of the rows have one."""
_SHARES = np.array([0.001, 0.003, 0.01, 0.02, *np.arange(0.04, 0.99, 0.03)])
LOWEST, _HIGHEST = 0.25, 0.93
FEW, _ENOUGH = 10, 50
"""With few best partners, no cut is under `_CAUTIOUS`. With enough, it may be `LOWEST`."""
_MOST_EVIDENCE = 300
"""The most rows that the fit counts. The distributions are only roughly right, so thousands of rows
must not make it certain."""
_REFITS = 3
_STRAY = 1e-5
"""The chance of a score that neither distribution explains."""


@dataclass(frozen=True)
class Mixture:
    chances: Array
    """For each hundredth of the scale, the chance that a best partner with that score is true."""
    cut: float
    pairs: int

    @property
    def softness(self) -> float:
        """How far above the cut the odds have grown e-fold."""
        sure = _EDGES[np.searchsorted(self.chances, SURE)]
        return float(np.clip((sure - self.cut) / np.log(SURE / (1 - SURE)), 0.06, 0.2))

    def chance(self, scores: Array) -> Array:
        return np.interp(scores, _MIDDLES, self.chances)


def share_against(scores: Array, rivals: Array, lead: float = TIE) -> Array:
    """The share of its chance that a pair keeps beside a rival: a half if they score the same."""
    shares: Array = expit((scores - rivals) / lead)
    return shares


def fit_mixture(scores: Array, rivals: Array, lowest: float = LOWEST, nested: float = 0) -> Mixture:
    """`scores` are of the best partners, and `rivals` of their runners-up.

    In a table with large groups of duplicates, many runners-up are duplicates too. `nested`, from
    0 to 1, says how far that is so. The fit is then repeated without the high runners-up.
    """
    mixture = _fit(scores, rivals, np.ones(_BINS), lowest)
    for _ in range(_REFITS if nested else 0):
        mixture = _fit(scores, rivals, 1 - nested * mixture.chances, lowest)
    return mixture


def _fit(scores: Array, rivals: Array, trust: Array, lowest: float) -> Mixture:
    """`trust` is, for each bin, the share of its runners-up that are non-matches."""
    seen = _counts(scores) * min(1, _MOST_EVIDENCE / max(len(scores), 1))
    pseudo_counts = _PRIOR_NON_MATCHES * (_MIDDLES < _CAUTIOUS) / (_CAUTIOUS * _BINS)
    runners_up = _counts(rivals) * trust + pseudo_counts
    leads = (1 - _TWINS) * _leads(_LEAD) + _TWINS * _leads(_TWIN_LEAD)
    non_matches = runners_up @ leads / runners_up.sum()
    partners, means = _shapes()
    expected = _TRUE_MEAN - _WEAKER_WHEN_COMMON * _SHARES[:, None]
    prior = -((np.minimum(means - expected, 0) / _TRUE_MEAN_SPREAD) ** 2) / 2
    true = _SHARES[:, None, None] * partners  # (share, shape, bin)
    every = true + (1 - _SHARES)[:, None, None] * non_matches + _STRAY
    fit = np.log(every) @ seen + prior
    belief = np.exp(fit - fit.max())
    belief /= belief.sum()
    chances = np.einsum("sp,spb->b", belief, (true + _STRAY * (_MIDDLES > _CAUTIOUS)) / every)
    chances = np.minimum.accumulate(chances[::-1])[::-1]  # a lower score is never likelier
    cut = _EDGES[np.searchsorted(chances, 0.5)]
    lowest = np.interp(len(scores), [FEW, _ENOUGH], [_CAUTIOUS, lowest])
    return Mixture(chances, float(np.clip(cut, lowest, _HIGHEST)), len(scores))


def _counts(scores: Array) -> Array:
    return np.histogram(np.clip(scores, 0, 1), _EDGES)[0]


@cache
def _leads(lead: float) -> Array:
    """(runner-up's bin, bin): where the nearest non-match lies, given where the next one does."""
    way = np.clip((_EDGES - _EDGES[:-1, None]) / (1 - _EDGES[:-1, None]), 0, 1)
    leads: Array = np.diff(betainc(1, 1 / lead - 1, way))
    return leads


@cache
def _shapes() -> tuple[Array, Array]:
    """Beta distributions that true partners' scores may follow, and the mean of each."""
    means, firmness = np.array([*product(np.arange(0.4, 0.99, 0.02), (3, 5, 8, 13))]).T
    keep = firmness * (1 - means) <= 4
    means, firmness = means[keep, None], firmness[keep, None]
    shapes = np.diff(betainc(means * firmness, (1 - means) * firmness, _EDGES))
    return shapes, means[:, 0]
