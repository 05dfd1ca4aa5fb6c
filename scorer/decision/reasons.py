"""Saying what held a close pair back."""

from collections.abc import Collection, Sequence

from scorer.decision.outcomes import Decision
from scorer.decision.policy import Doubt
from scorer.differences.difference import FOR_THE_JUDGE, Diff, Difference, Status, unknown

_CLOSE = 3.0
"""On the STS scale, texts with this grade roughly agree. Further apart, the score says enough."""
_MOST_REASONS = 20


def reasons_for(
    score: float,
    decision: Decision,
    diff: Diff,
    conflicts: Sequence[Difference],
    doubts: Collection[Doubt],
) -> list[Difference]:
    """The differences behind each conflict and doubt. A match has none."""
    if decision is Decision.UNREADABLE:
        return [unknown("unreadable", [], []), *conflicts]
    if conflicts or decision is Decision.MATCH:
        return list(conflicts)
    if score < _CLOSE and not (diff.is_near and diff.shared_share >= 0.5 and any(diff.lengths)):
        return []
    differing = diff.own if any(diff.own) else diff.moved
    behind = {
        Doubt.OVERLOOKED: diff.overlooked,
        Doubt.UNEXPLAINED: [d for d in diff.having(Status.UNKNOWN) if d.kind in FOR_THE_JUDGE],
        Doubt.SHUFFLED: [unknown("word order", *diff.moved)],
        Doubt.NEGATED: [unknown("negation", *differing)],
    }
    # Where several doubts point at the same words, the first says the most.
    by_place: dict[object, Difference] = {}
    for doubt, differences in behind.items():
        for found in differences if doubt in doubts else ():
            by_place.setdefault((found.first, found.second), found)
    otherwise = "meaning" if Doubt.NEITHER_FOLLOWS in doubts else "score"
    return list(by_place.values())[:_MOST_REASONS] or [unknown(otherwise, *differing)]
