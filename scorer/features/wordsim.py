"""NUIG's WordSim soft alignment: the cosine of every two words, in each space."""

from scorer.analysis import Pairs
from scorer.features import Features
from scorer.features.sparsity import table_features


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    features: Features = {}
    for space in analysis.resources.spaces:
        tables = (first @ second.T for first, second in pairs.each(analysis.word_vectors(space)))
        found = table_features(pairs, tables, analysis.words)
        features |= {f"{space}_{name}": values for name, values in found.items()}
    return features
