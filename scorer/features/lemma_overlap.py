"""Greedy lemma aligning overlap (Saric et al. 2012), in each space."""

from functools import partial

import numpy as np

from indexer.arrays import Array
from scorer.analysis import Pairs
from scorer.analysis.words import for_each_word, idf
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    lemmas = [
        [token.lemma for token in [t for t in text.tokens if t.term] or text.tokens]
        for text in analysis.annotations
    ]
    weights = list(pairs.each(for_each_word(lemmas, partial(idf, analysis.resources.knowledge))))
    return {
        space: np.array(
            [
                greedy_overlap(a @ b.T, *both)
                for (a, b), both in zip(
                    pairs.each(analysis.word_vectors(space, lemmas)), weights, strict=True
                )
            ]
        )
        for space in analysis.resources.spaces
    }


def greedy_overlap(similarity: Array, row_weights: Array, column_weights: Array) -> float:
    """Pair off the closest lemmas. Each pair adds its similarity times its larger weight."""
    remaining, total = similarity.round(5), 0.0  # rounded, so that equal words tie exactly
    for _ in range(min(similarity.shape)):
        row, column = divmod(int(remaining.argmax()), len(column_weights))
        total += similarity[row, column] * max(row_weights[row], column_weights[column])
        remaining[row] = remaining[:, column] = -np.inf
    return float(total / max(similarity.shape))
