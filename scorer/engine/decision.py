"""Whether a pair is a match, and if not, why. Every command, page and route asks here."""

from collections.abc import Sized
from enum import StrEnum
from numbers import Real

from indexer.errors import InputError
from scorer.limits import MAX_SCORE

THRESHOLD = 4.0
"""The STS grade of texts that mean the same but for unimportant details."""


class Decision(StrEnum):
    MATCH = "match"
    """The texts mean the same, so one may stand for the other."""
    UNREADABLE = "unreadable"
    """A text cannot be judged, whatever the score. The result's warnings say why."""
    CONFLICT = "conflict"
    """The texts disagree, whatever the score. The result's conflicts say where."""
    DIFFERENT = "different"
    """The score is under the threshold."""


def check_threshold(threshold: object, most: float = MAX_SCORE, usual: float = THRESHOLD) -> None:
    if not (isinstance(threshold, Real) and 0 <= float(threshold) <= most):
        shown = f"{float(threshold):g}" if isinstance(threshold, Real) else repr(threshold)[:40]
        raise InputError(
            f"The threshold is {shown}. Give a number from 0 to {most:g}, such as {usual:g}."
        )


def decide(score: float, conflicts: Sized, warnings: Sized, threshold: float) -> Decision:
    if warnings:
        return Decision.UNREADABLE
    if conflicts:
        return Decision.CONFLICT
    return Decision.MATCH if score >= threshold else Decision.DIFFERENT
