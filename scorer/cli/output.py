"""Results to standard output, and warnings to standard error."""

import json
import math
import sys
from typing import Any


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(_without_nan(value), ensure_ascii=False))


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so an undefined figure is null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
