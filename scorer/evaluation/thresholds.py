"""Choosing the score above which pairs count as matches, with a promise about precision."""

from dataclasses import dataclass, replace
from math import ceil, log

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.files.sources import DataSet
from scorer.limits import MAX_SCORE

CONFIDENCE = 0.9
"""Of each bound. An interval has two, so it is an 80% one."""

_GRADED_MATCH = 4.0
_TESTS_BEGUN = 3
_FEWEST_TO_ESTIMATE, _FEWEST_OF_A_KIND = 40, 5
_RESAMPLES = 200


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
    estimate: float | None = None
    """The best guess at the lowest cut with this precision. It is not proven."""
    estimate_interval: tuple[float, float] | None = None
    """Where other labels like these would put the estimate, eight times in ten."""
    estimate_precision_interval: tuple[float, float] | None = None
    """What the labels show of the precision from the estimate up."""
    estimate_recall: float | None = None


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
    """A proven cut if the labels show one, and an estimate if there are enough for that."""
    proven = _proven(scores, is_match, precision)
    kinds = proven.matches, proven.pairs - proven.matches
    if proven.pairs < _FEWEST_TO_ESTIMATE or min(kinds) < _FEWEST_OF_A_KIND:
        return proven
    cut, *others = _estimates(scores, is_match, precision)
    if not (is_taken := scores >= cut).any():
        return proven
    right, tail = int(is_match[is_taken].sum()), 1 - CONFIDENCE
    low, high = np.quantile(np.minimum(others, MAX_SCORE), [tail, 1 - tail])
    return replace(
        proven,
        estimate=cut,
        estimate_interval=(float(low), float(high)),
        estimate_precision_interval=_interval(right, int(is_taken.sum())),
        estimate_recall=right / proven.matches,
    )


def _estimates(scores: Array, is_match: Array, precision: float) -> list[float]:
    """From the labels, and then from reweightings of them (a Bayesian bootstrap).

    A logistic curve gives each score its chance of a match, so that one stray label near the top
    does not decide the cut. An estimate is infinite if no cut reaches the precision.
    """
    from scipy.special import expit

    floored = np.floor(scores * 100 + 1e-6) / 100
    levels, level_of = np.unique(-floored, return_inverse=True)  # the highest first
    terms = np.column_stack([np.ones(len(levels)), -levels - scores.mean()])
    random, found = np.random.default_rng(0), []
    for turn in range(_RESAMPLES + 1):
        weights = random.exponential(size=len(scores)) if turn else np.ones(len(scores))
        pairs, matches = np.bincount(level_of, weights), np.bincount(level_of, weights * is_match)
        # The ridge keeps the slope finite when the labels part cleanly.
        curve, ridge = np.zeros(2), 0.05
        for _ in range(12):
            chances = expit(terms @ curve)
            bend = terms.T * (pairs * chances * (1 - chances)) @ terms + ridge * np.eye(2)
            curve += np.linalg.solve(bend, terms.T @ (matches - pairs * chances) - ridge * curve)
        reached = np.cumsum(pairs * expit(terms @ curve)) / np.cumsum(pairs) >= precision
        found.append(float(min(-levels[reached], default=np.inf)))
    return found


def _proven(scores: Array, is_match: Array, precision: float) -> Threshold:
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
