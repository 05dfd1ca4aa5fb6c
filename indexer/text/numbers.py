"""Reading the numbers in a text, whether in digits or in words."""

import re
from collections.abc import Iterable

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
# Not "first" or "second", which are as often an adverb and a unit of time.
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_WORDS = {
    **{word: value for value, word in enumerate(_UNITS.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 3)},
}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 1e3,
    "million": 1e6,
    "billion": 1e9,
    "trillion": 1e12,
}
NUMBER_WORDS = frozenset({*_WORDS, *_SCALES})
_DIGITS = re.compile(r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,30})(?:\.\d{1,30})?")


def read_numbers(words: Iterable[str]) -> list[float]:
    """The values among folded words. `two hundred and five` is one, and so is `1.5 million`."""
    numbers: list[float] = []
    parts: list[float] = []  # of the number being read, in descending order of size
    room = 0.0  # a following number word joins it only if smaller than this

    def close() -> None:
        if parts:
            numbers.append(round(sum(parts), 9))
            parts.clear()

    for word in words:
        if word in _SCALES:
            room = _SCALES[word]
            smaller = 0.0
            while parts and parts[-1] < room:
                smaller += parts.pop()
            if not smaller:  # nothing to multiply, as in "a dozen"
                close()
            parts.append((smaller or 1) * room)
        elif word in _WORDS:
            if _WORDS[word] >= room:
                close()
            parts.append(_WORDS[word])
            room = 10 if _WORDS[word] >= 20 else 0
        elif word != "and" or room < 100:
            close()
            room = 0
            for digits in _DIGITS.findall(word):
                close()
                parts.append(float(digits.replace(",", "")))
    close()
    return numbers
