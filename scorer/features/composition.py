"""UNIBA's compositional features: the cosine of the sums of the texts' term vectors."""

import numpy as np

from scorer.analysis import Pairs, cosine
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    weights = np.where(analysis.is_content, 1, 1e-4)  # stop words count only if they are all
    return {
        space: cosine(
            analysis.weighted_sums(analysis.word_vectors(space).values, weights)[pairs.sides]
        )
        for space in analysis.resources.spaces
    }
