"""Cutting paragraphs into sentences, without their layout and their numbering."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from indexer.text.stop_words import STOP_WORDS
from indexer.text.tokens import is_blank
from scorer.documents.paragraphs import BAR, ROWS, Level, Mark, Marks, Paragraph, cleaned, ink
from scorer.text.scripts import SPACELESS, without_idle_spaces
from scorer.text.spans import tidy

_BULLET = r"[-*\u2022\u25e6\u25aa\u25cf\u2023\u2043\u00b7\uf0b7\uf0a7]"
NUMBER = re.compile(
    rf"{_BULLET}|[o\u2013\u25cb\u25a0\uf0d8\uf076]"
    r"|(?P<number>(?i:(?:section|article|clause|chapter|part|step|page|\u00a7) ?"
    r"\w{1,5}(?:\.\w+)*[.:]?"
    r"|[(\[]?(?:\d+(?:\.\w{1,3})*[.)\]]*|(?:([a-z])\2?|[ivxl]+)(?:\.\d+)*[.)\]]+))) ?"
)
"""What a format may put before an item to say only that it is one. A tick says more."""
_NUMBERING = re.compile(
    f"(?:{_BULLET}"
    r"""
      | (?P<number>\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivxl]{2,6})[.)] | \([A-Z]\)
          | (?i:section|article|clause|chapter|part|\u00a7)\ ?(?:\d+(?:\.\d+)*|[IVXL]+)
            (?:[.:]|\ [-\u2013\u2014]|(?=\ [A-Z][^.]*$))
          | \d{1,2}(?:\.\d{1,2})+(?=\ [\"\u201c]?(?:[A-Z][a-z]|[AI]\ |[A-Z]{4}))
          | (?:[A-Z]|[IVXL]{2,6})[.)])
    )(?:\ (?=\S) | (?<=\d\.)(?=[A-Z]) | (?<=[^\0-\x7f]))""",
    re.VERBOSE,
)
"""Typed before an item. It may also be a quantity or an initial: "2.5 Million", "J. Doe"."""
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
    r"\b(?:nos?|art|sect?|para|figs?|eqs?|refs?|tab|vol|pp|ch|"
    r"jan|feb|mar|apr|aug|sept?|oct|nov|dec)$",
    re.IGNORECASE,
)
_COUNT = re.compile(r"[^\d.]*(\d{1,9})\W*")
_LAST_COUNT = re.compile(r"(.*?)(\d{1,9}|[A-Za-z]+)(\W*)")
_TYPED = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2012\u2013\u2212", "-")
    | {"\u2015": "\u2014", "\u2026": "..."}
)
_DASH = re.compile(r" ?\u2014 ?| ?--? |(?<=\S)--(?=\S)")
_BREAK_AFTER_A_SLASH = re.compile(r"/(?<=\S/) ")
_COMPOUND = re.compile(r"(?<!\w)(?=([^\W\d]+)-([^\W\d]+))")
_BROKEN_WORD = re.compile(r"(?<!\w)([^\W\d]{2,})-\n(?=([^\W\d]{2,}))")
_LETTER = re.compile(r"[^\s-][\s-]*")
_NARROWEST_WRAP, _WORDS_OF_A_HEADING = 30, 7
_WORDS_OF_A_LABEL = 16
_LONGEST, _LONGEST_ROW, _WIDEST_INDENT = 2000, 500, 80


@dataclass(frozen=True)
class Sentence:
    text: str
    paragraph: int
    """Counted from 1. A heading, an item of a list and a row of a table are paragraphs too."""
    number: str = ""
    """The number of the clause that it opens, as written."""
    is_code: bool = False
    level: int = Level.BODY
    marks: frozenset[tuple[Mark, str]] = frozenset()
    """Each with the characters that it is on, or with nothing if it is on all."""

    @property
    def is_row(self) -> bool:
        return self.level in ROWS

    @property
    def is_item(self) -> bool:
        return Level.CLAUSE <= self.level < Level.LEAD_IN or Level.ITEM <= self.level < Level.ROW

    @property
    def wording(self) -> str:
        """A row has the wording of the same cells in a format that has no tables."""
        if self.is_code:
            return self.text
        return wording(tidy(BAR.sub("", self.text)) or self.text if self.is_row else self.text)


def wording(text: str) -> str:
    """Equal for texts that differ only in their typography, and where their lines were broken."""
    text = text if text.isascii() else without_idle_spaces(text.translate(_TYPED))
    text = _DASH.sub("-", text) if "-" in text or "\u2014" in text else text
    return _BREAK_AFTER_A_SLASH.sub("/", text).replace(" (", "(")


def compounds_in(paragraphs: Iterable[Paragraph]) -> set[tuple[str, str]]:
    """The words that are joined by a hyphen even where no line ends."""
    texts = (cleaned(its.text).lower() for its in paragraphs)
    near = (word for text in texts for word in text.replace("- ", "-").split() if "-" in word)
    return {pair for word in set(near) for pair in _COMPOUND.findall(word)}


def sentences_of(
    paragraphs: Sequence[Paragraph], compounds: Container[tuple[str, str]] = ()
) -> list[Sentence]:
    """A hyphen at the end of a line is dropped, unless it joins one of the `compounds`."""
    # The parts of a paragraph share one iterator of its marks, and each takes its own in turn.
    shown = (
        its._replace(text=cleaned(its.text), marks=its.marks and iter(its.marks))
        for its in paragraphs
    )
    parts = [part for paragraph in shown for part in _unwrapped(paragraph, compounds)]
    sentences: list[Sentence] = []
    number = ""
    for place, (part, (label, own, text)) in enumerate(zip(parts, _numbers(parts), strict=True), 1):
        number = own or number
        level = part.level
        if level == Level.BODY:
            level = _level(number, bool(label), part, parts[place : place + 1])
        if level == Level.BODY and sentences and sentences[-1].text.endswith(":"):
            level += 1
        # Marks go by character, so they shift if a number was taken off the text or put on it.
        added = len(ink(text)) - len(ink(part.text)) if part.marks else 0
        marks = chain([()] * added, part.marks)
        lost = {mark for its in islice(marks, max(-added, 0)) for mark in its}
        is_whole = level in ROWS and len(text) < _LONGEST_ROW
        for whole in text.splitlines() if part.is_code else [text] if is_whole else _split(text):
            for piece in _pieces(whole):
                if not is_blank(piece):
                    its = _marks_on(piece, marks, lost) if part.marks else frozenset()
                    sentences.append(Sentence(piece, place, number, part.is_code, level, its))
                    number, lost = "", set()
    return sentences


def _pieces(sentence: str) -> list[str]:
    """One that is too long to judge is cut at its commas, where an edit shifts no other cut."""
    if len(sentence) <= _LONGEST:
        return [sentence.rstrip()]
    clauses = re.split(r"(?<=[;,]) ", sentence)
    return [piece for clause in clauses for piece in textwrap.wrap(clause, _LONGEST)]


def _marks_on(text: str, marks: Iterator[Marks], lost: set[Mark]) -> frozenset[tuple[Mark, str]]:
    """`lost` are the marks of the number that was taken off it."""
    on = defaultdict(list, {mark: list[str]() for mark in lost})
    for its, letter in zip(islice(marks, len(ink(text))), _LETTER.finditer(text), strict=False):
        for mark in set(its):
            on[mark].append(letter[0])
    whole = len(ink(BAR.sub("", text))) if on else 0
    return frozenset(
        (mark, wording("".join(its).strip()) if len(its) < whole else "")
        for mark, its in on.items()
    )


def _level(number: str, is_item: bool, part: Paragraph, following: Sequence[Paragraph]) -> int:
    """Where the format does not say, the look of the paragraph does."""
    if number:
        return Level.CLAUSE + min(number.strip(".").count("."), 8) + 9 * number.endswith(")")
    if is_item:
        return Level.ITEM + part.indent
    text = part.text
    is_short = text.count(" ") < _WORDS_OF_A_LABEL
    if text.endswith("?") or (is_short and text.endswith(":")):
        # As body text, it heads only the list after it, and not the paragraphs after that.
        is_list = any(its.level > Level.BODY or re.match(_BULLET, its.text) for its in following)
        return Level.BODY if is_list else Level.LEAD_IN
    if not is_short or text.startswith("[") or not any(map(str.isalpha, text)):
        return Level.BODY
    is_title = text.count(" ") == 1 or (" " in text and (text.istitle() or text.isupper()))
    return Level.LABEL if is_title or not _LINE_ENDS.search(text) else Level.BODY


def _numbers(parts: Sequence[Paragraph]) -> Iterator[tuple[str, str, str]]:
    """For each paragraph: its bullet or number, its number alone, and the rest of its text.

    A number that is in no series may be a quantity or an answer, so it stays in the text.
    """
    found = list(map(_numbered, parts))
    numbers = {number for _, number, _ in found}
    counts = {at: int(its[1]) for at, row in enumerate(found) if (its := _COUNT.fullmatch(row[1]))}
    strays = _strays(counts)
    for at, (part, (label, number, text)) in enumerate(zip(parts, found, strict=True)):
        is_stray = at in strays if at in counts else not _is_in_a_series(number, numbers)
        if not label or (is_stray and part.level != Level.ASIDE):
            label, number, text = "", "", f"{part.number} {part.text}" if part.number else part.text
        yield label, number, text


def _numbered(part: Paragraph) -> tuple[str, str, str]:
    if part.number and (listed := NUMBER.fullmatch(part.number)):
        return part.number, listed["number"] or "", part.text
    if part.number or part.is_code:
        return "", "", part.text
    if _NUMBER_ALONE.fullmatch(part.text):
        return part.text, part.text, ""
    mark = _NUMBERING.match(part.text)
    return (mark[0], mark["number"] or "", part.text[mark.end() :]) if mark else ("", "", part.text)


def _strays(counts: dict[int, int]) -> set[int]:
    """Those that neither start a list, nor go on from an open one, nor are followed by the next."""
    strays, open_lists = set(), set[int]()
    for (at, count), following in zip(counts.items(), [*counts.values(), 0][1:], strict=True):
        before = open_lists & {count - 1} or open_lists & {count - 2}
        if count != 1 and not before and following != count + 1:
            strays.add(at)
        open_lists = (open_lists - before) | {count}
    return strays


def _is_in_a_series(number: str, numbers: set[str]) -> bool:
    """It is a first, or the document has the number before it or after it."""
    if not (found := _LAST_COUNT.fullmatch(number)):
        return True
    stem, last, end = found.groups()
    if last.isdecimal():
        near = [int(last) - 1, int(last) + 1]
        return last == "1" or any(f"{stem}{its}{end}" in numbers for its in near)
    if len(last) > 1 or f"{last}{end}" in ("a)", "i)"):
        return True
    letters = [chr(ord(last) - 1), chr(ord(last) + 1), *["ii", "II"] * (last in "ivxIVX")]
    return any(f"{stem}{its}{end}" in numbers for its in letters)


def _unwrapped(paragraph: Paragraph, compounds: Container[tuple[str, str]]) -> Iterator[Paragraph]:
    """Lines that were only wrapped are joined. A heading or an item starts a new paragraph."""
    if paragraph.is_code:
        yield paragraph
        return
    if not (typed := list(filter(tidy, paragraph.text.split("\n")))):
        return
    lines = list(map(tidy, typed))
    indents = [min(len(line) - len(line.lstrip()), _WIDEST_INDENT) for line in typed]
    width = max(
        [_NARROWEST_WRAP, *(len(its) for its in lines if " " in its or SPACELESS.match(its))]
    )
    joined, paragraph = [lines[0]], paragraph._replace(indent=indents[0])
    for (above, line), indent in zip(pairwise(lines), indents[1:], strict=True):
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
        if is_new and paragraph.level not in ROWS:
            yield paragraph._replace(text=_joined(joined, compounds))
            joined, paragraph = [], paragraph._replace(number="", indent=indent)
        joined.append(line)
    yield paragraph._replace(text=_joined(joined, compounds))


def _joined(lines: Sequence[str], compounds: Container[tuple[str, str]]) -> str:
    """With a space at each break, unless it is in a word or the script has none."""

    def mended(word: re.Match[str]) -> str:
        is_compound = (word[1].lower(), word[2].lower()) in compounds
        changes_case = word[1][-1].isupper() != word[2][0].isupper()
        return f"{word[1]}-" if is_compound or changes_case else word[1]

    if any(line.endswith("-") for line in lines[:-1]):
        lines = _BROKEN_WORD.sub(mended, "\n".join(lines)).split("\n")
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
            or following in ".,;:"
            or ((following.isdecimal() or following in "([") and _BEFORE_A_NUMBER.search(before))
        )
        if not goes_on and not (
            following.islower() and (stop[0] != ". " or not before[-4:].isalpha())
        ):
            yield text[start : stop.end()]
            start = stop.end()
    yield text[start:]
