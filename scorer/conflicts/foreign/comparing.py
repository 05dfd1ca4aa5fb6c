"""What two readings differ in, whether they are in one language or in two."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from indexer.text.tokens import fold
from scorer.conflicts.foreign.languages import CONTRASTS
from scorer.conflicts.foreign.reading import Item, Reading
from scorer.text.excerpts import Place
from scorer.text.scripts import SPACELESS

_A_FEW, _A_SMALL_SHARE = 2, 0.1
"""Texts are nearly equal if neither has more words of its own than one of these allows."""
_LETTERS_A_WORD = 2.5
"""In a script with no spaces."""
_EXCLUSIVE = {
    "number": "number",
    "code": "number",
    "unit": "number",
    "month": "date",
    "weekday": "date",
}
"""The kinds of value of which two cannot both be true, and the conflict that each makes."""

Sides = tuple[list[Item], list[Item]]


class Gap(NamedTuple):
    """Where each text's items lie between the same two shared ones."""

    first: range
    second: range


@dataclass(frozen=True)
class Differences:
    own: Sides
    """Each text's items that the other lacks."""
    values: Sides
    """The values among those."""
    gaps: list[Gap]
    is_near: bool
    """The texts are equal but for a word or two, or for their order."""
    unseen: bool
    """They differ in something that the encoder cannot be trusted to weigh."""
    conflicts: list[tuple[str, Place, Place]]
    """These count only if the texts are about one thing."""


def differences(first: Reading, second: Reading) -> Differences:
    values = _own_values(first, second), _own_values(second, first)
    own = _own(first.items, second.items), _own(second.items, first.items)
    shorter = min(_words_in(first.items), _words_in(second.items))
    is_near = max(map(_words_in, own)) <= max(_A_FEW, _A_SMALL_SHARE * shorter)
    conflicts = [*_rivals(values), *_denial(first, second)]
    kinds = [{item.kind for item in side if not _may_be_an_article(item)} for side in values]
    contrasts = first.contrasts - second.contrasts, second.contrasts - first.contrasts
    unseen = (
        differ_in_denials(first, second)
        or any(map(_must_be_in_both, (*values[0], *values[1])))
        or bool(kinds[0] & kinds[1])
        or any(
            a in its and b in other
            for a, b in CONTRASTS
            for its, other in (contrasts, contrasts[::-1])
        )
        or _exchange_values(first, second)
        or (first.language is not second.language and _exchange_names(first, second))
    )
    return Differences(own, values, list(_gaps(first, second)), is_near, unseen, conflicts)


def differ_in_denials(first: Reading, second: Reading) -> bool:
    if first.language is second.language:
        return len(first.denials) != len(second.denials)
    return first.denied_clauses != second.denied_clauses


def certain(values: Sequence[Item]) -> list[Item]:
    """Those that a translation would have too."""
    return list(filter(_must_be_in_both, values))


def _own_values(ours: Reading, theirs: Reading) -> list[Item]:
    """A translation often keeps "6.168" as it was, though its language would read it otherwise."""
    copied = {theirs.written(item) for item in _own(theirs.values, ours.values)}
    return [item for item in _own(ours.values, theirs.values) if ours.written(item) not in copied]


def _own(ours: Sequence[Item], theirs: Sequence[Item]) -> list[Item]:
    left, own = Counter(item.key for item in theirs), []
    for item in ours:
        left[item.key] -= 1
        if left[item.key] < 0:
            own.append(item)
    return own


def _gaps(first: Reading, second: Reading) -> Iterator[Gap]:
    # Accents can tell two words apart, unless one writer has typed none at all.
    has_accents = not (first.text.isascii() or second.text.isascii())
    number_of: dict[object, int] = {}
    ours, theirs = (
        [number_of.setdefault(_spelling(i, text, has_accents), len(number_of)) for i in text.items]
        for text in (first, second)
    )
    a = b = 0
    for block in Indel.opcodes(ours, theirs).as_matching_blocks():
        if (a, b) != (block.a, block.b):
            yield Gap(range(a, block.a), range(b, block.b))
        a, b = block.a + block.size, block.b + block.size


def _spelling(item: Item, text: Reading, has_accents: bool) -> object:
    if isinstance(item.meaning, str):
        return item.key if has_accents or item.kind != "word" else fold(item.meaning)
    # As versions and sections, 3.1 and 3.10 are two things. With a unit, they are one amount.
    is_label = item.meaning != int(item.meaning) and not text.has_units
    return (item.kind, str(item.meaning)) if is_label else item.key


def _words_in(items: Sequence[Item]) -> float:
    letters = sum(bool(SPACELESS.match(str(item.meaning))) for item in items)
    return len(items) - letters + letters / _LETTERS_A_WORD


def _may_be_an_article(item: Item) -> bool:
    return item.is_spelt and item.kind == "number" and item.meaning == 1


def _must_be_in_both(item: Item) -> bool:
    """A sign or a unit may be a word in the other text, and an added link changes no meaning."""
    return item.kind in ("number", "month", "weekday", "code") and not _may_be_an_article(item)


def _rivals(values: Sides) -> Iterator[tuple[str, Place, Place]]:
    for kind, conflict in _EXCLUSIVE.items():
        ours, theirs = (
            [item for item in side if item.kind == kind and not _may_be_an_article(item)]
            for side in values
        )
        yield from ((conflict, a.place, b.place) for a, b in zip(ours, theirs, strict=False))


def _denial(first: Reading, second: Reading) -> Iterator[tuple[str, Place, Place]]:
    are_checked = first.language.is_checked and second.language.is_checked
    if are_checked and bool(first.denials) != bool(second.denials):
        ours, theirs = ((text.denials or [(0, len(text.text))])[0] for text in (first, second))
        yield "negation", ours, theirs


def _exchange_names(first: Reading, second: Reading) -> bool:
    """As "Anna beat Maria" and "Maria besiegte Anna"."""
    ours, theirs = (
        dict.fromkeys(item.key for item in text.items if text.written(item).istitle())
        for text in (first, second)
    )
    shared = [name for name in ours if name in theirs]
    return len(shared) == 2 and shared != [name for name in theirs if name in ours]


def _exchange_values(first: Reading, second: Reading) -> bool:
    """As "from 5 to 10" and "von 10 auf 5". Languages order the parts of a date as they like."""
    if any(item.kind == "month" for item in first.values):
        return False
    ours, theirs = ([item.key for item in certain(text.values)] for text in (first, second))
    return ours != theirs and Counter(ours) == Counter(theirs)
