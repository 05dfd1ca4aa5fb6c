"""What an evaluation shows, in sentences. They claim only what its intervals support."""

from collections.abc import Iterator
from math import isnan

import numpy as np

from indexer.arrays import Array
from scorer.decision import THRESHOLD
from scorer.evaluation.scales import Scale
from scorer.limits import MAX_SCORE

_CLOSELY, _FAIRLY = 0.8, 0.6
_CLEARLY_FEWER = 0.8
"""Another cut is named if it leaves under this share of the mistakes."""


def outcomes(scores: Array, grades: Array, cut: float) -> tuple[int, int, int, int]:
    """For yes/no labels: matches found and missed, false matches, and the rest."""
    cases = 2 * (grades > grades.min()) + (scores >= cut)
    rest, false, missed, found = np.bincount(cases, minlength=4).tolist()
    return found, missed, false, rest


def findings(
    scores: Array, grades: Array, interval: tuple[float, float], guessed: Scale | None
) -> Iterator[str]:
    """The most important first. `interval` is that of the correlation."""
    (low, high), is_yes_no = interval, len(np.unique(grades)) == 2
    if isnan(low):
        yield "Every pair has the same score, so no correlation can be measured."
    elif high < 0:
        yield "The scores fall as the labels rise."
        yield "If the labels are distances, give their scale backwards, as in --scale 1 0."
    elif low <= 0:
        yield "These pairs do not show that the scores follow the labels."
        yield "Label more pairs, and check that the right columns were read."
    elif low < _FAIRLY and not is_yes_no:
        yield "The scores follow the labels, but these pairs do not show that they do so well."
    elif not is_yes_no:
        how = "closely" if low >= _CLOSELY else "fairly well"
        yield f"The scores rise and fall with the labels {how}."
    if is_yes_no:
        yield from _of_cuts(scores, grades, is_ranked=low > 0)
        return
    yield (
        f"On average a score is {np.abs(scores - grades).mean():.2f} points from its label. The "
        f"mean score is {scores.mean():.2f}, and the mean label {grades.mean():.2f}."
    )
    if guessed and guessed != (0, MAX_SCORE):
        yield (
            f"The labels were stretched, so that {guessed[0]:g} is 0 and {guessed[1]:g} is 5. "
            "If their scale has other ends, give them with --scale."
        )


def against_baseline(interval: tuple[float, float], theirs: float, name: str) -> Iterator[str]:
    if (low := interval[0]) > 0 and not isnan(theirs):
        if low <= theirs <= interval[1]:
            yield f"These pairs cannot tell the scores from plain {name}."
        else:
            yield f"The scores do {'better' if theirs < low else 'worse'} than plain {name}."


def _of_cuts(scores: Array, grades: Array, is_ranked: bool) -> Iterator[str]:
    found, missed, false, rest = outcomes(scores, grades, THRESHOLD)
    yield (
        f"At the usual threshold of {THRESHOLD:g}, the scores miss {missed:,} of "
        f"{found + missed:,} matches, and wrongly match {false:,} of {false + rest:,} other pairs."
    )
    cuts = np.unique(np.floor(100 * scores) / 100)
    cut = min(cuts[::-1], key=lambda cut: sum(outcomes(scores, grades, cut)[1:3]))
    _, then_missed, then_false, _ = outcomes(scores, grades, cut)
    if is_ranked and then_missed + then_false < _CLEARLY_FEWER * (missed + false):
        yield (
            f"A threshold of {cut:g} would do better on these pairs: it misses {then_missed:,}, "
            f"and wrongly matches {then_false:,}. To choose one for new pairs, run samesense "
            "threshold."
        )
