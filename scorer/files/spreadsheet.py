"""Keeping a text that looks like a formula from running when a CSV file is opened."""

import re

# Apostrophes already there count too, so that unescaping gives back exactly what was written.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?[\d.,]+(?:[eE][+-]?\d+)?%?|[+-]")


def escape_formula(cell: str) -> str:
    return f"'{cell}" if _looks_like_formula(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell[1:]) else cell


def _looks_like_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)
