"""An explanation's texts, cut into pieces by the part that each plays."""

from itertools import groupby
from typing import NamedTuple

from scorer.explaining import Explanation


class Piece(NamedTuple):
    text: str
    role: str
    """`conflict`, `leftover`, `linked` or `plain`."""


def roles(explanation: Explanation, side: int) -> list[str]:
    """For each character of the first or the second text."""
    marks = ["plain"] * len((explanation.text1, explanation.text2)[side])
    for role, spans in {
        "linked": [(link.span1, link.span2)[side] for link in explanation.alignment],
        "leftover": (explanation.leftover1, explanation.leftover2)[side],
        "conflict": [(found.span1, found.span2)[side] for found in explanation.conflicts],
    }.items():
        for span in spans:
            marks[span.start : span.end] = [role] * (span.end - span.start)
    return marks


def pieces(explanation: Explanation, side: int) -> list[Piece]:
    text = (explanation.text1, explanation.text2)[side]
    runs = groupby(zip(roles(explanation, side), text, strict=True), key=lambda marked: marked[0])
    return [Piece("".join(character for _, character in run), role) for role, run in runs]


def verdict(score: float) -> str:
    """The STS scale's grades, in brief."""
    if score == 5:
        return "identical"
    grades = ("unrelated", "same topic", "some details shared", "partly the same", "same meaning")
    return grades[min(int(score + 0.5), 3) if score < 4 else 4]
