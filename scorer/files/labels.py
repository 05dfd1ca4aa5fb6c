"""Reading a label as people write it."""

import math
import re

_WORDS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_DECIMAL_COMMA = re.compile(r"-?\d+,(?!\d{3}$)\d+|0,\d+")  # 1,000 could be either, so is refused


def parse_label(cell: object) -> float | None:
    """A finite number, 1 for yes and 0 for no; or None."""
    text = str(cell).strip().lower()
    if text in _WORDS:
        return _WORDS[text]
    try:
        value = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
