"""Places in users' texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

_VISIBLE = re.compile(r"\S+")
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Span:
    """A piece of a text as it was given: `text[start:end]`, counted in code points."""

    text: str
    start: int
    end: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Self:
        return cls(text[start:end], start, end)

    def __str__(self) -> str:
        return tidy(self.text)


def tidy(text: str) -> str:
    return " ".join(text.split())


def printable(text: str) -> str:
    """So that a user's text cannot move a terminal's cursor or start a line."""
    return _CONTROLS.sub(" ", text)


def untidy_offsets(text: str) -> Sequence[int]:
    """For each character of `tidy(text)`, its offset in the text as given."""
    if tidy(text) == text:
        return range(len(text) + 1)
    return [at for word in _VISIBLE.finditer(text) for at in range(word.start(), word.end() + 1)]
