"""Negations and antonyms, which cancel one another."""

import re
from collections.abc import Iterator

from scorer.differences.difference import Sides
from scorer.differences.english import words
from scorer.differences.english.links import Comparison
from scorer.differences.english.mentions import Negation
from scorer.text.excerpts import Offsets
from scorer.text.languages import ENGLISH

_NEGATED = re.compile(r"(?:un|non|dis|mis|de|anti|i[nmlr])(\w{4,})|(\w{3,})less")
_LESSENING = ("less", "least", "lesser")


def negations(view: Comparison) -> Iterator[tuple[Offsets, Offsets]]:
    """The offsets of each thing that our text negates and theirs asserts."""
    ours, theirs = view.ours, view.theirs
    linked = set(view.partner.values())
    for negation in ours.negations:
        focus = _focus(view, negation)
        if focus is None or focus not in view.partner:
            continue
        negated, asserted = ours.mentions[focus], theirs.mentions[view.partner[focus]]
        is_opposed = any(
            ours.mentions[at].clause == negation.clause and at >= negation.before
            for at in view.opposed
        )
        has_weak_negator = any(
            mention.clause == asserted.clause
            and at not in linked
            and not words.WEAK_NEGATORS.isdisjoint((mention.form, *mention.meaning.keys))
            for at, mention in enumerate(theirs.mentions)
        )
        if not (theirs.negates(asserted.clause) or is_opposed or has_weak_negator):
            ends = *negation.place, *negated.place
            yield (min(ends), max(ends)), asserted.place


def antonyms(view: Comparison) -> Iterator[tuple[int, bool]]:
    """Each of our words that has an opposite in its place, and whether a negation cancels that."""
    for at in sorted(view.opposed):
        other = view.partner[at]
        mine, rival = view.ours.mentions[at], view.theirs.mentions[other]
        sides = view.sides_agreeing(range(at, at + 1), range(other, other + 1))
        contents = mine.meaning.is_content + rival.meaning.is_content
        is_direction = contents == 1 and not {mine.form, rival.form}.isdisjoint(("up", "down"))
        if contents == 2 or sides == 2 or is_direction:
            yield at, view.ours.negates(mine.clause) != view.theirs.negates(rival.clause)


def undone_by_affix(own: Sides) -> Sides | None:
    """A word that only one text has, and the other's word that undoes it, as "unencrypted" does.

    The lexicon lacks many such pairs. A "not" or a "less" may make up for the affix.
    """
    if any(t.form in _LESSENING or ENGLISH.is_negation(t.form) for side in own for t in side):
        return None
    for side in (0, 1):
        others = {token.form: token for token in own[1 - side]}
        for token in own[side]:
            if found := _NEGATED.fullmatch(token.form):
                stem = found[1] or found[2]
                if other := others.get(stem) or others.get(f"{stem}ful"):
                    return ([other], [token]) if side else ([token], [other])
    return None


def _focus(view: Comparison, negation: Negation) -> int | None:
    """The mention that a negation is about: the next content word, or else the clause's last."""
    mentions = view.ours.mentions
    clause = [at for at, mention in enumerate(mentions) if mention.clause == negation.clause]
    after = [at for at in clause if at >= negation.before]
    for at in after:
        mention = mentions[at]
        is_light = mention.form in words.LIGHT_WORDS or mention.form.endswith("ly")
        if mention.meaning.is_content and (at in view.partner or not is_light):
            return at
    return after[-1] if after else clause[-1] if clause else None
