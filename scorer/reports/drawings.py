"""Where the marks of each chart go. The templates turn them into SVG."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import category, east_asian_width

import numpy as np

from indexer.arrays import Array
from scorer.limits import MAX_SCORE
from scorer.reports.marking import JOINED_EMOJI, MarkedText
from scorer.text.excerpts import Offsets
from scorer.text.scripts import is_right_to_left, token_places

_LETTER, _PADDING, _GAP = 8.4, 10, 5
_MOST_POINTS = 3000
_CALIBRATION_BINS = 10


class Box(NamedTuple):
    text: str
    role: str
    left: float
    width: float


class Alignment(NamedTuple):
    rows: list[list[Box]]
    links: list[tuple[float, float, float]]
    """The middle of the upper box, of the lower box, and their similarity."""
    width: float


class Step(NamedTuple):
    name: str
    start: float
    end: float


def alignment(texts: Sequence[MarkedText], linked: Iterable[tuple[int, int, float]]) -> Alignment:
    """`linked` has where each link's word starts in the two texts, and their similarity."""
    boxes = list(map(_boxes, texts))
    rows = [list(dict.fromkeys(row.values())) for row in boxes]
    width = max([1, *(box.left + box.width for row in rows for box in row)])

    def placed(side: int, box: Box) -> Box:
        is_mirrored = is_right_to_left(texts[side].text)
        return box._replace(left=width - box.left - box.width) if is_mirrored else box

    def middle(side: int, start: int) -> float:
        box = placed(side, boxes[side][start])
        return box.left + box.width / 2

    links = [(middle(0, a), middle(1, b), similarity) for a, b, similarity in linked]
    return Alignment(
        [[placed(at, box) for box in row] for at, row in enumerate(rows)], links, width
    )


def _boxes(marked: MarkedText) -> dict[int, Box]:
    """The box that each character is in. With no spaces to go by, the marked spans are words."""
    text, roles = marked.text, marked.roles()
    cuts = {at for its in marked.spans.values() for span in its for at in (span.start, span.end)}
    in_emoji = {at for e in JOINED_EMOJI.finditer(text) for at in range(e.start() + 1, e.end())}
    places: list[Offsets] = []
    for (start, end), goes_on in token_places(text):
        if places and (start in in_emoji or (goes_on and start not in cuts)):
            start = places.pop()[0]
        while end in in_emoji:
            end += 1
        places.append((start, end))
    boxes: dict[int, Box] = {}
    left = 0.0
    for (start, end), (until, _) in pairwise([*places, (len(text), 0)]):
        box = Box(
            text[start:end], roles[start], left, _columns(text[start:end]) * _LETTER + _PADDING
        )
        boxes |= dict.fromkeys(range(start, until), box)
        left += box.width + _GAP
    return boxes


def _columns(word: str) -> int:
    letters = (letter for letter in word if category(letter) not in ("Mn", "Cf"))
    columns = sum(1 + (east_asian_width(letter) in "WF") for letter in letters)
    return min(columns, 2) if JOINED_EMOJI.fullmatch(word) else columns


def waterfall(base: float, points: Mapping[str, float]) -> tuple[list[Step], float, float]:
    """The steps from the base to the score, and the least and most of the axis."""
    levels = np.cumsum([base, *points.values()]).tolist()
    steps = list(map(Step, points, levels, levels[1:]))
    return steps, min(0, *levels), max(MAX_SCORE, *levels)


def scatter(scores: Array, grades: Array) -> list[tuple[float, float]]:
    """An even sample of the pairs, as shares of the axes. Equal labels are spread a little."""
    rows = np.linspace(0, len(scores) - 1, min(len(scores), _MOST_POINTS)).astype(int)
    spread = 0.3 if len(np.unique(grades)) == 2 else 0.06
    nudged = grades[rows] + np.random.default_rng(0).uniform(-spread, spread, len(rows))
    reflected = MAX_SCORE - np.abs(MAX_SCORE - np.abs(nudged))
    return list(zip(reflected / MAX_SCORE, scores[rows] / MAX_SCORE, strict=True))


def calibration(scores: Array, grades: Array) -> list[tuple[float, float]]:
    """The mean score and the mean label of each tenth of the pairs, by score."""
    count = int(np.clip(len(scores) // 10, 2, _CALIBRATION_BINS))
    bins = np.array_split(np.argsort(scores), count)
    return [(scores[rows].mean() / MAX_SCORE, grades[rows].mean() / MAX_SCORE) for rows in bins]


def precision_curve(precision: Array, recall: Array) -> list[tuple[float, float]]:
    kept = np.unique(np.linspace(0, len(recall) - 1, 400).astype(int))
    return list(zip(recall[kept], precision[kept], strict=True))
