"""Whether a pair is a match, and if not, why. Every command, page and route asks here."""

from collections.abc import Sized
from enum import StrEnum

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


def decide(score: float, conflicts: Sized, warnings: Sized, threshold: float) -> Decision:
    if warnings:
        return Decision.UNREADABLE
    if conflicts:
        return Decision.CONFLICT
    return Decision.MATCH if score >= threshold else Decision.DIFFERENT
