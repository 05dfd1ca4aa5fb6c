"""Reading dates and times, however they are spelt."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MONTHS = (
    "january february march april may june july august september october november december".split()
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_TO_NINTH = "first second third fourth fifth sixth seventh eighth ninth".split()
ORDINALS = {
    word: number
    for number, word in enumerate(
        [
            *_TO_NINTH,
            *"tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth".split(),
            *("seventeenth", "eighteenth", "nineteenth", "twentieth"),
            *(f"twenty-{word}" for word in _TO_NINTH),
            *("thirtieth", "thirty-first"),
        ],
        1,
    )
}
_HOURS = "one two three four five six seven eight nine ten eleven twelve".split()

_MONTH = f"(?P<month>{'|'.join([*_MONTHS, 'sept', *(month[:3] for month in _MONTHS)])})"
_SPELT_DAY = "|".join(word.replace("-", "[- ]") for word in reversed(ORDINALS))
_DAY = rf"(?P<day>(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?|{_SPELT_DAY})"
_YEAR = r"(?P<year>[12]\d{3})"
_AND_YEAR = rf"(?:\.?\s*[,-]?\s*{_YEAR})?"
_HOUR = rf"(?P<hour>2[0-3]|[01]?\d|{'|'.join(_HOURS)})"
_PATTERNS = [
    re.compile(rf"(?<![\w.,:/]){pattern}(?![\w/]|[.,:]\d)", re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"{_YEAR}[-/.](?P<month>1[0-2]|0?[1-9])[-/.]{_DAY}",
        r"(?P<either>\d\d?)([-/.])(?P<other>\d\d?)\2(?P<year>[12]\d{3}|\d\d(?<!\.\d\d))",
        rf"{_DAY}(?:\s+of\s+|\s*-?\s*){_MONTH}{_AND_YEAR}",
        rf"{_MONTH}\.?\s+(?:the\s+)?{_DAY}{_AND_YEAR}",
        rf"{_MONTH}\.?(?:\s*,|\s+of)?\s+{_YEAR}",
        rf"{_HOUR}(?:[:.](?P<minute>[0-5]\d))?\s*(?P<half>[ap])\.?m",
        rf"{_HOUR}(?::(?P<minute>[0-5]\d)|\s+o'clock)",
        r"(?P<shift>last|next|this)\s+(?P<period>week|weekend|month|quarter|year)",
    )
]
_CUES = frozenset(
    [
        *_MONTHS,
        *(month[:3] for month in _MONTHS),
        *"sept am pm m o'clock week weekend month quarter year".split(),
    ]
)

Reading = dict[str, object]
"""The fields that a date gives, such as `day` and `month`."""

_SINGLE_WORDS: dict[str, Reading] = {
    **{month: {"month": number} for number, month in enumerate(_MONTHS, 1)},
    **{form: {"weekday": day} for day in _WEEKDAYS for form in (day, f"{day}s")},
    **{form: {"weekday": d} for d in _WEEKDAYS[:5] for form in (d[:3], d[:4], d[:5])},
    **{word: {"days ahead": n} for n, word in enumerate(["yesterday", "today", "tomorrow"], -1)},
    **{word: {"season": word} for word in ("spring", "summer", "autumn", "winter")},
    **{word: {"minutes": 720} for word in ("noon", "midday")},
    "tonight": {"days ahead": 0},
    "midnight": {"minutes": 0},
}
_ALSO_COMMON_WORDS = ("may", "march", "wed", "spring")
_BEFORE_A_DATE = frozenset("in of on since by until till from before after last next".split())


class Date(NamedTuple):
    start: int
    end: int
    readings: tuple[Reading, ...]
    """Two for 03/05/2024, and for 3:30."""


def may_have_date(forms: list[str]) -> bool:
    """A quick test, since most texts have none."""
    return not _CUES.isdisjoint(forms) or any(form[0].isdigit() for form in forms)


def find_dates(text: str, start: int, end: int) -> Iterator[Date]:
    """Dates of several parts. Where two overlap, the earlier and then the longer should win."""
    for pattern in _PATTERNS:
        for match in pattern.finditer(text, start, end):
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            if readings := _readings(parts):
                yield Date(*match.span(), readings)


def single_word(form: str, previous: str, is_capitalized: bool) -> tuple[Reading, ...]:
    if form not in _SINGLE_WORDS:
        return ()
    is_plain = form not in _ALSO_COMMON_WORDS or is_capitalized or previous in _BEFORE_A_DATE
    return (_SINGLE_WORDS[form],) if is_plain else ()


def compare(first: tuple[Reading, ...], second: tuple[Reading, ...]) -> bool | None:
    """Whether two dates can be the same; None if they give no field in common."""
    outcomes = [
        all(a[field] == b[field] for field in shared)
        for a in first
        for b in second
        if (shared := a.keys() & b.keys())
    ]
    if len(first) == len(second) == len(outcomes) // 2:  # two in one style are read alike
        return outcomes[0] or outcomes[3]
    return any(outcomes) if outcomes else None


def _readings(parts: dict[str, str]) -> tuple[Reading, ...]:
    if "period" in parts:
        return ({parts["period"]: parts["shift"]},)
    if hour := parts.get("hour"):
        hours = int(hour) if hour.isdigit() else _HOURS.index(hour) + 1
        halves = parts.get("half") or ("ap" if 0 < hours <= 12 and hour[0] != "0" else "")
        options = [hours % 12 + 12 * (half == "p") for half in halves] or [hours]
        return tuple({"minutes": 60 * h + int(parts.get("minute", 0))} for h in options)
    fields: Reading = {}
    if year := parts.get("year"):
        fields["year"] = int(year) + (0 if len(year) == 4 else 1900 if year > "50" else 2000)
    if "either" in parts:
        both = int(parts["either"]), int(parts["other"])
        orders = [(day, month) for day, month in (both, both[::-1]) if month <= 12 and day <= 31]
        return tuple(fields | {"day": day, "month": month} for day, month in orders)
    month = parts["month"]
    fields["month"] = (
        int(month) if month.isdigit() else [m[:3] for m in _MONTHS].index(month[:3]) + 1
    )
    if day := parts.get("day"):
        fields["day"] = ORDINALS.get(day.replace(" ", "-")) or int(day.rstrip("stndrh"))
    return (fields,)
