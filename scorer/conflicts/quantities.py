"""Reading a number with its unit of measure, and telling whether two are the same amount."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from indexer.text.numbers import NUMBER_WORDS, read_numbers
from indexer.text.tokens import Token
from scorer.conflicts.dates import ORDINALS

_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond": 1e-3,
        "sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day": 86_400,
        "week wk": 604_800,
        "fortnight": 1_209_600,
        "month": 2_629_800,
        "year yr": 31_557_600,
        "decade": 315_576_000,
    },
    "length": {
        "mm millimeter millimetre": 1e-3,
        "cm centimeter centimetre": 0.01,
        "m meter metre": 1,
        "km kilometer kilometre": 1e3,
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yard yd": 0.9144,
        "mile mi": 1609.344,
    },
    "mass": {
        "mcg microgram": 1e-6,
        "mg milligram": 1e-3,
        "g gram": 1,
        "kg kilo kilogram": 1e3,
        "tonne": 1e6,
        "oz ounce": 28.35,
        "lb": 453.6,
    },
    "volume": {"ml milliliter millilitre": 1e-3, "l liter litre": 1, "gallon": 3.785},
    "data": {"kb kilobyte": 1, "mb megabyte": 1e3, "gb gigabyte": 1e6, "tb terabyte": 1e9},
    "percent": {"% percent pct": 1},
    "money dollar": {"$ dollar usd buck": 1, "cent": 0.01},
    "money euro": {"€ euro eur": 1},
    "money pound": {"£ gbp": 1},
}
_MEASURES = {
    form: (measure, size)
    for measure, sizes in _UNITS.items()
    for names, size in sizes.items()
    for name in names.split()
    for form in (f"{name}s", name)
} | {"ms": ("time", 1e-3)}
_ABBREVIATED = {"k": 1e3, "m": 1e6, "mn": 1e6, "mln": 1e6, "b": 1e9, "bn": 1e9, "bln": 1e9}
_OTHER_WORDS = {"half": 0.5, "twice": 2, **ORDINALS}
_HEDGES = frozenset(
    "about around roughly approximately nearly almost some over under than least ~".split()
)
_DIGITS = re.compile(r"(\d{1,3}(?:,\d{3}){1,6}|\d{1,20})(?:[.,](\d{1,20}))?([a-z]*)")
_HEDGED_SLACK, _CONVERTED_SLACK = 0.1, 0.02


class Quantity(NamedTuple):
    value: float
    """In the measure's base unit."""
    measure: str
    """Empty for a count."""
    step: float
    """How finely it is written: 0.1 for 4.5."""
    size: float
    """Of the unit as written."""
    is_hedged: bool


def can_start(form: str) -> bool:
    return form[0].isdigit() or form in NUMBER_WORDS or form in _OTHER_WORDS


def read_quantity(tokens: Sequence[Token], at: int) -> tuple[Quantity, int, int] | None:
    """The quantity whose number starts at a token, with its first token and its last plus 1."""
    forms = [token.form for token in tokens[at : at + 16]] + [""] * 4
    before = [*(token.form for token in reversed(tokens[max(at - 2, 0) : at])), "", ""]
    is_money = before[0] in ("$", "€", "£")
    if (read := _read_value(forms, is_money)) is None:
        return None
    value, step, length, suffix = read
    if forms[length : length + 3] == ["and", "a", "half"]:
        value, length = value + 0.5, length + 3
    is_joined = before[0] == "-" and tokens[at - 1].end == tokens[at].start
    is_negative = before[0] == "minus" or (
        is_joined and (at == 1 or tokens[at - 2].end < tokens[at - 1].start)
    )
    unit = before[0] if is_money else suffix
    if forms[length : length + 2] == ["per", "cent"]:
        unit, length = "%", length + 2
    elif not unit:
        skipped = forms[length] == "-" or (value == 0.5 and forms[length] in ("a", "an"))
        if forms[length + skipped] in _MEASURES and forms[0] not in ORDINALS:
            unit, length = forms[length + skipped], length + skipped + 1
    measure, size = _MEASURES.get(unit, ("", 1))
    value *= -size if is_negative else size
    quantity = Quantity(value, measure, step * size, size, before[is_money] in _HEDGES)
    return quantity, at - (is_money or is_negative), at + length


def same_amount(first: Quantity, second: Quantity) -> bool | None:
    """None if they measure different things."""
    if first.measure != second.measure:
        is_money = first.measure.startswith("money") and second.measure.startswith("money")
        if is_money and first.value == second.value:
            return False
        is_bare = {first.measure[:5], second.measure[:5]} == {"", "money"}
        if not is_bare:
            return first.value / first.size == second.value / second.size or None
    largest, slack = max(abs(first.value), abs(second.value)), 0.0
    coarser = max(first.step, second.step)
    if first.is_hedged != second.is_hedged:
        slack = _HEDGED_SLACK * largest
    elif first.size != second.size:
        slack = _CONVERTED_SLACK * largest
    elif first.step != second.step and (first.measure or coarser > 1) and largest >= 5 * coarser:
        slack = coarser / 2  # one is the other, rounded
    return abs(first.value - second.value) <= slack + 1e-12 * largest


def _read_value(forms: list[str], is_money: bool) -> tuple[float, float, int, str] | None:
    """The value, its step, how many tokens it takes, and any unit written onto it."""
    if forms[0][0].isdigit():
        return _read_digits(forms, is_money)
    if forms[0] not in NUMBER_WORDS:
        halved = read_numbers(forms[2:3]) if forms[:2] == ["half", "a"] else []
        return _OTHER_WORDS[forms[0]] * (halved or [1])[0], 1, 3 if halved else 1, ""
    length, value = 1, read_numbers(forms[:1])[0]
    for end, form in enumerate(forms[1:], 2):
        if form in ("and", "-"):
            continue
        values = read_numbers(word for word in forms[:end] if word != "-")
        if form in ("first", "second") and value in range(20, 100, 10) and forms[end - 2] == "-":
            return value + ORDINALS[form], 1, end, ""
        if form not in NUMBER_WORDS or len(values) > 1:
            break
        length, value = end, values[0]
    if forms[length] == "point" and forms[length + 1] in NUMBER_WORDS:
        scale = _scale(forms[length + 2])
        tenths = read_numbers([forms[length + 1]])[0]
        return (value + tenths / 10) * scale, scale / 10, length + 2 + (scale > 1), ""
    return value, _scale(forms[length - 1]), length, ""


def _read_digits(forms: list[str], is_money: bool) -> tuple[float, float, int, str] | None:
    if not (match := _DIGITS.fullmatch(forms[0])):
        return None
    whole, decimals, suffix = match[1].replace(",", ""), match[2] or "", match[3]
    value, step, length = float(f"{whole}.{decimals}"), 10.0 ** -len(decimals), 1
    if forms[1] == "/" and forms[2] in ("2", "3", "4", "8") and value < int(forms[2]):
        return value / int(forms[2]), step, 3, ""
    if (scale := _scale(forms[1])) > 1 or (is_money and forms[1] in _ABBREVIATED):
        scale, length = _ABBREVIATED.get(forms[1], scale), 2
    elif suffix in _ABBREVIATED and (is_money or suffix not in ("m", "b")):
        scale, suffix = _ABBREVIATED[suffix], ""
    elif suffix not in ("", "st", "nd", "rd", "th", "s") and suffix not in _MEASURES:
        return None
    return value * scale, step * scale, length, suffix if suffix in _MEASURES else ""


def _scale(form: str) -> float:
    is_scale = form in ("dozen", "hundred", "thousand", "million", "billion", "trillion")
    return read_numbers([form])[0] if is_scale else 1
