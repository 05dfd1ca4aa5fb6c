"""Cutting paragraphs into sentences, without their layout and their numbering."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

from indexer.text.stop_words import STOP_WORDS
from indexer.text.tokens import is_blank
from scorer.documents.markup import Paragraph
from scorer.text.scripts import SPACELESS, without_idle_spaces
from scorer.text.spans import tidy

_NUMBERING = re.compile(
    r"""(?:
        [-*\u2022\u25e6\u25aa]
      | (?P<sure>\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivxl]{2,6})[.)] | \([A-Z]\)
          | (?i:section|article|clause|chapter|part|\u00a7)\ ?(?:\d+(?:\.\d+)*|[IVXL]+)
            (?:[.:]|\ [-\u2013\u2014]|(?=\ [A-Z][^.]*$)))
      | (?P<likely>\d{1,2}(?:\.\d{1,2})+(?=\ [\"\u201c]?(?:[A-Z][a-z]|[AI]\ |[A-Z]{4}))
          | (?:[A-Z]|[IVXL]{2,6})[.)])
    )\ (?=\S)""",
    re.VERBOSE,
)
"""A `likely` number may be a quantity or an initial: "2.5 Million", "J. Smith"."""
_NUMBER_ALONE = re.compile(
    r"(?i:section|article|clause|chapter|part|\u00a7) ?(?:\d+(?:\.\d+)*|[IVXL]+)[.:]?"
)
_LINE_ENDS = re.compile(
    r"(?:[.:;!?\u3002\uff01\uff1f\u061f\u0964][\"')\u201d\u2019]*|[;,] (?:and|or))$"
)
_STOP = re.compile(
    r"[.!?\u061f\u06d4\u0964\u0589\u1362][\"')\]\u201d\u2019\u00bb]* "
    r"|[\u3002\uff01\uff1f]++[\u300d\u300f\u201d\uff09]*+ ?(?=.)"
    r"|(?<=[\u0e01-\u0e4e]{20}) (?=[\u0e01-\u0e44])"  # Thai ends a sentence with only a space
)
_ABBREVIATION = re.compile(
    r"(?:^|[^\w'\u2019])(?:[^\W\d]|mrs?|ms|dr|prof|st|mt|jr|sr|vs|cf|ca|al|inc|ltd|co|corp|gen|lt|col|"
    r"capt|rev|approx|dept|incl)$",
    re.IGNORECASE,
)
_BEFORE_A_NUMBER = re.compile(
    r"\b(?:nos?|art|sec|para|fig|vol|pp|ch|jan|feb|mar|apr|aug|sept?|oct|nov|dec)$", re.IGNORECASE
)
_WRAPPED_DASH = re.compile(r"(?<=\w[-\u2013\u2014]) (?=\w)")
_UNSEEN = re.compile(r"[\0\u00ad\u200b\u2060\ufeff]")
_NARROWEST_WRAP, _WORDS_OF_A_HEADING = 30, 7
_LONGEST = 2000


@dataclass(frozen=True)
class Sentence:
    text: str
    paragraph: int
    """Counted from 1. A heading, an item of a list and a row of a table are paragraphs too."""
    number: str = ""
    """The number of the clause that it opens, as written."""
    is_code: bool = False


def wording(text: str) -> str:
    """Equal for texts that differ only in where their lines were broken."""
    return without_idle_spaces(_WRAPPED_DASH.sub("", text))


def sentences_of(paragraphs: Sequence[Paragraph]) -> list[Sentence]:
    shown = (its._replace(text=normalize("NFC", _UNSEEN.sub("", its.text))) for its in paragraphs)
    parts = [part for paragraph in shown for part in _unwrapped(paragraph)]
    marks = [None if part.is_code else _NUMBERING.match(part.text) for part in parts]
    likely = {mark["likely"] for mark in marks if mark and mark["likely"]}
    sentences: list[Sentence] = []
    number = ""
    for place, ((text, is_code, listed), mark) in enumerate(zip(parts, marks, strict=True), 1):
        number = listed or number
        if not is_code and _NUMBER_ALONE.fullmatch(text):
            text, number = "", text
        elif mark and (not mark["likely"] or _is_in_a_series(mark["likely"], likely)):
            text, number = text[mark.end() :], mark["sure"] or mark["likely"] or number
        for whole in text.splitlines() if is_code else _split(text):
            pieces = textwrap.wrap(whole, _LONGEST) if len(whole) > _LONGEST else [whole.rstrip()]
            for piece in pieces:
                if not is_blank(piece):
                    sentences.append(Sentence(piece, place, number, is_code))
                    number = ""
    return sentences


def _is_in_a_series(number: str, numbers: set[str]) -> bool:
    """It is a first, or the document has the number before it or after it."""
    if number[0].isdecimal():
        stem, _, last = number.rpartition(".")
        return last == "1" or any(f"{stem}.{int(last) + step}" in numbers for step in (-1, 1))
    if len(number) > 2 or "II" + number[-1] in numbers:
        return True
    return any(chr(ord(number[0]) + step) + number[1] in numbers for step in (-1, 1))


def _unwrapped(paragraph: Paragraph) -> Iterator[Paragraph]:
    """Lines that were only wrapped are joined. A heading or an item starts a new paragraph."""
    if paragraph.is_code:
        yield paragraph
        return
    if not (lines := list(filter(None, map(tidy, paragraph.text.split("\n"))))):
        return
    width = max(
        [_NARROWEST_WRAP, *(len(its) for its in lines if " " in its or SPACELESS.match(its))]
    )
    joined, number = [lines[0]], paragraph.number
    for above, line in pairwise(lines):
        next_word = line[0] if SPACELESS.match(line) else line.split(" ", 1)[0]
        had_room = len(above) + len(next_word) < 0.7 * width
        has_ended = had_room and above.rsplit(" ", 1)[-1] not in STOP_WORDS
        if mark := _NUMBERING.match(line):
            opening = _NUMBERING.match(joined[0])
            is_new = has_ended or bool(_LINE_ENDS.search(above)) or _follows(opening, mark)
        elif _NUMBER_ALONE.fullmatch(line) and _LINE_ENDS.search(above):
            is_new = True
        else:
            may_end = len(above.split()) <= _WORDS_OF_A_HEADING or bool(_LINE_ENDS.search(above))
            is_new = has_ended and may_end and not line[0].islower()
        if is_new:
            yield Paragraph(_joined(joined), number=number)
            joined, number = [], ""
        joined.append(line)
    yield Paragraph(_joined(joined), number=number)


def _joined(lines: Sequence[str]) -> str:
    """With a space at each break, unless the script has none."""
    breaks = (
        without_idle_spaces(f"{above[-1]} {line[0]}")[1:-1] for above, line in pairwise(lines)
    )
    return "".join(map(str.__add__, ["", *breaks], lines))


def _follows(earlier: re.Match[str] | None, mark: re.Match[str]) -> bool:
    """Whether two marks are of one list. A wrapped line, too, can start with "30." or a dash."""
    if not earlier:
        return False
    steps = [b - a for a, b in zip(_counts(earlier[0]), _counts(mark[0]), strict=False) if a != b]
    return earlier[0] == mark[0] or steps == [1]


def _counts(mark: str) -> list[int]:
    return [int(part) if part.isdecimal() else ord(part) for part in re.findall(r"\d+|\D", mark)]


def _split(text: str) -> Iterator[str]:
    start = 0
    for stop in _STOP.finditer(text):
        before, following = text[max(stop.start() - 12, 0) : stop.start()], text[stop.end()]
        goes_on = stop[0] == ". " and bool(
            _ABBREVIATION.search(before)
            or (following.isdecimal() and _BEFORE_A_NUMBER.search(before))
        )
        if not goes_on and not (
            following.islower() and (stop[0] != ". " or not before[-4:].isalpha())
        ):
            yield text[start : stop.end()]
            start = stop.end()
    yield text[start:]
