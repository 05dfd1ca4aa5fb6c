"""Telling which scale a set of labels is on."""

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.files.sources import DataSet
from scorer.limits import MAX_SCORE

Scale = tuple[float, float]
"""The labels that stand for scores of 0 and 5."""


def guess_scale(labels: Array) -> Scale:
    """0-5 for labels that plainly are on it, and else their own range.

    No scale ends at a grade such as 2.6, so those labels only happen to stop short of 5.
    """
    low, high = float(labels.min()), float(labels.max())
    stops_short = high > 1 and not high.is_integer() and len(np.unique(labels)) > 2
    if low >= 0 and high <= MAX_SCORE and (high > MAX_SCORE - 1 or stops_short):
        return 0, MAX_SCORE
    return low, high if high > low else low + 1


def grades_of(data: DataSet, scale: Scale) -> Array:
    """The labels, on 0-5."""
    low, high = scale
    if not (np.isfinite(scale).all() and low != high):
        raise InputError("The scale needs two different numbers: the labels that mean 0 and 5.")
    grades: Array = (data.labels - low) / (high - low) * MAX_SCORE
    if (outside := (grades < 0) | (grades > MAX_SCORE)).any():
        raise InputError(
            f"{label_at(data, outside)} is outside the scale {low:g} to {high:g}. "
            "Correct the label or the scale."
        )
    return grades


def label_at(data: DataSet, is_wrong: Array) -> str:
    first = int(is_wrong.argmax())
    return f"{data.name}, row {data.row_numbers[first]}: the label {data.labels[first]:g}"
