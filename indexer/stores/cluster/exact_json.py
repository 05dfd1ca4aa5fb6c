"""JSON whose decimals keep their spelling, for sending a user's document back as it came."""

import json
from decimal import Decimal
from functools import partial
from typing import Any


class _Numeral(str):
    """A number with a fraction or an exponent, as it was written."""


loads = partial(json.loads, parse_float=_Numeral)
_encode = json.JSONEncoder(ensure_ascii=False).encode


def dumps(value: Any) -> str:
    """Half of a surrogate pair has no UTF-8, so it is escaped."""
    return _dumps(value).encode("utf-8", "backslashreplace").decode()


def _dumps(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_encode(key)}:{_dumps(its)}" for key, its in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_dumps, value)) + "]"
    return value if isinstance(value, _Numeral) else _encode(value)


def decimals(value: Any) -> list[str]:
    """Those of a single value, or of lists of values."""
    if isinstance(value, list):
        return [number for item in value for number in decimals(item)]
    return [value] if isinstance(value, _Numeral) else []


def fits_a_double(number: str) -> bool:
    return Decimal(number) == Decimal(repr(float(number)))
