"""Negations and antonyms, which cancel one another."""

import re
from collections.abc import Collection, Iterator

from scorer.conflicts import vocabulary as words
from scorer.conflicts.comparison import Comparison
from scorer.conflicts.reading import Denial, Place

_DENIED = re.compile(r"(?:un|non|dis|mis|de|anti|i[nmlr])(\w{4,})|(\w{3,})less")
_MAKING_UP = {*words.NEGATORS, "less", "least", "lesser"}


def negations(view: Comparison) -> Iterator[tuple[Place, Place]]:
    """Each thing that we deny and they assert."""
    ours, theirs = view.ours, view.theirs
    linked = set(view.partner.values())
    for denial in ours.denials:
        focus = _focus(view, denial)
        if focus is None or focus not in view.partner:
            continue
        denied, asserted = ours.mentions[focus], theirs.mentions[view.partner[focus]]
        is_opposed = any(
            ours.mentions[at].clause == denial.clause and at >= denial.before for at in view.opposed
        )
        is_hinted = any(
            mention.clause == asserted.clause
            and at not in linked
            and not words.WEAK_NEGATORS.isdisjoint((mention.form, *mention.meaning.keys))
            for at, mention in enumerate(theirs.mentions)
        )
        if not (theirs.denies(asserted.clause) or is_opposed or is_hinted):
            ends = *denial.place, *denied.place
            yield (min(ends), max(ends)), asserted.place


def antonyms(view: Comparison) -> Iterator[tuple[int, bool]]:
    """Each of our words that has an opposite in its place, and whether a denial cancels that."""
    for at in sorted(view.opposed):
        other = view.partner[at]
        mine, rival = view.ours.mentions[at], view.theirs.mentions[other]
        sides = view.sides_agreeing(range(at, at + 1), range(other, other + 1))
        contents = mine.meaning.is_content + rival.meaning.is_content
        is_direction = contents == 1 and not {mine.form, rival.form}.isdisjoint(("up", "down"))
        if contents == 2 or sides == 2 or is_direction:
            yield at, view.ours.denies(mine.clause) != view.theirs.denies(rival.clause)


def differ_by_affix(ours: Collection[str], theirs: Collection[str]) -> bool:
    """Whether a word that only one text has undoes one of the other's, as "unencrypted" does.

    The lexicon lacks many such pairs. A "not" or a "less" may make up for the affix.
    """
    if any(form in _MAKING_UP or form.endswith("n't") for form in (*ours, *theirs)):
        return False
    return any(
        stem in others or f"{stem}ful" in others
        for forms, others in ((ours, theirs), (theirs, ours))
        for found in map(_DENIED.fullmatch, forms)
        if found and (stem := found[1] or found[2])
    )


def _focus(view: Comparison, denial: Denial) -> int | None:
    """The mention that a denial is about: the next word of weight, or failing that the last."""
    mentions = view.ours.mentions
    clause = [at for at, mention in enumerate(mentions) if mention.clause == denial.clause]
    after = [at for at in clause if at >= denial.before]
    for at in after:
        mention = mentions[at]
        is_light = mention.form in words.LIGHT_WORDS or mention.form.endswith("ly")
        if mention.meaning.is_content and (at in view.partner or not is_light):
            return at
    return after[-1] if after else clause[-1] if clause else None
