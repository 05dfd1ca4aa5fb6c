"""Whether the two texts' words keep the same company in the corpus, by its LSA space."""

import numpy as np

from indexer.arrays import unit_rows
from scorer.aligners.tiled import best_in_tiles
from scorer.analysis import Pairs, cosine
from scorer.analysis.vocabulary import Vocabulary
from scorer.features import Features

_DIMENSIONS = 256
"""As many as the starter keeps."""


def compute(pairs: Pairs) -> Features:
    vocabulary, knowledge = pairs.shared(Vocabulary), pairs.analysis.resources.knowledge
    vectors = unit_rows(knowledge.vectors("lsa", vocabulary.terms)[:, :_DIMENSIONS])
    best = best_in_tiles(pairs, vocabulary.rows, vectors)[0]
    best = np.maximum(best, vocabulary.has_shared_stem)
    return {
        "cosine": cosine(vocabulary.sums(vectors, vocabulary.idf)[0]),
        "match": pairs.mean(best, vocabulary.idf * vocabulary.is_content),
    }
