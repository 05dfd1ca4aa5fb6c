"""The bare numbers of an English text, for features that count them in every pair.

Reading a whole text takes too long for that, so the reader is given only its runs of numerals.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from scorer.text.languages import ENGLISH
from scorer.text.reader import read
from scorer.text.tokens import TokenKind

_DIGITS = re.compile(r"\d{1,30}(?:\.\d{1,30})?")


def read_numbers(words: Sequence[str]) -> list[float]:
    """The values among folded words. `two hundred and five` is one, and so is `1.5 million`."""
    if not any(map(is_numeral, words)):
        return []
    runs = (tuple(run) for is_part, run in groupby(words, _may_be_in_a_number) if is_part)
    return [number for run in runs for number in _numbers_in(run)]


@lru_cache(maxsize=1 << 15)
def is_numeral(word: str) -> bool:
    """It leaves out "first" and "second", which are as often an adverb and a unit of time."""
    if term := ENGLISH.terms.get((word,)):
        return term.kind in ("number", "ordinal", "scale") and word not in ("first", "second")
    return not word.isalpha() and any(map(str.isdigit, word))


def _may_be_in_a_number(word: str) -> bool:
    return word == "and" or is_numeral(word)


@lru_cache(maxsize=1 << 12)
def _numbers_in(run: tuple[str, ...]) -> list[float]:
    # The words have lost their punctuation, so a comma keeps "3, 100" from being read as 3,100.
    text, numbers = " ".join(f", {w}" if w[0].isdigit() else w for w in run), []
    for token in read(text, ENGLISH).values:
        if token.kind is TokenKind.NUMBER and token.quantity:
            numbers.append(float(token.quantity.number))
        else:  # a code or a date
            numbers += map(float, _DIGITS.findall(token.written))
    return numbers
