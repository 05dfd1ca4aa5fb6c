"""A cell of any type, as the formats without types hold it."""

import json
import math
from dataclasses import asdict, is_dataclass
from typing import Any

import numpy as np


def as_text(cell: object) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    return as_json(cell) if isinstance(cell, list | dict | bool) else str(cell)


def as_json(value: object) -> str:
    return json.dumps(plain(value), ensure_ascii=False)


def plain(value: Any) -> Any:
    """With only JSON's types in it. It has no NaN, so an undefined figure is null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, np.generic):
        return plain(value.item())
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return (
        plain(asdict(value)) if is_dataclass(value) and not isinstance(value, type) else str(value)
    )
