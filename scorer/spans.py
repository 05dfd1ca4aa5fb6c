"""Places in users' texts."""

import re
from dataclasses import dataclass
from typing import Self

_VISIBLE = re.compile(r"\S+")


@dataclass(frozen=True)
class Span:
    """A piece of a text as it was given: `text[start:end]`, counted in code points."""

    text: str
    start: int
    end: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Self:
        return cls(text[start:end], start, end)


def tidy(text: str) -> str:
    return " ".join(text.split())


def untidy_offsets(text: str) -> list[int]:
    """For each character of `tidy(text)`, its place in the text."""
    return [at for word in _VISIBLE.finditer(text) for at in range(word.start(), word.end() + 1)]
