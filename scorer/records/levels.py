"""How two cells differ: Fellegi and Sunter's comparison levels."""

import re
from collections.abc import Container, Sequence
from enum import IntEnum
from itertools import groupby, product
from unicodedata import normalize

from rapidfuzz.distance import OSA, Indel

from indexer.text.stop_words import STOP_WORDS
from scorer.records.vocabulary import (
    are_two_words,
    exists,
    is_given_name,
    is_in_dictionary,
    is_optional,
    is_title,
    name_words,
)
from scorer.text.identity import CASED_UNIT, unit_name
from scorer.text.values import Value, ValueKind

_SHORTEST_MISSPELT = 4
_MOST_RESPELT = 8
"""Texts that differ in more words than this are not one text respelt."""
_TYPO_SHARE = 1 / 3
"""The share of a word's letters that typos may change."""
_LONGEST_LABEL, _FEWEST_SHARED = 3, 3
_CLOSE_RATIO, CLOSE_DAYS = 2 / 3, 14
_ACCENTED = re.compile(r"[\u00e0-\u024f\u1e00-\u1eff]")
_SIGN = re.compile(r"\W")
_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")


class Level(IntEnum):
    BLANK = 0
    """A cell is empty, which is no evidence either way."""
    EQUAL = 1
    RESPELT = 2
    """The same words, misspelt, abbreviated or punctuated in another way."""
    CLOSE = 3
    """One text adds words, two lists overlap, or two amounts or dates are near."""
    REWORDED = 4
    """Two texts share most of their words, but differ in several places, as two writers do."""
    NEARLY = 5
    """A character or two are changed. It may be a typo, or it may be the next invoice."""
    MOVED = 6
    """The other row has this cell in another column, as when two names change places."""
    REPLACED = 7
    """Another value, or other words."""
    RELABELLED = 8
    """A text with another number, short label or given name: 64GB and 128GB, Jr and Sr."""


DIFFERENCES = tuple(level for level in Level if level > Level.RESPELT)


def level_of_values(a: Value, b: Value) -> Level:
    """For any kind but text."""
    if a.agrees_with(b):
        return Level.EQUAL
    if a.kind is b.kind is ValueKind.LIST:
        return Level.CLOSE if set(a.key.split("\n")) & set(b.key.split("\n")) else Level.REPLACED
    if a.kind is b.kind is ValueKind.DATE and abs(a.magnitude - b.magnitude) <= CLOSE_DAYS:
        return Level.CLOSE
    if a.kind is b.kind is ValueKind.AMOUNT:
        small, large = sorted((a.magnitude, b.magnitude), key=abs)
        is_close = small != large and small / large >= _CLOSE_RATIO
        return Level.CLOSE if is_close else Level.REPLACED
    ours, theirs = (_SIGN.sub("", a.key), _SIGN.sub("", b.key))
    is_typo = len(ours + theirs) >= 2 * _SHORTEST_MISSPELT - 1 and OSA.distance(ours, theirs) <= 1
    return Level.NEARLY if is_typo else Level.REPLACED


def level_of_texts(a: str, b: str, recurring: Container[str], are_names: bool) -> Level:
    """`recurring` are words in too many rows to be typos. `are_names` is for people's names."""
    ours, theirs = name_words(a), name_words(b)
    if _run_together(ours, theirs):
        return Level.NEARLY if _differ_in_marks(a, b) else Level.RESPELT
    left, right = _lacking(ours, theirs), _lacking(theirs, ours)
    unshared = {*left, *right}
    is_in_order = [w for w in ours if w not in unshared] == [w for w in theirs if w not in unshared]
    if left and _run_together(left, right):
        left = right = []
    is_few = len(left) * len(right) <= _MOST_RESPELT**2
    for one, other in product(tuple(left), tuple(right)) if is_few else ():
        if one in left and other in right:
            is_capitalised = one.islower() and (one.title() in a or other.title() in b)
            # A letter at the end is a size or a grade, as in Hall C, unless it follows a name.
            may_be_initial = are_names or (one, other) != (ours[-1], theirs[-1])
            short, long = sorted((one, other), key=len)
            is_short = _abbreviates(short, long, may_be_initial)
            if is_short or _is_misspelt(one, other, is_capitalised, recurring):
                left.remove(one)
                right.remove(other)
    if left and right:
        if _is_labelled(left, are_names) and _is_labelled(right, are_names):
            return Level.RELABELLED
        is_typo = OSA.normalized_distance("".join(left), "".join(right)) <= _TYPO_SHARE
        if not is_typo and _is_reworded(ours, theirs):
            return Level.REWORDED
        return Level.NEARLY if is_typo else Level.REPLACED
    longer = max(ours, theirs, key=len)
    if not all(
        is_optional(w) or (are_names and _is_title_or_initial(w, longer)) for w in left + right
    ):
        return Level.REWORDED if _is_reworded(ours, theirs) else Level.CLOSE
    # A comma puts a surname first. Without one, London to Paris is not Paris to London.
    is_inverted = ("," in a) != ("," in b) and _numbers(ours) == _numbers(theirs)
    if is_in_order or is_inverted:
        return Level.RESPELT
    if a.count(",") > 1 and b.count(",") > 1:
        return Level.REWORDED  # a list, such as one of authors, in another order
    return Level.MOVED if are_names else Level.CLOSE


def _is_reworded(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two texts share most words, but differ in several places with some added or dropped.

    Texts from one template do not: they differ in one place, or exchange words one for one.
    """
    shared = len(set(ours) & set(theirs))
    if shared < max(_FEWEST_SHARED, min(len(set(ours)), len(set(theirs))) / 2):
        return False
    edits = Indel.opcodes(ours, theirs)
    places = [
        list(run) for is_equal, run in groupby(edits, lambda e: e.tag == "equal") if not is_equal
    ]
    return len(places) > 1 and any(len(place) == 1 for place in places)


def _differ_in_marks(a: str, b: str) -> bool:
    """Whether they have different accents, or units such as mW and MW. No accent is neutral."""
    ours, theirs = (_ACCENTED.findall(normalize("NFC", text.casefold())) for text in (a, b))
    units = [list(map(unit_name, CASED_UNIT.findall(text))) for text in (a, b)]
    return any(x and y and x != y for x, y in ((ours, theirs), units))


def _is_title_or_initial(word: str, name: Sequence[str]) -> bool:
    """Whether it is a title or a middle initial."""
    return (
        is_title(word)
        if word == name[0]
        else len(word) == 1 and word.isalpha() and word != name[-1]
    )


def _run_together(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether the words are the same with no spaces, except between digits."""
    if "".join(ours) != "".join(theirs):
        return False
    return _BETWEEN_DIGITS.sub("", " ".join(ours)) == _BETWEEN_DIGITS.sub("", " ".join(theirs))


def _lacking(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    left = list(ours)
    for word in filter(set(ours).__contains__, theirs):
        if word in left:
            left.remove(word)
    return left


def _numbers(words: Sequence[str]) -> list[str]:
    return [word for word in words if not word.isalpha()]


def _is_labelled(words: Sequence[str], are_names: bool) -> bool:
    """Whether the words have a number or a person's given name, or are only short labels."""
    words = [word for word in words if not is_optional(word)]
    is_short = 0 < max(map(len, words), default=0) <= _LONGEST_LABEL
    return is_short or any(not w.isalpha() or (are_names and is_given_name(w)) for w in words)


def _is_misspelt(a: str, b: str, is_capitalised: bool, recurring: Container[str]) -> bool:
    is_long = (a + b).isalpha() and min(len(a), len(b)) >= _SHORTEST_MISSPELT
    if not (is_long and a.islower() and OSA.distance(a, b, score_cutoff=1) == 1):
        return False  # in a script with no capitals, such as Korean, nothing marks a typo
    if are_two_words(a, b) or (a in recurring and b in recurring):
        return False
    # In a language that we cannot check, one letter may be what makes a verb negative.
    return is_capitalised or exists(a) or exists(b)


def _abbreviates(short: str, long: str, may_be_initial: bool) -> bool:
    """As Rd does Road, J John, or Univ University. Dan does not stand for Diana, nor I for III."""
    letters = iter(long)
    if short[0] != long[0] or len(long) < len(short) + 2 or not all(c in letters for c in short):
        return False
    if not (long.isalpha() and long.islower()):
        return is_optional(long)  # without capitals, only a legal form is known to be shortened
    if re.search(r"(.)\1\1|^(.)\2", long) or not (long.startswith(short) or len(short) <= 4):
        return False
    if len(short) == 1:
        return may_be_initial and not is_title(long)
    is_word = len(short) > 2 and (is_given_name(short) or is_in_dictionary(short))
    return not (is_word or short in STOP_WORDS)
