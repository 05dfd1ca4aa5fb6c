"""A cleaned or shortened text that remembers where each character came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

Offsets = tuple[int, int]
"""Where a stretch of a text starts and ends."""


class Excerpt(NamedTuple):
    text: str
    starts: Sequence[int]
    """For each character, where it starts in the original text."""
    ends: Sequence[int]

    @classmethod
    def whole(cls, text: str) -> Self:
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def original(self, place: Offsets) -> Offsets:
        """Where a stretch of this text lies in the original."""
        return self.starts[place[0]], self.ends[place[1] - 1]

    def replacing(self, pattern: re.Pattern[str], by: Callable[[re.Match[str]], str]) -> "Excerpt":
        return self.edited((match.span(), by(match)) for match in pattern.finditer(self.text))

    def edited(self, edits: Iterable[tuple[Offsets, str]]) -> "Excerpt":
        """With new text over each of these places, which are in order and not empty."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for (start, end), new in edits:
            pieces += self.text[done:start], new
            starts += *self.starts[done:start], *[self.starts[start]] * len(new)
            ends += *self.ends[done:start], *[self.ends[end - 1]] * len(new)
            done = end
        if not pieces:
            return self
        text = "".join(pieces) + self.text[done:]
        return Excerpt(text, [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])
