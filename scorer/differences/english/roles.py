"""Reversed roles: two participants, such as a subject and an object, that have changed places."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from scorer.differences.english import words
from scorer.differences.english.links import Comparison, Run
from scorer.differences.english.mentions import Mention, Name
from scorer.text.excerpts import Offsets
from scorer.text.tokens import TokenKind

_MOST_RUNS = 12  # with more, the sentence was rewritten, and order tells little


class Exchange(NamedTuple):
    ours: Offsets
    theirs: Offsets
    is_listed: bool
    """The two are items of one list."""
    changes_roles: bool
    is_mutual: bool
    """What relates the two has no direction, as with "married"."""


def exchanges(view: Comparison) -> Iterator[Exchange]:
    """Where we have X ... Y and they have Y ... X, with the same words between."""
    if not 3 <= len(view.runs) <= _MOST_RUNS:
        return
    ours, theirs = view.ours.mentions, view.theirs.mentions
    participants = [run for run in view.runs if any(_is_participant(ours[at]) for at in run.ours)]
    for x, y in combinations(participants, 2):
        if y.theirs.start > x.theirs.start:
            continue
        between = [
            at
            for at in range(x.ours.stop, y.ours.start)
            if y.theirs.stop <= view.partner.get(at, -1) < x.theirs.start
        ]
        if not between:
            continue
        is_listed = _are_listed(ours, x.ours, y.ours) or _are_listed(theirs, y.theirs, x.theirs)
        before = [_preposition_before(ours, run.ours) for run in (x, y)]
        keep_prepositions = before == [_preposition_before(theirs, run.theirs) for run in (y, x)]
        take_prepositions = any(ours[run.ours.start].form in words.PREPOSITIONS for run in (x, y))
        is_directed = _is_directed([ours[at] for at in between])
        yield Exchange(
            _place(ours, x.ours.start, y.ours.stop),
            _place(theirs, y.theirs.start, x.theirs.stop),
            is_listed,
            keep_prepositions
            and not (is_listed or take_prepositions)
            and view.opposed.isdisjoint(between)  # "taller" for "shorter" undoes the exchange
            and max(y.ours.start - x.ours.stop, x.theirs.start - y.theirs.stop)
            <= 2 * len(between) + 1
            and all(is_passive(ours, at) == is_passive(theirs, view.partner[at]) for at in between)
            and _are_alike(view, x, y)
            and is_directed,
            not is_directed,
        )


def false_passives(view: Comparison) -> Iterator[tuple[Offsets, Offsets]]:
    """Where we have "X chased Y" and they have "X was chased by Y"."""
    ours, theirs = view.ours.mentions, view.theirs.mentions
    for at, other in view.partner.items():
        if not (view.partner.get(at + 1) == other + 2 and _has_agent(theirs, other)):
            continue
        # A word such as "later" may stand between their subject and their verb.
        subject = view.partner.get(at - 1, other)
        verb_phrase = theirs[subject + 1 : other + 1]
        has_be = len(verb_phrase) <= 3 and any(mention.follows_be for mention in verb_phrase)
        is_active = ours[at].meaning.is_verb and not is_passive(ours, at)
        if is_active and has_be and is_passive(theirs, other) and _is_participant(ours[at + 1]):
            yield _place(ours, at - 1, at + 2), _place(theirs, subject, other + 3)


def is_passive(mentions: list[Mention], at: int) -> bool:
    verb = mentions[at]
    if not verb.meaning.is_verb or verb.form.endswith("ing"):
        return False
    return (verb.follows_be and verb.form.endswith("ed")) or _has_agent(mentions, at)


def _has_agent(mentions: list[Mention], at: int) -> bool:
    return at + 1 < len(mentions) and mentions[at + 1].form == "by"


def _is_participant(mention: Mention) -> bool:
    return mention.meaning.is_noun or mention.name is Name.YES or mention.form in words.PRONOUNS


def _are_alike(view: Comparison, x: Run, y: Run) -> bool:
    """Whether both or neither are dates. A date that moves to the front takes no role."""
    ours = view.ours.mentions
    is_date = [all(ours[at].token.kind is TokenKind.DATE for at in run.ours) for run in (x, y)]
    return is_date[0] == is_date[1]


def _are_listed(mentions: list[Mention], earlier: range, later: range) -> bool:
    next_item = next(
        m for m in mentions[earlier.stop :] if m.meaning.is_content or m is mentions[-1]
    )
    follows = mentions[earlier.stop].follows_joiner or next_item.follows_joiner
    return follows and mentions[later.start].follows_joiner


def _preposition_before(mentions: list[Mention], phrase: range) -> str:
    """It is empty for "to", since "gave Bo it" and "gave it to Bo" mean the same."""
    form = mentions[phrase.start - 1].form if phrase.start else ""
    return form if form in words.PREPOSITIONS and form != "to" else ""


def _is_directed(between: list[Mention]) -> bool:
    """Whether these words relate two participants in one direction."""
    keys = {key for mention in between for key in mention.meaning.keys}
    forms = {mention.form for mention in between}
    is_mutual = keys & words.SYMMETRIC or forms & {"between"}
    has_preposition = forms & {"with", "to", "from", "against"}
    if is_mutual or (has_preposition and keys & words.SYMMETRIC_WITH_PREPOSITION):
        return False
    return any(m.meaning.is_verb or m.form in words.PREPOSITIONS - {"with"} for m in between)


def _place(mentions: list[Mention], start: int, stop: int) -> Offsets:
    return mentions[start].place[0], mentions[stop - 1].place[1]


def swapped_possessors(view: Comparison) -> Iterator[tuple[Offsets, Offsets]]:
    """Where we have "X is Y's boss" and they have "Y is X's boss"."""
    ours, theirs = view.ours.mentions, view.theirs.mentions
    for at, other in view.partner.items():
        if ours[at].is_possessor and view.partner.get(at - 1) == other + 1 and at + 1 < len(ours):
            is_mutual = not words.SYMMETRIC.isdisjoint(ours[at + 1].meaning.keys)
            if theirs[other + 1].is_possessor and not (is_mutual or ours[at].follows_joiner):
                yield _place(ours, at - 1, at + 1), _place(theirs, other, other + 2)


def is_converse(view: Comparison, at: int) -> bool:
    """Whether the participants around an antonym have changed places, which undoes it.

    So "X bought it from Y" agrees with "Y sold it to X".
    """
    other, ours = view.partner[at], view.ours.mentions
    participants = [(a, b) for a, b in view.partner.items() if _is_participant(ours[a])]
    moves_on = any(a < at and b > other for a, b in participants)
    return moves_on and any(a > at and b < other for a, b in participants)
