"""When a pair is a match, and how its two texts relate.

A wrong merge is worse than a missed one. So a pair that is in conflict or in doubt scores under the
threshold, whatever a learner makes of it. The policy belongs to the program, so it also applies to
saved models. Only a stage that is fitted to a user's own labels comes after it.
"""

from collections.abc import Sequence, Sized
from enum import Enum, auto

import numpy as np

from indexer.arrays import Array
from scorer.decision.evidence import Evidence
from scorer.decision.outcomes import Decision, Relation
from scorer.differences.difference import Diff, Status

_IN_CONFLICT = [0, 3.3, 5], [0, 3.3, 3.8]
_IN_DOUBT = [0, 3.7, 5], [0, 3.7, 3.95]
"""Each is a broken line, given by some learners' scores and what the pair then gets. Both keep the
scores' order, and keep all of them under 4."""
_RESPELT = [0, 4.6, 5], [4.2, 4.6, 5]
"""Another way of writing the same words is a match, even if the encoder does not know the words."""
_SHARED_TOKENS, _SHARED_WEIGHT = [150, 600], [0, 0.9]
"""A shared signature counts for nothing. But two texts that share hundreds of tokens are versions
of one document, so their score moves this far towards `_NEARLY_THE_SAME`."""
_NEARLY_THE_SAME = 3.8
_CLEARLY_FOLLOWS = 1.0
"""The judge's log-odds that clear a changed word in a near copy: a chance of 0.73."""
CROWDED, _AMONG_COPIES = 0.45, 0.95
"""A text is in a crowd if its mean cosine with its ten nearest in a list is between these. Above
that they are its near copies, and which of them are the nearest is chance."""
_HANDICAPS = [0, 6], [0.8, 0]
"""From how many of those ten two texts share to how far above 4 they must score, in a crowd."""


class Doubt(Enum):
    """Why a pair with no conflict is kept under the threshold."""

    OVERLOOKED = auto()
    UNEXPLAINED = auto()
    NEITHER_FOLLOWS = auto()
    NOT_READ = auto()
    SHUFFLED = auto()
    NEGATED = auto()


def doubts(pairs: Evidence) -> dict[Doubt, Array]:
    """Which pairs have each doubt."""
    # People call two questions duplicates more readily than two statements.
    is_cleared = pairs.equivalence > np.where(pairs.are_questions, 0, _CLEARLY_FOLLOWS)
    is_cleared &= pairs.are_questions | ~pairs.only_tense_differs
    is_cleared |= pairs.only_grammar_differs
    return {
        # Nothing clears a code, a sign or a value, since the judge does not see them either.
        Doubt.OVERLOOKED: pairs.is_overlooked,
        # In a near copy, the few words that differ are the point, so they must mean the same.
        # If that is one verb's tense, no judge is believed: "was down" is not "is down".
        Doubt.UNEXPLAINED: pairs.is_unexplained & ~is_cleared,
        # The judge learnt from statements, so this test is not put to two questions.
        Doubt.NEITHER_FOLLOWS: pairs.is_judged & ~pairs.are_questions & ~pairs.one_follows,
        # The rest are for a system with no judge, which has nothing to clear them with.
        Doubt.NOT_READ: pairs.is_screened_out,
        Doubt.SHUFFLED: pairs.is_shuffled,
        Doubt.NEGATED: pairs.negations_differ,
    }


def limited(scores: Array, pairs: Evidence) -> Array:
    """A learner's scores, within the limits that the policy sets."""
    in_doubt = np.any(list(doubts(pairs).values()), axis=0)
    scores = np.select(
        [pairs.in_conflict, in_doubt, pairs.is_respelling],
        [np.interp(scores, *line) for line in (_IN_CONFLICT, _IN_DOUBT, _RESPELT)],
        scores,
    )
    weight = np.interp(pairs.shared_tokens, _SHARED_TOKENS, _SHARED_WEIGHT)
    raised: Array = scores + weight * np.maximum(_NEARLY_THE_SAME - scores, 0)
    return raised


def handicaps(crowding: Array, shared_neighbours: Array) -> Array:
    """The extra points that pairs need in a list. `crowding` is that of the less crowded text."""
    is_crowded = (crowding >= CROWDED) & (crowding < _AMONG_COPIES)
    points: Array = np.interp(shared_neighbours, *_HANDICAPS) * is_crowded
    return points


def decide(score: float, conflicts: Sized, warnings: Sized, threshold: float) -> Decision:
    if warnings:
        return Decision.UNREADABLE
    if conflicts:
        return Decision.CONFLICT
    return Decision.MATCH if score >= threshold else Decision.DIFFERENT


def relate(decision: Decision, diff: Diff, implies: Sequence[bool | None]) -> Relation:
    """The strict reading, in which no detail is unimportant.

    `implies` says for each text whether the judge finds that the other follows from it. It is None
    where the judge was not asked.
    """
    if decision is Decision.CONFLICT:
        return Relation.CONFLICT
    if decision is Decision.UNREADABLE or diff.overlooked:
        return Relation.DIFFERENT
    adds = diff.adds
    # Even a sure judge may pass over a tense, a role or a word such as "promptly".
    is_reworded = all(implies) and not any(adds) and not diff.changes_tense_or_roles
    if decision is Decision.MATCH and (diff.is_harmless or is_reworded):
        return Relation.SAME
    if not (any(adds) or any(implies)):
        return Relation.DIFFERENT
    only_adds = all(found.kind == "addition" for found in diff.having(Status.UNKNOWN))
    for relation, side in ((Relation.MORE, 0), (Relation.LESS, 1)):
        says_all = only_adds if implies[side] is None else implies[side]
        says_more = adds[side] or (implies[side] and implies[1 - side] is False)
        if says_all and says_more and not adds[1 - side]:
            return relation
    return Relation.DIFFERENT
