"""The two texts as sums of their words' vectors, out of context."""

import numpy as np

from scorer.aligners.tiled import word_matches
from scorer.analysis import Pairs, cosine
from scorer.analysis.vocabulary import Vocabulary
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    vocabulary, matches = pairs.shared(Vocabulary), pairs.shared(word_matches)
    lengths = np.linalg.norm(matches.totals, axis=2)
    distance = np.linalg.norm(matches.totals[:, 0] - matches.totals[:, 1], axis=1)
    return {
        "cosine": matches.cosine,
        "idf_cosine": cosine(matches.by_idf),
        "even_cosine": cosine(matches.evenly),
        "relative_distance": distance / lengths.sum(axis=1),
        "coherence": lengths / pairs.total(vocabulary.salience),
    }
