"""One number, date or name standing where the other text has a different one."""

import re
from collections.abc import Iterator
from itertools import groupby, product

from rapidfuzz.distance import DamerauLevenshtein, LCSseq

from scorer.differences.english.links import Comparison
from scorer.differences.english.meanings import MeaningOf, agree
from scorer.differences.english.mentions import Mention, Name
from scorer.differences.english.words import NAMES
from scorer.text.excerpts import Offsets
from scorer.text.tokens import VALUES, Token, TokenKind, compare_values
from scorer.text.values.quantities import Agreement

_NAMES = (Name.YES, Name.MAYBE)
_MISSPELT = 0.75

Found = Iterator[tuple[str, Offsets, Offsets]]


def values(view: Comparison, back: Comparison) -> Found:
    """Conflicting numbers, dates and codes. Each is paired with the one most like it in context."""
    ours, theirs = view.ours.mentions, view.theirs.mentions
    mine = [at for at, mention in enumerate(ours) if mention.token.kind in VALUES]
    rivals = [at for at, mention in enumerate(theirs) if mine and mention.token.kind in VALUES]
    options = []
    for at, other in product(mine, rivals):
        is_free = at not in view.partner and other not in back.partner
        if (kind := _disagreement(ours[at].token, theirs[other].token)) is None:
            continue
        sides = view.sides_agreeing(range(at, at + 1), range(other, other + 1))
        quantity = ours[at].token.quantity
        needs_no_context = kind == "date" or (quantity and quantity.unit and len(mine) == 1)
        if (is_free and (sides or needs_no_context)) or _count_one_thing(view, at, other):
            options.append((-sides, at, other, kind))
    taken: set[tuple[int, int]] = set()
    for _, at, other, kind in sorted(options):
        if taken.isdisjoint(both := {(0, at), (1, other)}):
            taken |= both
            yield kind, ours[at].place, theirs[other].place


def entities(view: Comparison, back: Comparison, meaning_of: MeaningOf) -> Found:
    """Conflicting names: each text has one that the other lacks, in a similar context."""
    ours, theirs = view.ours.mentions, view.theirs.mentions
    if not ((mine := _leftover_names(view)) and (rivals := _leftover_names(back))):
        return
    mine = [name for name in mine if not _is_respelt(ours[name.start : name.stop], theirs)]
    rivals = [name for name in rivals if not _is_respelt(theirs[name.start : name.stop], ours)]
    are_alone = len(mine) == len(rivals) == 1
    for name in mine:
        for rival in rivals:
            a, b = ours[name.start : name.stop], theirs[rival.start : rival.stop]
            if a[-1].is_possessor != b[-1].is_possessor:
                continue
            is_alias = agree(*(meaning_of("_".join(m.form for m in phrase)) for phrase in (a, b)))
            if is_alias or _abbreviates(a, theirs) or _abbreviates(b, ours):
                continue
            if _are_rivals(a, b, view.sides_agreeing(name, rival), are_alone):
                yield "entity", (a[0].place[0], a[-1].place[1]), (b[0].place[0], b[-1].place[1])
                rivals.remove(rival)
                break


def _are_rivals(first: list[Mention], second: list[Mention], sides: int, are_alone: bool) -> bool:
    """Whether two names conflict. Doubtful names need more of their context to be the same."""
    both = first, second
    sure = sum(any(mention.name is Name.YES for mention in phrase) for phrase in both)
    if sure == 2:
        are_places = all(any(mention.meaning.is_place for mention in phrase) for phrase in both)
        return sides + are_alone + (are_alone and are_places) >= 2
    is_unknown = not any(mention.meaning.is_known for mention in first + second)
    return sides == 2 and (is_unknown or (sure == 1 and _is_singular(first + second)))


def _disagreement(first: Token, second: Token) -> str | None:
    """The kind of conflict between two values, or None if they may be the same."""
    if TokenKind.CODE not in (first.kind, second.kind):
        kind = "date" if first.kind is second.kind is TokenKind.DATE else "number"
        return kind if compare_values(first, second) is Agreement.UNEQUAL else None
    if first.form in second.form or second.form in first.form:
        is_longer = first.kind is second.kind and (first.form + second.form)[-1].isdigit()
        if not is_longer or first.form.endswith(second.form) or second.form.endswith(first.form):
            return None
    digits = [re.findall(r"\d+", token.form) for token in (first, second)]
    if digits[0] != digits[1]:
        return "number" if all(digits) and not (first.dates or second.dates) else None
    return "entity" if first.kind is second.kind else None


def _count_one_thing(view: Comparison, at: int, other: int) -> bool:
    """Whether both are followed by one noun, which neither text counts twice."""
    ours, theirs = view.ours.mentions, view.theirs.mentions
    if at + 1 == len(ours) or other + 1 == len(theirs):
        return False
    noun, rival = ours[at + 1], theirs[other + 1]
    keys = set(noun.meaning.keys)
    if keys.isdisjoint(rival.meaning.keys) or not noun.meaning.is_content or noun.follows_joiner:
        return False
    uses = sum(not keys.isdisjoint(mention.meaning.keys) for mention in ours + theirs)
    is_listed = ours[at].follows_joiner and at > 0 and ours[at - 1].token.quantity is not None
    are_numbers = ours[at].token.kind is theirs[other].token.kind is TokenKind.NUMBER
    return uses == 2 and are_numbers and not is_listed


def _leftover_names(view: Comparison) -> list[range]:
    mentions = view.ours.mentions
    if not (places := [at for at in view.leftovers() if mentions[at].name in _NAMES]):
        return []
    runs = (list(run) for _, run in groupby(enumerate(places), lambda pair: pair[1] - pair[0]))
    return [range(run[0][1], run[-1][1] + 1) for run in runs]


def _is_singular(phrase: list[Mention]) -> bool:
    """A plural that starts a sentence is no name."""
    return not any(m.name is Name.MAYBE and m.form.endswith("s") for m in phrase)


def _is_respelt(name: list[Mention], others: list[Mention]) -> bool:
    """Whether the other text has this name shortened, run together or misspelt."""
    whole = "".join(mention.form for mention in name)
    if len(whole) > 4 and whole in "".join(other.form for other in others):
        return True
    for mention, other in product(name, others):
        if mention.meaning.is_name and other.meaning.is_name and mention.meaning.is_place:
            continue  # Austria is not Australia
        short, long = sorted((mention.form, other.form), key=len)
        if other.name in _NAMES and len(short) >= 3 and long.startswith(short):
            return True
        is_clipped = short[0] == long[0] and 3 <= len(short) <= 4 and short not in NAMES
        if is_clipped and other.name in _NAMES and LCSseq.similarity(short, long) == len(short):
            return True
        is_unsure = not (mention.meaning.is_known and other.meaning.is_known) and len(long) > 4
        if is_unsure and DamerauLevenshtein.normalized_similarity(short, long) >= _MISSPELT:
            return True
    return False


def _abbreviates(name: list[Mention], others: list[Mention]) -> bool:
    initials = "".join(other.form[0] for other in others if other.meaning.is_content)
    return any(len(mention.form) > 1 and mention.form in initials for mention in name)
