"""Cutting a text into everything in it that can carry meaning, and telling what sort each is."""

import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

from scorer.conflicts.reading import Place
from scorer.conflicts.small_words import BOUNDS, PHRASES
from scorer.text.identity import CASED_UNIT, unit_name

_PHRASE_FORMS = {f"phrase{number}": form for number, form in enumerate(PHRASES)}
_PHRASES = "|".join(f"(?P<{name}>{PHRASES[form]})" for name, form in _PHRASE_FORMS.items())
_PIECES = re.compile(
    r"(?P<link>(?<![\w.+-])(?:(?:https?://|www\.)\S*[\w/]|[\w.+-]{0,64}@\w+(?:[.-]\w+)*))"
    rf"|(?<![\w'])(?i:{_PHRASES})"
    r"|(?P<emoticon>(?<!\S)[:;]-?[()DP/](?!\S))"
    r"|(?P<word>(?:[^\W\d_]\.){2,}(?!\w)"
    r"|[^\W_]+(?:(?:['\u2019\u0300-\u036f]|(?<=\d)[.,](?=\d))[^\W_]*)*)"
    r"|(?P<sign>[<>!=]=|<>|(?P<emoji>[\u2600-\u2bff\U0001f300-\U0001faff])(?P=emoji)*|\S)"
)
_PROSE_MARKS = frozenset(
    ".,;:!?\"'()[]{}_`|\\\u2018\u2019\u201c\u201d\u2026\u00ab\u00bb\u2022\u00b7\u00a1\u00bf"
)
_DASHES = frozenset("-/\u2013\u2014")
_ACCENTS = re.compile("[\u0300-\u036f]")
_ARTICLES = frozenset(["a", "an", "the"])


class Sort(Enum):
    WORD = auto()
    """In Latin letters."""
    CAPITALIZED = auto()
    """A word whose capital letter marks a name or an acronym."""
    CODE = auto()
    """With a digit in it."""
    LINK = auto()
    SIGN = auto()
    EMOJI = auto()
    FOREIGN = auto()
    """In another script."""


class Piece(NamedTuple):
    form: str
    place: Place
    sort: Sort
    is_capital: bool = False


def pieces_of(text: str) -> list[Piece]:
    """All but the articles and the punctuation of prose."""
    matches = list(_PIECES.finditer(text))
    # In a headline or a shout, a capital does not mark a name.
    case_tells = any(match[0][0].islower() and len(match[0]) > 1 for match in matches)
    pieces, starts_sentence = [], True
    for match in matches:
        written = match[0]
        if match.lastgroup == "word":
            form, sort = _word(written, starts_sentence, case_tells)
            if CASED_UNIT.search(written) and re.search(
                r"\d ?$", text[max(match.start() - 2, 0) : match.start()]
            ):
                form, sort = unit_name(written), Sort.CODE
            if sort is not Sort.WORD or form not in _ARTICLES or _is_a_letter(text, match):
                pieces.append(Piece(form, match.span(), sort, written[0].isupper()))
        elif match.lastgroup == "link":
            form = written.lower() if "@" in written else written.split("//")[-1].rstrip("/")
            pieces.append(Piece(form, match.span(), Sort.LINK))
        elif phrase := _PHRASE_FORMS.get(match.lastgroup or ""):
            pieces.append(Piece(phrase, match.span(), Sort.SIGN if phrase in BOUNDS else Sort.WORD))
        elif match.lastgroup == "emoticon":
            pieces.append(Piece(written, match.span(), Sort.EMOJI))
        elif not _is_idle(text, match):
            is_emoji = unicodedata.category(written[0]) in ("So", "Sk") and written != "\u00b0"
            form = "-" if written in "\u2013\u2014" else written
            pieces.append(Piece(form, match.span(), Sort.EMOJI if is_emoji else Sort.SIGN))
        starts_sentence = written in '.!?:"'
    return pieces


def _word(written: str, starts_sentence: bool, case_tells: bool) -> tuple[str, Sort]:
    form = written.casefold().replace("\u2019", "'").rstrip("'")
    if not form.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFD", form))
        if max(plain) <= "\u024f":
            form = plain
        elif not any(map(str.isdigit, form)):
            return unicodedata.normalize("NFC", form), Sort.FOREIGN
    if not form.isalpha() and any(map(str.isdigit, form)):
        return unit_name(written) if CASED_UNIT.search(written) else form, Sort.CODE
    form = form.replace(".", "")
    is_acronym = written.isupper() and len(written) > 1
    is_marked = written[0].isupper() and case_tells and (is_acronym or not starts_sentence)
    return form, Sort.CAPITALIZED if is_marked and form.partition("'")[0] != "i" else Sort.WORD


def _is_a_letter(text: str, match: re.Match[str]) -> bool:
    """The "a" of "plan a" and "a + b"."""
    return (
        len(match[0]) == 1 and not text[match.end() : match.end() + 2].strip("\"' ")[:1].isalnum()
    )


def _is_idle(text: str, match: re.Match[str]) -> bool:
    mark, (start, end) = match[0], match.span()
    before, after = text[max(start - 3, 0) : start], text[end : end + 3]
    if mark in _DASHES:
        left, right = before.rstrip()[-1:], after.lstrip()[:1]
        is_minus = after[:1].isdigit() and not before[-1:].isalnum()
        is_phone = mark == "-" and len(before + after) == 6 and (before + after).isdigit()
        is_arithmetic = left.isdigit() and right.isdigit() and not is_phone
        is_suffix = before[-1:].isupper() and not after[:1].isalnum() and after[:1] != mark
        return not (is_minus or is_arithmetic or is_suffix)
    if mark == ">" and not before:  # a quoted reply
        return after[1:2].isalpha()
    if mark in ("!", "?") and before[-1:] in ("$", "(", "=", "&", "|"):
        return False
    if mark == "#":  # a hashtag or "order #5", unlike "C#"
        return not before[-1:].isalnum()
    if mark == "." and after[:1].isdigit():  # ".5"
        return before[-1:].isalnum()
    return mark in _PROSE_MARKS or unicodedata.category(mark[0]) in ("Cc", "Cf", "Cs")
