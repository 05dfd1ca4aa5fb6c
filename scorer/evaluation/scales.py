"""Telling which scale a set of labels is on."""

from indexer.arrays import Array
from scorer.limits import MAX_SCORE

Scale = tuple[float, float]
"""The labels that stand for scores of 0 and 5."""


def guess_scale(labels: Array) -> Scale:
    """0-5 for labels that plainly are on it, and else their own range."""
    low, high = float(labels.min()), float(labels.max())
    if low >= 0 and MAX_SCORE - 1 < high <= MAX_SCORE:
        return 0, MAX_SCORE
    return low, high if high > low else low + 1
