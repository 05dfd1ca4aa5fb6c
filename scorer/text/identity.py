"""Whether two texts are one text: equal but for case, spacing and invisible characters."""

import re
import unicodedata

from indexer.text.tokens import folded_tokens, located_tokens
from scorer.text.markup import INVISIBLE

CASED_UNIT = re.compile(r"(?<![^\W\d])(?:[mM](?:W|Wh|V|J|Hz|Pa|\u03a9)|[kKMGT][bB](?:ps)?)\b")
"""Units whose case matters: milli against mega, and bits against bytes."""

_BLANK_BYTES = bytes([*range(33), 127])
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")


def identity(text: str) -> str:
    """A key for grouping texts: those with the same key are identical. It is empty if blank."""
    return " ".join([*_tokens(text), *(unit for _, unit in _units(text))])


def are_identical(first: str, second: str) -> bool:
    """More lenient than `identity` in one way: "5 mw" is identical to both "5 mW" and "5 MW"."""
    if first.isascii() and second.isascii() and _visible(first) != _visible(second):
        return False  # as for most pairs, and without tokenising them
    return _tokens(first) == _tokens(second) and not _changes_a_unit(first, second)


def _visible(ascii_text: str) -> bytes:
    return ascii_text.encode().lower().translate(None, _BLANK_BYTES)


def _tokens(text: str) -> list[str]:
    if text.isascii():
        return folded_tokens(text)
    text = unicodedata.normalize("NFC", INVISIBLE.sub("", text)).translate(_TYPOGRAPHY).casefold()
    return [text[token.start : token.end] for token in located_tokens(text)]


def _units(text: str) -> list[tuple[int, str]]:
    """Each `CASED_UNIT`, with the number of digits before it, which locates it in either text."""
    units, digits, done = [], 0, 0
    for unit in CASED_UNIT.finditer(text):
        digits += sum(map(str.isdigit, text[done : unit.start()]))
        done = unit.start()
        units.append((digits, unit_name(unit[0])))
    return units


def unit_name(unit: str) -> str:
    """A `CASED_UNIT` in one spelling: kB and KB are one unit."""
    return unit.replace("K", "k")


def _changes_a_unit(first: str, second: str) -> bool:
    ours, theirs = (
        {(digits, unit.lower()): unit for digits, unit in _units(text)} for text in (first, second)
    )
    return any(theirs.get(place, unit) != unit for place, unit in ours.items())
