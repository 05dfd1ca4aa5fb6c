"""A text cut into pieces by the part that each plays in a score."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from scorer.limits import MAX_SCORE
from scorer.text.spans import Span


class Piece(NamedTuple):
    text: str
    role: str
    """`conflict`, `leftover`, `linked` or `plain`."""


class MarkedText(NamedTuple):
    text: str
    spans: Mapping[str, Sequence[Span]]
    """The spans that play each role. Where two overlap, the later role shows."""

    def roles(self) -> list[str]:
        """The role of each character."""
        marks = ["plain"] * len(self.text)
        for role, spans in self.spans.items():
            for span in spans:
                marks[span.start : span.end] = [role] * (span.end - span.start)
        return marks

    def pieces(self) -> list[Piece]:
        runs = groupby(zip(self.roles(), self.text, strict=True), key=lambda marked: marked[0])
        return [Piece("".join(character for _, character in run), role) for role, run in runs]


def verdict(score: float, decision: str) -> str:
    """A result in a few words. Only a match is ever said to mean the same."""
    if decision == "match":
        return "identical" if score == MAX_SCORE else "same meaning"
    if decision == "unreadable":
        return "cannot be judged"
    grades = ("unrelated", "same topic", "some details shared", "partly the same")
    return grades[min(int(score + 0.5), 3)] + ", in conflict" * (decision == "conflict")
