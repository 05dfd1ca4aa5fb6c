"""The two texts as single vectors from a larger encoder."""

from scorer.features import Features
from scorer.pairs import Pairs, cosine


def compute(pairs: Pairs) -> Features:
    return {"cosine": cosine(pairs.analysis.await_large_encoding().embeddings[pairs.sides])}
