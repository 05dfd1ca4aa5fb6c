"""Reading a number in digits of any script, with any country's marks."""

import re
import unicodedata
from decimal import Decimal

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])\d{2,3}(?=\1))*([.,' ])\d{3}")
_ARABIC_MARKS = str.maketrans("\u066b\u066c\u2019", ".''")
_MOST_DIGITS = 25


def in_ascii_digits(text: str) -> str:
    if text.isascii():
        return text
    plain = "".join(str(unicodedata.decimal(char, char)) for char in text)
    return plain.translate(_ARABIC_MARKS)


def amount(written: str, decimal_mark: str) -> Decimal | None:
    """None for a label that only looks like a number, such as 007 or 1.2.3.

    Most numbers show which mark is the decimal one. For "1,500", the language decides.
    """
    written = "0" * written.startswith(".") + in_ascii_digits(written)
    if len(written) > _MOST_DIGITS or re.match(r"0\d\d", written):
        return None
    whole, fraction = written, ""
    if last := re.fullmatch(r"(.*)([.,])(\d+)", written):
        before, mark, after = last.groups()
        may_group = _GROUPED.fullmatch(written) and not set(before) & (set(".,' ") - {mark})
        if not (may_group and (mark in before or mark != decimal_mark)):
            whole, fraction = before, after
            if mark in before:
                return None
    if not (whole.isdigit() or _GROUPED.fullmatch(whole)):
        return None
    return Decimal(f"{re.sub('[^0-9]', '', whole)}.{fraction}")
