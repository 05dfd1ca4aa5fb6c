"""Choosing the score above which pairs count as matches, with a promise about precision."""

from dataclasses import dataclass
from math import ceil, log

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.files.sources import DataSet

CONFIDENCE = 0.9
"""Of each bound. An interval has two, so it is an 80% one."""

_GRADED_MATCH = 4.0
_TESTS_BEGUN = 3


@dataclass(frozen=True)
class Threshold:
    threshold: float | None
    """Take the pairs that score at least this. None if the labels support no cut."""
    precision: float | None
    """On the labelled pairs."""
    precision_interval: tuple[float, float] | None
    recall: float | None
    recall_interval: tuple[float, float] | None
    pairs: int
    matches: int
    """How many of the pairs are labelled as matches."""
    message: str


def matches_of(data: DataSet, match_label: float | None) -> Array:
    """Which pairs the labels call matches."""
    labels, values = data.labels, np.unique(data.labels)
    if match_label is None and set(values) <= {0, 1}:
        match_label = 1
    elif match_label is None and len(values) == 2:
        match_label = values[1]
    elif match_label is None and values[0] >= 0 and _GRADED_MATCH <= values[-1] <= 5:
        match_label = _GRADED_MATCH
    elif match_label is None:
        raise InputError(
            f"{data.name}: the labels run from {values[0]:g} to {values[-1]:g}. Say from which "
            "one a pair is a match, with --match-label."
        )
    is_match: Array = labels >= match_label
    return is_match


def choose_threshold(scores: Array, is_match: Array, precision: float) -> Threshold:
    """The lowest cut whose precision is at least `precision`, with `CONFIDENCE`.

    Cuts are tested downwards, stopping at the first failure, so trying many gives luck no more
    chances. Three such walks begin at different depths and share the risk, so that one early
    mistake does not end the search.
    """
    total, matches = len(scores), int(is_match.sum())
    if matches == total:
        raise InputError("Every pair is labelled as a match. Add pairs that are not.")
    order = np.argsort(-scores, kind="stable")
    ordered, right = scores[order], np.cumsum(is_match[order])
    taken = np.flatnonzero(np.diff(ordered, append=-1)) + 1  # equal scores go together
    risk = (1 - CONFIDENCE) / _TESTS_BEGUN
    fewest = ceil(log(risk) / log(precision))
    is_proven = _lower_bound(right[taken - 1], taken, risk) >= precision
    depth = 0
    for first in np.searchsorted(
        taken, np.geomspace(fewest, max(matches / 2, fewest), _TESTS_BEGUN) - 1e-6
    ):
        if passed := int(np.argmin([*is_proven[first:], False])):
            depth = max(depth, int(taken[first + passed - 1]))
    if not depth:
        reason = _why_none(right[taken - 1], taken, ordered[taken - 1], precision, fewest)
        return Threshold(None, None, None, None, None, total, matches, reason)
    found = int(right[depth - 1])
    cut = _round_between(ordered[depth] if depth < total else 0, ordered[depth - 1])
    return Threshold(
        threshold=cut,
        precision=found / depth,
        precision_interval=_interval(found, depth),
        recall=found / matches,
        recall_interval=_interval(found, matches),
        pairs=total,
        matches=matches,
        message=f"From {cut:g} up, precision is at least {precision:g}, with {CONFIDENCE:.0%} "
        "confidence, on pairs like these.",
    )


def _why_none(right: Array, taken: Array, cuts: Array, precision: float, fewest: int) -> str:
    if right[-1] < fewest or (right / taken)[taken >= fewest].max() >= precision:
        reached = np.flatnonzero((right / taken >= precision) & (right >= 10))[-1:]
        hint = "".join(
            f" Unproven: of the {taken[at]} pairs from {cuts[at]:.2f} up, {right[at]} match."
            for at in reached
        )
        return (
            f"The labels are too few to show a precision of {precision:g}. That takes at least "
            f"{fewest} matches above the cut, and more for each mistake among them; these labels "
            f"have {right[-1]} matches. Label more pairs, or ask for less.{hint}"
        )
    return (
        f"No cut reaches a precision of {precision:g} on enough pairs; the best is "
        f"{(right / taken)[taken >= fewest].max():.2f}. Ask for less, or train on some labels."
    )


def _round_between(below: float, lowest: float) -> float:
    """The shortest number that takes `lowest` and leaves `below`."""
    floors = (float(np.floor(lowest * 10**digits) / 10**digits) for digits in range(2, 8))
    return next((cut for cut in floors if below < cut <= lowest), float(lowest))


def _lower_bound(right: Array, count: Array, risk: float) -> Array:
    """Clopper and Pearson's."""
    from scipy.special import betaincinv

    return np.where(right > 0, betaincinv(np.maximum(right, 1), count - right + 1, risk), 0)


def _interval(right: int, count: int) -> tuple[float, float]:
    low, wrong = _lower_bound(np.array([right, count - right]), np.array(count), 1 - CONFIDENCE)
    return float(low), float(1 - wrong)
