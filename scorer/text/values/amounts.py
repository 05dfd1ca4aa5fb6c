"""Reading an amount with its sign, its separators, and its currency or unit."""

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from math import isclose
from typing import Any, NamedTuple

from scorer.text.identity import CASED_UNIT, unit_name
from scorer.text.values.numerals import amount, in_ascii_digits
from scorer.text.values.value import Value, ValueKind

_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>[^\d\s.,()+-]{1,4})? ?(?P<inner_sign>(?<![^\W\d])-)?"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?|\.\d+)(?:[eE](?P<exponent>[-+]\d\d?))?"
    r" ?(?P<after>[^\d\s.,()+-]{1,12}[23]?)?(?P<last_sign>-)?(?(open)\))"
)
_MINUS_SIGNS = str.maketrans("\u2212\u2013", "--")


class Conversion(NamedTuple):
    """From some unit to its base unit, as from degrees Celsius to kelvins."""

    base: str
    factor: float
    offset: float = 0

    def of(self, number: Decimal) -> float:
        return self.factor * float(number) + self.offset


def read_amount(text: str, decimal_mark: str = ".") -> Value | None:
    """None unless the whole text is one amount.

    `decimal_mark` is used only for a number that can be read in two ways, such as 1,500.
    """
    plain = in_ascii_digits(unicodedata.normalize("NFKC", text)).translate(_MINUS_SIGNS)
    if not (found := _AMOUNT.fullmatch(plain.strip())):
        return None
    number = amount(found["digits"], decimal_mark)
    before, after = found["before"], found["after"]
    if number is None or (before and (after or not currency_sign(before))):
        return None
    number = number.scaleb(int(found["exponent"] or 0))
    # Accountants write a negative amount in brackets, or with its sign last.
    if found["open"] or "-" in (found["sign"], found["inner_sign"], found["last_sign"]):
        number = -number
    if not after or after == "%" or currency_sign(after):
        return _value(number, detail=currency_sign(before or after or "") or after or "")
    if (conversion := _written_conversion(after)) is None:
        return None
    return _value(Decimal(f"{conversion.of(number):.12g}"), unit=conversion.base)


def shown_decimal_mark(text: str) -> str | None:
    """The decimal mark of a number that can be read in only one way, such as 12,5 or 1.299,00."""
    found = re.search(r"\d([.,])(?:\d{1,2}|\d{4,})(?![\d.,])|(?<!\d)0([.,])\d", text)
    return found and (found[1] or found[2])


def _value(number: Decimal, unit: str = "", detail: str = "") -> Value:
    key = f"{number.normalize() + 0:f} {unit}".strip()  # adding 0 turns -0 into 0
    return Value(ValueKind.AMOUNT, key, detail, float(number))


@lru_cache(maxsize=1024)
def currency_sign(written: str) -> str:
    """The currency's usual sign, so that EUR and € are one. It is empty for anything else."""
    has_sign = any(unicodedata.category(letter) == "Sc" for letter in written)
    return _signs().get(written.upper(), written if has_sign else "") if written else ""


@lru_cache(maxsize=1024)
def currency_nouns(sign: str) -> frozenset[str]:
    """What English calls the currency for short: "pound" and "pounds" for £."""
    from babel.numbers import get_currency_name

    codes = (code for code, its in _signs().items() if its == sign)
    names = (get_currency_name(code, count, "en") for code in codes for count in (1, 2))
    return frozenset(name.split()[-1].lower() for name in names)


@cache
def _signs() -> dict[str, str]:
    from babel import Locale

    english = Locale("en")
    signs = {str(code): english.currency_symbols.get(code, code) for code in english.currencies}
    return signs | {"US$": signs["USD"]}


@lru_cache(maxsize=1024)
def _written_conversion(written: str) -> Conversion | None:
    """Case is ignored, as in 5 KG, unless it tells two units apart, as in mW and MW."""
    is_cased = CASED_UNIT.fullmatch(written)
    is_upper_case = written.isupper() and len(written) > 1 and not is_cased
    written = unit_name(written) if is_cased else re.sub(r"([23])$", r"**\1", written)
    spellings = [written, written.lower(), written[0].lower() + written[1:]]
    fitting = (its for its in spellings[is_upper_case:] if re.fullmatch(r"[°\w/]+(?:\*\*\d)?", its))
    return next(filter(None, map(conversion_of, fitting)), None)


@lru_cache(maxsize=1024)
def conversion_of(unit: str) -> Conversion | None:
    """None if Pint does not know the unit, or if it is logarithmic, as dB is."""
    try:
        zero, one, two = (_unit_registry().Quantity(n, unit).to_base_units() for n in (0, 1, 2))
    except (AttributeError, TypeError, ValueError, AssertionError):  # Pint raises all four
        return None
    factor = one.magnitude - zero.magnitude
    is_linear = isclose(two.magnitude - one.magnitude, factor)
    return Conversion(str(one.units), factor, zero.magnitude) if is_linear else None


@cache
def _unit_registry() -> Any:
    """Pint takes about a second to load, so it waits until a unit is met."""
    from pint import UnitRegistry

    return UnitRegistry()
