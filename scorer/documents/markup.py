"""The paragraphs that a reader of some HTML would see."""

import re
from hashlib import blake2s
from html.parser import HTMLParser
from typing import NamedTuple

from scorer.text.spans import tidy

_BLOCKS = set(
    "address article aside blockquote body button caption dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section "
    "summary table title tr ul".split()
)
_UNSEEN = {"script", "style", "template", "del", "s", "strike"}
_NOTE_LINK = re.compile(r"#(?:foot|end)note-")
"""The marks of notes in a docx file, which Word numbers."""


class Paragraph(NamedTuple):
    text: str
    is_code: bool = False
    number: str = ""
    """Its place in a numbered list."""


def html_paragraphs(html: str) -> list[Paragraph]:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    reader.end_paragraph()
    return reader.paragraphs


class _Reader(HTMLParser):
    """A table's row is one paragraph. Links and pictures are written out, so that changes show."""

    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[Paragraph] = []
        self._pieces: list[str] = []
        self._lists: list[int | None] = []
        self._number = self._link = ""
        self._unseen: str | None = None
        self._is_code = self._in_cell = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if self._unseen:
            return
        self._break_at(tag)
        if tag in _UNSEEN or (tag == "a" and _NOTE_LINK.match(given.get("href", ""))):
            self._unseen = tag
        elif tag == "a":
            self._link = given.get("href", "")
        elif tag == "img":
            source = _short(given.get("src", ""))
            self._pieces.append(tidy(f"[picture {given.get('alt', '')} {source}]"))
        elif tag == "input" and given.get("type") == "checkbox":
            self._pieces.append("[x]" if "checked" in given else "[ ]")
        elif tag == "br":
            self._pieces.append("\n")
        elif tag in ("td", "th"):
            self._pieces.append(" | " if "".join(self._pieces).strip() or self._in_cell else "")
            self._in_cell = True
        elif tag == "pre":
            self._is_code = True
        elif tag in ("ol", "ul"):
            start = given.get("start", "")[:9]
            first = int(start) if start.isdecimal() else 1
            self._lists.append(first if tag == "ol" else None)
        elif tag == "li" and self._lists and (number := self._lists[-1]) is not None:
            self._number, self._lists[-1] = str(number), number + 1

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            # A tag that was never closed must not hide the rest of the document.
            if tag != self._unseen and (tag not in _BLOCKS or self._unseen == "template"):
                return
            self._unseen = None
        self._break_at(tag)
        if tag == "a":
            is_shown = "".join(self._pieces[-1:]).strip() == self._link.removeprefix("mailto:")
            if self._link and not self._link.startswith("#") and not is_shown:
                self._pieces.append(f" ({self._link})")
            self._link = ""
        elif tag == "pre":
            self._is_code = False
        elif tag in ("ol", "ul"):
            del self._lists[-1:]

    def handle_data(self, data: str) -> None:
        if self._is_code and not self._unseen:
            self._pieces.append(data)
        elif not self._unseen:
            self._pieces.append(re.sub(r"\s+", " ", data))

    def end_paragraph(self) -> None:
        if (text := "".join(self._pieces)).strip():
            self.paragraphs.append(Paragraph(text, self._is_code, self._number))
            self._number = ""
        self._pieces, self._in_cell = [], False

    def _break_at(self, tag: str) -> None:
        if self._in_cell and tag in ("p", "div"):
            self._pieces.append(" ")
        elif tag in _BLOCKS:
            self.end_paragraph()


def _short(source: str) -> str:
    """A picture that is in the page itself is known by a hash."""
    if source.startswith("data:"):
        return blake2s(source.encode(errors="replace"), digest_size=4).hexdigest()
    return source
