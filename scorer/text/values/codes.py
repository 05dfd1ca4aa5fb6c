"""Reading what names a thing exactly: a code, a phone number, an email address, a link or a DOI."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import unquote

from scorer.text.values.numerals import in_ascii_digits
from scorer.text.values.value import Value, ValueKind

_DOI = re.compile(r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi:? ?)?(10\.\d{4,9}/\S+?)\.?")
_LINK = re.compile(r"(?:https?://(?:www\.)?|www\.|(?=[\w.-]+\.[a-z]{2,}/))(\S+?)/?")
_EMAIL = re.compile(r"(?:mailto:)?<?([^\s@<]+@[^\s@]+\.\w+)>?")
_PHONE = re.compile(r"\(?(?:\+ ?|00(?=[1-9]\d{0,2}[ -])|00(?=[1-9]\d{9}))?[\d(][\d ()./-]{5,22}\d")
_SHORTEST_PHONE, _WITH_AREA_CODE, _LONGEST_CODE = 7, 10, 64
_IGNORED_SEPARATOR = re.compile(r"(?<=[^\W\d])[-_ ./#]+(?=\w)|(?<=\d)[-_ ./]+(?=[^\W\d])|^#")
"""KX-TG 6700 is KXTG6700. Between digits a separator stays, since 1-23 is not 12-3."""


def read_code(text: str, countries: Collection[str] = ()) -> Value | None:
    """None unless the whole text is one code.

    `countries` are the calling codes that a phone number may start with although it has no plus.
    """
    plain = in_ascii_digits(unicodedata.normalize("NFKC", text)).strip().casefold()
    if doi := _DOI.fullmatch(unquote(plain)):
        return Value(ValueKind.DOI, doi[1])
    if email := _EMAIL.fullmatch(plain):
        return Value(ValueKind.CODE, email[1])
    if link := _LINK.fullmatch(plain):
        # Case tells short links apart, unless the whole cell was typed in one case.
        path = text.strip().rstrip("/")[-len(link[1]) :].partition("/")[2]
        return Value(ValueKind.CODE, link[1], "" if path.isupper() or path.islower() else path)
    if len(plain) > 2 * _LONGEST_CODE:
        return None
    plain = plain.rstrip(".,;: ")
    if whole := re.fullmatch(r"0*(\d+?)(?:\.0)?", plain):  # as a spreadsheet may have left it
        plain = plain if plain.startswith("00") and len(plain) > 11 else whole[1]
    if phone := _read_phone(plain, countries):
        return phone
    digits, size = sum(map(str.isdigit, plain)), sum(map(str.isalnum, plain))
    is_code = digits and size <= _LONGEST_CODE and (2 * digits >= size or " " not in plain)
    if not is_code:
        return None
    return Value(ValueKind.CODE, re.sub(r"[-\u2013 ]+", "-", _IGNORED_SEPARATOR.sub("", plain)))


def _read_phone(plain: str, countries: Collection[str]) -> Value | None:
    """The key is the national number. Any long run of grouped digits is read in this way."""
    digits = re.sub(r"\D", "", plain)
    is_dotted = re.search(r"\.\d(?!\d)|^\d+\.\d+$|^(?:\d{1,3}\.){3}\d{1,3}$", plain)
    if not _PHONE.fullmatch(plain) or len(digits) < _SHORTEST_PHONE or is_dotted:
        return None  # a version, a fraction or an IP address is dotted
    if plain[0] not in "+(0" and len(digits) < _WITH_AREA_CODE:
        # It may be any code. 12-345-678 may be written 12345678, but it is not 123-45-678.
        return Value(ValueKind.CODE, digits, "" if plain.isdigit() else re.sub(r"\D+", "-", plain))
    is_international = "+" in plain or digits.startswith("00")
    digits = digits.lstrip("0")
    if is_international or digits.startswith(tuple(countries)):
        import phonenumbers

        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(f"+{digits}")
            is_possible = phonenumbers.is_possible_number_with_reason(number) == 0
            if is_possible if is_international else phonenumbers.is_valid_number(number):
                return Value(ValueKind.CODE, str(number.national_number), str(number.country_code))
    return Value(ValueKind.CODE, digits)
