"""UNIBA's head similarity: the closest of the two texts' syntactic roots, in each space."""

import numpy as np

from scorer.analysis import Pairs
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    roots = [
        [token.lemma for at, token in enumerate(text.tokens) if token.head == at]
        for text in analysis.annotations
    ]
    return {
        space: np.array(
            [(a @ b.T).max() for a, b in pairs.each(analysis.word_vectors(space, roots))]
        )
        for space in analysis.resources.spaces
    }
