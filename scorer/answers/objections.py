"""Answers that have another value, name or pole than the reference, however alike the rest is."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from rapidfuzz.distance import LCSseq

from scorer.answers.finding import Finding, Objection
from scorer.answers.outline import Outline
from scorer.answers.reading import has_substance, is_definite, kinds, meaning_of, senses
from scorer.differences.english import English
from scorer.differences.values import is_certain
from scorer.text.languages import ENGLISH
from scorer.text.reader import Text
from scorer.text.tokens import VALUES, Token, TokenKind, compare_values
from scorer.text.values.quantities import Agreement

_BOUNDS = ("<", ">", "before", "after")
_UNSEEN = (TokenKind.EMOJI, TokenKind.SIGN, TokenKind.LINK)
"""The judge cannot tell one of these from another."""
_MOST_VALUES, _A_FEW, _AKIN = 200, 2, 0.6


def objections(found: Finding, outline: Outline) -> Iterator[Objection]:
    """The likeliest to be the real fault come first."""
    for wanted, pole in list(found.reference.poles.items())[:1]:
        opposed = (word for word, its in found.answer.poles.items() if its != pole)
        yield from (Objection("antonym", [word], [wanted]) for word in opposed)
    yield from _other_values(found)
    yield from _other_names(found)
    yield from _other_middle_names(found)
    yield from outline.objections()
    if found.hits and not found.is_statement:
        for check in _bounds, _longer_names, _missing_parts:
            yield from check(found)
    conflicts = _conflicts(found)
    yield from (its for its in conflicts if its.kind != "negation" or not outline.double_denials)
    is_unseen = all(word.kind in _UNSEEN or word.is_in_another_script for word in found.points)
    is_echo = found.is_asked and found.missing and not (found.hits and "or" in found.question.keys)
    if is_echo or (is_unseen and not found.hits):  # the judge would pass either
        yield Objection("missing", found.sentence, found.points)


def _other_values(found: Finding) -> Iterator[Objection]:
    values = [word for word in found.answer.text.values if found.is_new(word) and is_certain(word)]
    is_all_there_is = not (found.hits or found.is_statement)
    for wanted in (word for word in found.missing if word.kind in VALUES):
        for given in (found.sentence if found.credit(wanted) else values)[:_MOST_VALUES]:
            differs = not wanted.dates or compare_values(wanted, given) is Agreement.UNEQUAL
            if differs and (given.kind is wanted.kind or is_all_there_is) and found.is_new(given):
                yield Objection("date" if wanted.dates else "number", [given], [wanted])


def _other_names(found: Finding) -> Iterator[Objection]:
    """One word of a name is given, and another stands in place of the next."""
    sides = found.answer.following, found.answer.preceding
    for name in pairwise(found.reference.text.tokens):
        if all(word.written[0].isupper() and word in found.credits for word in name):
            for (ours, lacking), beside in zip((name, name[::-1]), sides, strict=True):
                for hit in found.credits[ours] if lacking in found.missing else ():
                    if _replaces(found, rival := beside.get(hit, hit), lacking):
                        yield Objection("entity", [hit, rival], name)


def _other_middle_names(found: Finding) -> Iterator[Objection]:
    """A name may lose its middle names. But if it has some, one more makes it another's."""
    name, words = found.reference.text.compared, found.answer.text.compared
    if len(name) < 3 or found.is_quoted() or not all(word.written.istitle() for word in name):
        return
    wanted = "".join(word.form[0] for word in name)
    for at, word in enumerate(words):
        if word in found.credits.get(name[0], ()):
            run = takewhile(lambda its: its.written[0].isupper(), words[at : at + len(name) + 2])
            given = list(run)
            while given and given[-1] not in found.credits.get(name[-1], ()):
                given.pop()
            initials = "".join(re.findall(r"\b[A-Z]", found.answer.span(given).text)).lower()
            if given[2:] and LCSseq.similarity(initials, wanted) < len(initials):
                yield Objection("entity", given, name)


def _replaces(found: Finding, rival: Token, name: Token) -> bool:
    """The judge decides on two that may be one name, such as Ben and Benjamin."""
    a, b = rival.form, name.form
    is_akin = b in a or (a[0] == b[0] and LCSseq.similarity(a, b) >= _AKIN * min(len(a), len(b)))
    is_rival = rival.kind is TokenKind.WORD and found.is_new(rival) and is_definite(rival)
    return is_rival and not is_akin and name in found.missing


def _bounds(found: Finding) -> Iterator[Objection]:
    """As "before the war" is not "after the war", nor "under 8" 8. But "over 100" may be 100."""
    texts, point = (found.answer.text, found.reference.text), found.points[0]
    ours, theirs = ({after: lead for lead, after in pairwise(it.compared)} for it in texts)
    is_round = point.quantity and not point.dates and point.quantity.number % 10 == 0
    bounds = _BOUNDS if point.kind in VALUES and not is_round else ()
    opposite = {*bounds, *(meaning_of(theirs[point].form).opposite if point in theirs else ())}
    both = [(ours.get(hit, hit), hit) for hit in found.credits[point]]
    leads = {lead.form for lead, _ in both} if both else {""}
    if all(opposite & {it, *meaning_of(it).senses} and it not in texts[1].forms for it in leads):
        yield Objection("differs", both[0], [point])


def _longer_names(found: Finding) -> Iterator[Objection]:
    """West Virginia is not Virginia, nor C++ C. But Great Britain is Britain."""
    words, meant, longer = found.answer.text.compared, senses(found.reference.text.compared), []
    for at in (at for at, word in enumerate(words) if word in found.credits[found.points[-1]]):
        signs = [w for w in words[at + 1 : at + 2] if w.form in "+#" and w.start == words[at].end]
        entries = (words[max(at - size, 0) : at + 1] for size in (2, 1) if meant)
        its = senses(name := next(filter(senses, entries), [words[at]]))
        is_other = meant.isdisjoint(its | kinds(its) | kinds(kinds(its)))
        if not any(map(found.is_new, signs + name * is_other)):
            return
        longer.append(Objection("entity", name + signs, found.points))
    yield from longer


def _missing_parts(found: Finding) -> Iterator[Objection]:
    """A sign, a whole item of the reference's list, or the order of its numbers."""
    is_formula = not any(w.kind is TokenKind.WORD or w.dates for w in found.reference.text.tokens)
    if is_formula and found.points[1:] and not found.is_quoted():
        yield Objection("missing", found.sentence, found.points)
    signs = "+*^#" + "-" * ("+" in found.answer.keys)
    parts = [[word] for word in found.missing if word.form in signs] + [[]]
    for word in found.reference.text.tokens if "and" in found.reference.keys else ():
        if word.form in ("and", ","):
            parts.append([])
        elif has_substance(word):
            parts[-1].append(word)
    for part in filter(None, parts):
        if all(word in found.missing and not found.credit(word) for word in part):
            yield Objection("missing", found.sentence, part)


def _conflicts(found: Finding) -> Iterator[Objection]:
    """Those that the diff finds between the reference and a sentence that is nearly the same."""
    own, reference = sum(map(found.is_new, found.sentence)), found.reference.text
    if len(found.missing) > _A_FEW or (found.is_statement and own > _A_FEW):
        return
    sentence = Text(found.answer.text.text, ENGLISH, found.sentence)
    for kind, _, ours, theirs in English(meaning_of).structure(sentence, reference).conflicts:
        said = [word for word in found.sentence if ours[0] <= word.start < ours[1]]
        wanted = [word for word in reference.tokens if theirs[0] <= word.start < theirs[1]]
        counts = kind in ("negation", "roles")
        counts |= kind == "antonym" and not any(map(found.credits.get, wanted))
        counts |= kind == "entity" and _replaces(found, said[-1], wanted[-1])
        if counts and not all(map(found.question.has, said)):
            yield Objection(kind, said, wanted)
