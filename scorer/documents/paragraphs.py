"""What every format is read into: paragraphs of text, and marks for all that is not plain text.

A reader has three things to do with a part of a file. It writes it as text, or knows it to be mere
layout, or else leaves a mark. Marks are never judged, so any difference between them is a change.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from hashlib import blake2s
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize


class Level(IntEnum):
    """A paragraph is read under the nearest one above it that has a lower level.

    Depth is added to a level, so that a second-level heading has `HEADING + 1`.
    """

    ASIDE = 0
    """Such as a running head. It is under nothing, and nothing is under it."""
    HEADING = 1
    LABEL = 10
    """A short line that is not marked as a heading, but may be one."""
    CLAUSE = 20
    """A numbered paragraph, which may go on in the plain ones after it."""
    LEAD_IN = 40
    BODY = 50
    ITEM = 100
    ROW = 2000
    NOTE = 3000


ROWS = range(Level.ROW, Level.NOTE)
BAR = re.compile(r"(?<!\\)\|")
"""Between two cells."""


class Mark(NamedTuple):
    kind: str
    key: str = ""
    """Equal just when the marked things are."""


LINK, CODE, STRUCK, UNREAD = "link", "code", "struck text", "page with no text"
LAYOUT = "layout"
"""Layout that may say what belongs to what. Formats differ in it, so it counts only within one."""
HIDDEN, NOTE = Mark("hidden text"), Mark("note")
RAISED, LOWERED, STRIKE = Mark("raised"), Mark("lowered"), Mark("strike")
"""These three are spelt out in the text, and so never reach a paragraph."""

Marks = tuple[Mark, ...]


class Paragraph(NamedTuple):
    text: str
    level: int = Level.BODY
    number: str = ""
    """What the format itself puts before it."""
    is_code: bool = False
    marks: Iterable[Marks] = ()
    """For each character of `ink(text)`, if any has a mark."""
    indent: int = 0
    """The spaces that were typed before it."""


_STORED_AS = {chr(at): normalize("NFKC", chr(at)) for at in range(0xFB00, 0xFB07)}
_STORED_AS |= dict.fromkeys("\0\u00ad\u200b\u2060\ufeff", "") | dict.fromkeys("\u2010\u2011", "-")
_STORED = re.compile(f"[{''.join(_STORED_AS)}]")
_SMALL = "0123456789+-\u2212"
_SCRIPTS = {
    RAISED: ("^", str.maketrans(_SMALL, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")),
    LOWERED: ("_", str.maketrans(_SMALL, "₀₁₂₃₄₅₆₇₈₉₊₋₋")),
}
_RAISED_BY_HABIT = re.compile(r"\s*(?:st|nd|rd|th|[®™]|)\s*")


def cleaned(text: str) -> str:
    """Without what depends only on how the characters are stored."""
    return normalize("NFC", _STORED.sub(lambda found: _STORED_AS[found[0]], text))


def ink(text: str) -> str:
    """The characters that stay, however a text's lines are broken."""
    return "".join(text.split()).replace("-", "")


def digest(content: object) -> str:
    stored = content if isinstance(content, bytes) else ascii(content).encode()
    return blake2s(stored, digest_size=16).hexdigest()


def is_light(colour: str) -> bool:
    """Whether six hexadecimal digits give a colour that is hard to see on white paper."""
    return sum(bytes.fromhex(colour)) > 3 * 190


class Writer:
    """Gathers a reader's text into paragraphs. A row of a table is one, with bars between cells."""

    def __init__(self) -> None:
        self.paragraphs: list[Paragraph] = []
        self.level: int = Level.BODY
        self.number, self.is_code = "", False
        self.open_rows = 0
        self._runs: list[tuple[str, Marks]] = []
        self._waiting: Marks = ()
        """Marks that had no word before them, and so go to the next."""

    def write(self, text: str, marks: Marks = ()) -> None:
        self._runs.append((text.replace("|", "\\|") if self.open_rows else text, marks))

    def mark(self, mark: Mark) -> None:
        """Something that takes no room in the text. It belongs to the word before it."""
        self._runs.append(("", (mark,)))

    def opaque(self, kind: str, key: str, words: str = "", marks: Marks = ()) -> None:
        """Something that is shown, but that we cannot read."""
        name = f"{kind}: {words}" if words else kind
        self.write(f" [{name}] ", (*marks, Mark(kind, key)))

    def next_cell(self) -> None:
        self._runs.append((" | ", ()))

    def end_row(self, is_first: bool) -> None:
        self.open_rows -= 1
        if self.open_rows:
            self.mark(Mark(LAYOUT, "end of an inner row"))
        self.level = Level.ROW + (not is_first)
        self.end()

    def end(self) -> None:
        if self.open_rows:
            self._runs.append((" ", ()))
            return
        text, marks = self._joined()
        if text.strip():
            if self.level == Level.ROW + 1:
                first, *others = cells(text)
                if not first:  # it continues the row above
                    self.level += 2
                elif any(others):  # a row with only a first cell heads those below
                    self.level += 1
            paragraph = Paragraph(text, self.level, self.number, self.is_code, marks)
            self.paragraphs.append(paragraph)
            self.number = ""
        self._runs = []

    def finish(self) -> list[Paragraph]:
        self.open_rows = 0
        self.end()
        if self._waiting and self.paragraphs:
            last = self.paragraphs.pop()
            own = last.marks or [()] * len(ink(last.text))
            self.paragraphs.append(last._replace(marks=[its + self._waiting for its in own]))
        elif self._waiting:
            self.write("[nothing]")
            self.end()
        return self.paragraphs

    def _joined(self) -> tuple[str, list[Marks]]:
        pieces: list[str] = []
        each: list[Marks] = []
        word = 0
        for text, marks in _spelt_out(self._runs):
            if size := len(ink(text)):
                word = len(ink(text.rsplit(None, 1)[-1]))
                each += [marks + self._waiting] * size
                self._waiting = ()
            elif each and not text.isspace():
                each[-word:] = [its + marks for its in each[-word:]]
            elif not text.isspace():
                self._waiting += marks
            pieces.append(text)
        return "".join(pieces), each if any(each) else []


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in BAR.split(row)]


def _spelt_out(runs: Sequence[tuple[str, Marks]]) -> Iterator[tuple[str, Marks]]:
    """Struck text is left out, raised text is shown as such, and a link is given its address."""
    merged = (
        (cleaned("".join(text for text, _ in its)), marks)
        for marks, its in groupby(runs, lambda run: run[1])
    )
    for links, linked in groupby(merged, lambda run: [m for m in run[1] if m.kind == LINK]):
        shown = ""
        for text, marks in linked:
            if STRIKE in marks:
                text, marks = "", (Mark(STRUCK, ink(text)),) * bool(ink(text))
            for mark in _SCRIPTS.keys() & marks:
                sign, small = _SCRIPTS[mark]
                if not _RAISED_BY_HABIT.fullmatch(text):
                    text = f"{sign}({text})" if text.strip(_SMALL + " ") else text.translate(small)
            if Mark(CODE) in marks:
                marks = tuple(
                    Mark(CODE, text.strip()) if its.kind == CODE else its for its in marks
                )
            shown += text
            yield text, tuple(its for its in marks if its not in _SCRIPTS)
        for link in links:
            if shown.strip() and _bare(shown) != _bare(link.key):
                yield f" ({link.key})", (link,)


def _bare(address: str) -> str:
    return re.sub(r"^(?:mailto:|https://)|/$|\s", "", address)
