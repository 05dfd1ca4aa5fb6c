"""Explicit Semantic Analysis: whether the two texts call up the same Wikipedia articles."""

import numpy as np

from indexer.arrays import find_sorted
from indexer.stores import ConceptVector
from scorer.analysis import Pairs
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    cosines = [concept_cosine(a, b) for a, b in pairs.each(pairs.analysis.concepts)]
    return {"cosine": np.array(cosines)}


def concept_cosine(first: ConceptVector, second: ConceptVector) -> float:
    found = find_sorted(second.articles, first.articles)
    shared = found >= 0
    return float(first.weights[shared] @ second.weights[found[shared]])
