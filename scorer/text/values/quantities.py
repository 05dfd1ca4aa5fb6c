"""An amount or a date as a sentence gives it, which may be rough or partial, and comparing two."""

import json
from decimal import Decimal
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from scorer.text.values.amounts import Conversion, currency_sign

CONVERSIONS = {
    unit: Conversion(*its)
    for unit, its in json.loads(Path(__file__).with_name("conversions.json").read_bytes()).items()
}
"""For the units that a sentence can name. They are Pint's figures, but Pint is slow to load."""
_HEDGED_SLACK, _CONVERTED_SLACK = 0.1, 0.02
"""How far apart two amounts may be if one is "about" so much, or if one was converted."""
_NOISE = 1e-9
_INEXACT_UNITS = frozenset(["month", "year", "quarter", "decade", "century"])
"""They are exact multiples of each other, but not of a day."""


class Agreement(Enum):
    EQUAL = auto()
    ROUGH = auto()
    """Both can be true, but one is rounded or less specific."""
    UNEQUAL = auto()
    UNRELATED = auto()
    """They measure different things."""


class Quantity(NamedTuple):
    number: Decimal
    unit: str = ""
    """Its name in CLDR, a currency's sign, or %. It is empty for a count."""
    step: Decimal = Decimal(1)
    """Its precision: 0.1 for 4.5, and 1,000 for 4 thousand."""
    is_ordinal: bool = False
    is_hedged: bool = False
    measure: str = ""
    """What the unit measures, such as `length`."""


Date = dict[str, int]
"""The fields that a date or a time gives, such as `day` and `month`."""


def compare_quantities(first: Quantity, second: Quantity) -> Agreement:
    a, b, steps = float(first.number), float(second.number), (first.step, second.step)
    if first.unit != second.unit:
        units = first.unit, second.unit
        if (converted := _converted(first, second)) is not None:
            return _compare_converted(first, second, *converted)
        if a == b:
            return Agreement.UNEQUAL if all(units) else Agreement.ROUGH
        is_price = not all(units) and any(map(currency_sign, units))
        return Agreement.UNEQUAL if is_price else Agreement.UNRELATED
    if first.number == second.number:
        # As versions and sections, 3.1 and 3.10 are two things. With a unit, they are one amount.
        if not first.unit and steps[0] != steps[1] and max(steps) < 1:
            return Agreement.UNEQUAL
        return Agreement.EQUAL if first.is_ordinal == second.is_ordinal else Agreement.ROUGH
    largest, coarser, slack = max(abs(a), abs(b)), float(max(steps)), -1.0
    if first.is_hedged != second.is_hedged:
        slack = _HEDGED_SLACK * largest
    elif steps[0] != steps[1] and (first.unit or coarser > 1) and largest >= 5 * coarser:
        slack = coarser / 2  # one is the other, rounded
    return Agreement.ROUGH if abs(a - b) <= slack else Agreement.UNEQUAL


def compare_dates(first: tuple[Date, ...], second: tuple[Date, ...]) -> Agreement:
    """Each has its possible meanings: two for 03/05/2024, and for 3:30."""
    if first == second:
        return Agreement.EQUAL
    # Two dates in one style are meant in the same way.
    both = (
        list(zip(first, second, strict=True))
        if len(first) == len(second)
        else [(a, b) for a in first for b in second]
    )
    fits = [all(a[key] == b[key] for key in keys) for a, b in both if (keys := a.keys() & b.keys())]
    if not fits:
        return Agreement.UNRELATED
    return Agreement.ROUGH if any(fits) else Agreement.UNEQUAL


def _compare_converted(first: Quantity, second: Quantity, a: float, b: float) -> Agreement:
    apart = abs(a - b) / max(abs(a), abs(b), 1e-300)
    if apart <= _NOISE and (first.unit in _INEXACT_UNITS) == (second.unit in _INEXACT_UNITS):
        return Agreement.EQUAL
    slack = _HEDGED_SLACK if first.is_hedged != second.is_hedged else _CONVERTED_SLACK
    return Agreement.ROUGH if apart <= slack else Agreement.UNEQUAL


def _converted(first: Quantity, second: Quantity) -> tuple[float, float] | None:
    """Both in one base unit, if they measure one thing."""
    if not (first.unit and second.unit) or first.measure != second.measure:
        return None
    a, b = CONVERSIONS.get(first.unit), CONVERSIONS.get(second.unit)
    return (a.of(first.number), b.of(second.number)) if a and b and a.base == b.base else None
