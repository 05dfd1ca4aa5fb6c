"""Putting labels of any scale onto 0-5, and refusing those that teach nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.errors import InputError
from indexer.text.tokens import is_blank
from scorer.evaluation.scales import Scale, grades_of, guess_scale, label_at
from scorer.files.sources import DataSet

MIN_PAIRS = 20
MIN_UNUSUAL_LABELS = 5


@dataclass(frozen=True)
class TrainingSet:
    name: str
    pairs: int
    scale: Scale
    """The labels that were taken to mean 0 and 5."""
    blank_pairs: int
    """Left out, since a pair with a blank text always scores 0."""


def to_targets(
    data_sets: Sequence[DataSet], scale: Scale | None
) -> tuple[list[DataSet], tuple[TrainingSet, ...]]:
    """The data sets with labels from 0 to 5 and no blank texts, and what was done to each."""
    all_labels = np.concatenate([data.labels for data in data_sets])
    targets, reports = [], []
    for data in data_sets:
        if scale is None:
            _refuse_stray_label(data)
        # A file of only matches, beside a file of only mismatches, has no scale of its own.
        low, high = scale or guess_scale(data.labels if np.ptp(data.labels) else all_labels)
        scores = grades_of(data, (low, high))
        rows = [row for row, pair in enumerate(data.pairs) if not any(map(is_blank, pair))]
        targets.append(DataSet(data.name, [data.pairs[row] for row in rows], scores[rows]))
        reports.append(TrainingSet(data.name, len(rows), (low, high), len(scores) - len(rows)))
    _refuse_uninformative(targets)
    return targets, tuple(reports)


def _refuse_stray_label(data: DataSet) -> None:
    """One 45 typed for 4.5 would otherwise become the top of the scale, and squash the rest."""
    if len(data.labels) < MIN_PAIRS:
        return
    ordered, few = np.sort(data.labels), max(2, len(data.labels) // 100)
    low, high = ordered[few], ordered[-1 - few]
    is_stray = (data.labels > high + (high - low)) | (data.labels < low - (high - low))
    if high > low and is_stray.any():
        raise InputError(
            f"{label_at(data, is_stray)} is far from the others, which run from {low:g} to "
            f"{high:g}. Correct it, or give the scale with --scale LOW HIGH."
        )


def _refuse_uninformative(data_sets: Sequence[DataSet]) -> None:
    names = ", ".join(data.name for data in data_sets)
    labels = np.concatenate([data.labels for data in data_sets])
    distinct = len({frozenset(pair) for data in data_sets for pair in data.pairs})
    unusual = len(labels) - np.unique_counts(labels).counts.max(initial=0)
    if len(labels) > 1 and not unusual:
        raise InputError(
            f"{names}: every pair has the same label, which teaches nothing. Add both similar "
            "and dissimilar pairs."
        )
    if distinct < MIN_PAIRS:
        raise InputError(
            f"{names}: {distinct} different pairs are too few to learn from and to test on. "
            f"Label at least {MIN_PAIRS}; a few hundred work well."
        )
    if unusual < MIN_UNUSUAL_LABELS:
        raise InputError(
            f"{names}: all but {unusual} of the pairs have the same label, which teaches too "
            f"little. Add pairs until at least {MIN_UNUSUAL_LABELS} have another."
        )
