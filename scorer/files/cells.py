"""Converting one cell: to text, to JSON, to a label, and to what a spreadsheet will not run."""

import json
import math
import re
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np

_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_LABEL_WORDS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_DECIMAL_COMMA = re.compile(r"-?\d+,(?!\d{3}$)\d+|0,\d+")  # 1,000 could be either, so is refused
# Apostrophes already there count too, so that unescaping gives back exactly what was written.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?[\d.,]+(?:[eE][+-]?\d+)?%?|[+-]")


class NoValue(str):
    """What a workbook has in place of a value: an error such as #N/A, or a formula never run."""


class StandIn(str):
    """The text of a Parquet value that Python's types would change. A copy gets the value back."""

    value: Any
    """What JSON gets: this text, or a list or a dict."""
    stored: Any
    """An Arrow array of the one value."""


def is_filled(cell: object) -> bool:
    return cell is not None and bool(str(cell).strip())


def as_text(cell: object) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    return as_json(cell) if isinstance(cell, list | dict | bool | np.ndarray) else str(cell)


def as_json(value: object) -> str:
    return _JSON.encode(plain(value))


def plain(value: Any) -> Any:
    """The value with only JSON's types in it. NaN becomes null, and an infinity a text."""
    if type(value) is str:
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, StandIn):
        return plain(value.value)
    if isinstance(value, (np.generic, np.ndarray)):
        return plain(value.tolist())
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (list, tuple)):
        return list(map(plain, value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return {name: plain(getattr(value, name)) for name in _field_names(type(value))}
    return str(value)


@cache
def _field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


def parse_label(cell: object) -> float | None:
    """A finite number, 1 for yes and 0 for no; or None if the cell is not a label."""
    text = str(cell).strip().lower()
    if text in _LABEL_WORDS:
        return _LABEL_WORDS[text]
    try:
        value = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def escape_formula(cell: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _looks_like_formula(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell[1:]) else cell


def _looks_like_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)
