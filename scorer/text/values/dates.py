"""Reading a date, with its time of day if it has one."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import cache

from scorer.text.values.numerals import in_ascii_digits
from scorer.text.values.value import Value, ValueKind

_MONTH = r"[^\W\d]{3,12}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = re.compile(
    rf"(?:{_MONTH},? )??"  # a day of the week
    r"(?:(?P<year_first>\d{4}(?P<mark>[-/.])\d\d?(?P=mark)\d\d?|(?:1[89]|20)\d{6})"
    r"|(?P<first>\d\d?)(?P<own_mark>[-/.])(?P<second>\d\d?)(?P=own_mark)(?:\d\d){1,2}"
    rf"|(?:{_DAY}[-/ ]?(?:of |de )?{_MONTH}|{_MONTH} {_DAY}),?[-/ ]?(?:de )?(?:\d\d){{1,2}})"
    r"(?P<time>(?:t|,? (?:at )?)\d\d?(?::\d\d|(?= ?[ap]m))[\d:.]* ?(?:[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:[-+]\d\d:?(?:\d\d)?)?)?"
)
_EAST_ASIAN = re.compile(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
_LANGUAGES = "en de fr es it pt nl sv da nb tr pl ru".split()
"""Whose month names are read. An earlier language wins if two use one name."""
_SECONDS_A_DAY = 86_400


def read_date(text: str, day_first: bool | None = None) -> Value | None:
    """None unless the whole text is one date.

    `day_first` is used only for an ambiguous date, such as 03/04/2024. If it is None, that date's
    key gets a question mark, so that it equals no other spelling: either reading may be wrong.
    """
    plain = _plain(text)
    if not (found := _DATE.fullmatch(plain)):
        return None
    is_day_first = bool(found["first"]) and day_first is not False
    if not (moment := _parsed(plain, is_day_first)):
        return None
    key = moment.date().isoformat()
    if found["first"] and day_first is None and moment.month != moment.day <= 12:
        key += "?"
    seconds = (moment - datetime.combine(moment, time())).total_seconds()
    detail = moment.time().isoformat() if found["time"] else ""
    return Value(ValueKind.DATE, key, detail, moment.toordinal() + seconds / _SECONDS_A_DAY)


def shown_day_first(text: str) -> bool | None:
    """The order of a date that can be read in only one way, such as 25/04/2024."""
    found = _DATE.fullmatch(_plain(text))
    if not (found and found["first"]):
        return None
    is_first, is_second = int(found["first"]) > 12, int(found["second"]) > 12
    return is_first if is_first != is_second else None


def _plain(text: str) -> str:
    if not text.isascii():
        text = _EAST_ASIAN.sub(r"\1-\2-\3", in_ascii_digits(unicodedata.normalize("NFKC", text)))
    return " ".join(text.lower().split())


def _parsed(plain: str, is_day_first: bool) -> datetime | None:
    with suppress(ValueError, OverflowError):
        try:
            moment = datetime.fromisoformat(plain.upper())  # many times quicker than dateutil
        except ValueError:
            from dateutil.parser import parse

            if plain.isdigit():
                return None
            english = re.sub(_MONTH + r"|\bde\b", _in_english, plain)
            moment = parse(english.upper(), dayfirst=is_day_first, default=datetime.min)
        if moment.year > 1:  # year 1 is the default, so the text gave no year
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return None


def _in_english(word: re.Match[str]) -> str:
    return "" if word[0] == "de" else _months().get(word[0].rstrip("."), word[0])


@cache
def _months() -> dict[str, str]:
    from babel.dates import get_month_names

    english = get_month_names("abbreviated", locale="en")
    return {
        name.lower().rstrip("."): english[number]
        for language in reversed(_LANGUAGES)
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
