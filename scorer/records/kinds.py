"""What sort of values a column holds, and reading its numbers and dates."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import date
from enum import StrEnum

import numpy as np

from indexer.arrays import Array
from indexer.text.stop_words import STOP_WORDS
from indexer.text.tokens import folded_tokens

_PLACEHOLDERS = {"n / a", "# n / a", "null", "nan", "none", "unknown", "-", "- -", "?"}
_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_AMOUNT = re.compile(r"(?:[a-z]{3} ?)?(-?\d[\d.,' ]*?) ?(?:[a-z]{3}|%)?")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?e[+-]\d\d?")
_FRACTION = re.compile(r"[.,](\d{1,2}|\d{4,})$")
_TIME_OF_DAY = re.compile(r"[t ]\d\d?:\d\d.*")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MOST = 0.75
_SAMPLE = 500
_LONG_WORDS, _SENTENCE_WORDS, _SENTENCE_GRAMMAR = 30, 3.5, 0.1
_IN_NAMES = set("a an and at by d de for from in m of on s t the to with".split())
"""Titles and initials have these. The other stop words are the mark of a sentence."""
_MONEY = re.compile(r"price|cost|amount|total|salary", re.IGNORECASE)
_MEASURES = re.compile(rf"{_MONEY.pattern}|weight|height|length|width", re.IGNORECASE)


class Kind(StrEnum):
    NAME = "name"
    PROSE = "prose"
    LONG_TEXT = "long text"
    CODE = "code"
    NUMBER = "number"
    DATE = "date"


WORDED = (Kind.NAME, Kind.PROSE, Kind.LONG_TEXT)


def words_of(cell: str) -> list[str]:
    """Folded, without punctuation. Other signs stay, since C++ is not C#."""
    tokens = folded_tokens(cell)
    if _ERROR.fullmatch(cell) or (len(tokens) < 5 and " ".join(tokens) in _PLACEHOLDERS):
        return []
    return [
        token.replace("'", "")
        for token in tokens
        if token[0].isalnum() or token == "#" or unicodedata.category(token[0])[0] == "S"
    ]


def kind_of(heading: str, cells: Sequence[str]) -> Kind:
    filled = [cell for cell in cells if cell]
    sample = sorted(filled)[:: len(filled) // _SAMPLE + 1]

    def most(holds: Callable[[str], object]) -> bool:
        return sum(map(bool, map(holds, sample))) > _MOST * len(sample)

    if most(days_of):
        return Kind.DATE
    if most(lambda cell: amount_of(cell) is not None) and _are_amounts(heading, sample):
        return Kind.NUMBER
    if most(_is_code):
        return Kind.CODE
    words = [word for cell in sample for word in words_of(cell)]
    if len(words) > _LONG_WORDS * len(sample):
        return Kind.LONG_TEXT
    grammar = sum(word in STOP_WORDS and word not in _IN_NAMES for word in words)
    is_prose = grammar > _SENTENCE_GRAMMAR * len(words)
    return Kind.PROSE if is_prose and len(words) > _SENTENCE_WORDS * len(sample) else Kind.NAME


def amount_of(cell: str) -> float | None:
    """1,299.50 and 1.299,50 are one amount. Three digits after a mark are thousands."""
    cell = unicodedata.normalize("NFKC", cell).strip().lower()
    if _EXPONENT.fullmatch(cell):
        return float(cell.replace(",", "."))
    bare = "".join(c for c in cell if unicodedata.category(c) != "Sc")
    if not (found := _AMOUNT.fullmatch(" ".join(bare.split()))) or len(found[1]) > 30:
        return None
    fraction = _FRACTION.search(found[1]) or re.search(r"(?<=^0)[.,](\d+)$", found[1])
    whole = re.sub(r"[^\d-]", "", found[1][: fraction.start()] if fraction else found[1])
    return float(f"{whole}.{fraction[1] if fraction else 0}")


def is_money(heading: str, cells: Sequence[str]) -> bool:
    signs = (any(unicodedata.category(c) == "Sc" for c in cell) for cell in cells[:_SAMPLE])
    return bool(_MONEY.search(heading)) or any(signs)


def closeness(a: Array, b: Array) -> Array:
    """1 for equal amounts, and 0 if one is half the other or less. NaN stays NaN."""
    apart = np.abs(a - b) / np.maximum(np.maximum(np.abs(a), np.abs(b)), 1e-300)
    close: Array = np.maximum(1 - 2 * apart, 0)
    return close


def days_of(cell: str) -> frozenset[date]:
    """The days that a cell may mean: two for 01/02/2024, and none if it is not a date."""
    text = _ORDINAL.sub("", _TIME_OF_DAY.sub("", cell.lower()))
    parts = re.findall(r"\d+|[^\W\d]+", text)
    named = [part for part in parts if part[:3] in _MONTHS]
    numbers = [part for part in parts if part.isdecimal() and len(part) <= 4]
    if len(parts) != 3 or len(named) + len(numbers) != 3 or named[1:]:
        return frozenset()
    if named:
        numbers.insert(1, str(_MONTHS.index(named[0][:3]) + 1))
    a, b, c = numbers
    readings = [(a, b, c)] if len(a) == 4 else [(c, b, a)] if named else [(c, b, a), (c, a, b)]
    return frozenset(filter(None, (_day(*reading) for reading in readings)))


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _are_amounts(heading: str, sample: Sequence[str]) -> bool:
    """Whole numbers such as years and postcodes are codes: being near says nothing."""
    marked = sum(
        bool(re.search(r"^-|^[^.]*\d[.,](?!0$)\d+\D*$", cell) or "E+" in cell.upper())
        or any(unicodedata.category(c) == "Sc" for c in cell)
        for cell in sample
    )
    return marked > len(sample) / 10 or bool(_MEASURES.search(heading))


def _is_code(cell: str) -> bool:
    words = words_of(cell)
    digits, size = sum(map(str.isdigit, "".join(words))), len("".join(words))
    return (
        digits > 0
        and size <= 40
        and (2 * digits > size or (len(cell.split()) == 1 and "@" not in cell))
    )
