"""NUIG's baseline features, which need nothing but the words."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from scorer.aligners.relations import meet
from scorer.analysis import Pairs
from scorer.features import Features, gathered
from scorer.features.overlap import dice, jaccard, ngrams, ratio

SHORTEST_TILE = 2


def compute(pairs: Pairs) -> Features:
    return gathered(_compare(*texts) for texts in pairs.each(pairs.analysis.words))


def _compare(first: Sequence[str], second: Sequence[str]) -> dict[str, float | Sequence[float]]:
    ours, theirs, lengths = set(first), set(second), (len(first), len(second))
    return {
        "longest_subsequence": LCSseq.similarity(first, second),
        **{
            f"{n}gram_overlap": len(ngrams(first, n) & ngrams(second, n)) / min(lengths)
            for n in (1, 2, 3, 4)
        },
        "jaccard": jaccard(ours, theirs),
        "dice": dice(ours, theirs),
        "containment": len(ours & theirs) / min(len(ours), len(theirs)),
        "length_ratio": ratio(*lengths),
        "word_length_ratio": ratio(*(sum(map(len, text)) / len(text) for text in (first, second))),
        "tiling": 2 * tiled_words(first, second) / sum(lengths),
        "length": lengths,
    }


def tiled_words(first: Sequence[str], second: Sequence[str]) -> int:
    """Wise's greedy string tiling: cover both with shared runs, longest first, none overlapping."""
    free, covered = meet(*([[word] for word in text] for text in (first, second))), 0
    while True:
        runs = free.astype(np.int32)
        for row in range(len(runs) - 2, -1, -1):
            runs[row, :-1] *= 1 + runs[row + 1, 1:]
        if (longest := int(runs.max())) < SHORTEST_TILE:
            return covered
        for row, column in np.argwhere(runs == longest).tolist():
            rows, columns = slice(row, row + longest), slice(column, column + longest)
            if free[rows, columns].diagonal().all():
                free[rows] = free[:, columns] = False
                covered += longest
