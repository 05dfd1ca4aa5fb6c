"""Whether the two texts' words keep the same company in the corpus, by its LSA space."""

import numpy as np

from indexer.arrays import Array, unit_rows
from scorer.aligners.greedy import best_matches
from scorer.analysis import Pairs, cosine
from scorer.features import Features
from scorer.features.lexical import shared_terms

_DIMENSIONS = 256
"""As many as the starter keeps. LSA orders them by weight, so a full store's first ones match."""


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    vectors = unit_rows(analysis.vectors("lsa")[:, :_DIMENSIONS])
    best = best_matches(pairs, vectors, _similarities).similarity[0]
    is_shared = pairs.shared(shared_terms)
    weights = (analysis.idf * analysis.is_content)[pairs.words]
    return {
        "lsa_cosine": cosine(analysis.weighted_sums(vectors, analysis.idf)[pairs.sides]),
        "lsa_match": pairs.mean(np.maximum(best, is_shared), weights),
        "lsa_unshared_match": pairs.mean(best, weights * ~is_shared, otherwise=1),
    }


def _similarities(rows: Array, columns: Array) -> Array:
    table: Array = (rows @ columns.T)[None]
    return table
