"""Where the marks of each chart go. The templates turn them into SVG."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from indexer.arrays import Array
from indexer.text.tokens import located_tokens
from scorer.limits import MAX_SCORE
from scorer.reports.marking import JOINED_EMOJI, MarkedText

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
    boxes: list[dict[int, Box]] = [{}, {}]
    for side, marked in enumerate(texts):
        text, marks, left = marked.text, marked.roles(), 0.0
        whole = {at: e.span() for e in JOINED_EMOJI.finditer(text) for at in range(*e.span())}
        for _, start, end in located_tokens(text):
            first, end = whole.get(start, (start, end))
            if first not in boxes[side]:
                columns = sum(1 + (east_asian_width(letter) == "W") for letter in text[first:end])
                columns = min(columns, 2) if start in whole else columns
                box = Box(text[first:end], marks[first], left, columns * _LETTER + _PADDING)
                boxes[side][first], left = box, left + box.width + _GAP
            boxes[side][start] = boxes[side][first]

    def middle(box: Box) -> float:
        return box.left + box.width / 2

    links = [(middle(boxes[0][a]), middle(boxes[1][b]), similarity) for a, b, similarity in linked]
    rows = [list(dict.fromkeys(row.values())) for row in boxes]
    return Alignment(rows, links, max([1, *(box.left + box.width for row in rows for box in row)]))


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
