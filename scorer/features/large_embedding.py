"""The two texts as single vectors from a larger encoder."""

from scorer.analysis import Pairs, cosine
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    return {"cosine": cosine(pairs.analysis.await_large_encoding().embeddings[pairs.sides])}
