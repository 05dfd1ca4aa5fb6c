"""Agreement between scores and labels, and how sure we can be of it."""

from collections.abc import Callable

import numpy as np

from indexer.arrays import Array

Metric = Callable[[Array, Array], float]
"""Takes scores and labels. NaN where it is undefined, as for constant input."""

RESAMPLES = 1000


def pearson(scores: Array, labels: Array) -> float:
    if np.ptp(scores) == 0 or np.ptp(labels) == 0:
        return float("nan")
    return float(np.corrcoef(scores, labels)[0, 1])


def spearman(scores: Array, labels: Array) -> float:
    return pearson(_ranks(scores), _ranks(labels))


def auc(scores: Array, labels: Array) -> float:
    """The chance that a pair with the higher of two labels outscores one with the lower."""
    is_positive = labels > labels.min()
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    if not positives:
        return float("nan")
    return float((_ranks(scores)[is_positive].mean() - (positives + 1) / 2) / negatives)


def precision_recall(scores: Array, labels: Array) -> tuple[Array, Array, Array]:
    """Each distinct score, from the highest, with the precision and recall of a cut there."""
    order = np.argsort(-scores, kind="stable")
    right = np.cumsum(labels[order] > labels.min())
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    return scores[order][ends], right[ends] / (ends + 1), right[ends] / max(right[-1], 1)


def average_precision(scores: Array, labels: Array) -> float:
    _, precision, recall = precision_recall(scores, labels)
    return float(precision @ np.diff(recall, prepend=0))


def bootstrap_interval(statistic: Callable[[Array], float], size: int) -> tuple[float, float]:
    """The central 95% of a statistic over resampled rows. Seeded, so that reports repeat."""
    random = np.random.default_rng(0)
    values = np.array([statistic(random.integers(size, size=size)) for _ in range(RESAMPLES)])
    if np.isnan(values).all():
        return float("nan"), float("nan")
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def _ranks(values: Array) -> Array:
    from scipy.stats import rankdata

    ranks: Array = rankdata(values)
    return ranks
