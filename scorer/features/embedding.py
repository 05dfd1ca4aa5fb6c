"""The two texts as single vectors from the encoder."""

import numpy as np

from scorer.analysis import Pairs, cosine
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    embeddings = analysis.embeddings[pairs.sides]
    lengths = np.linalg.norm(embeddings, axis=2)
    distance = np.linalg.norm(embeddings[:, 0] - embeddings[:, 1], axis=1)
    features = {
        "cosine": cosine(embeddings),
        "distance": distance,
        "relative_distance": distance / lengths.sum(axis=1),
        "norm": lengths,
    }
    for weighting, weights in {"salience": analysis.salience, "idf": analysis.idf}.items():
        cosines = cosine(analysis.weighted_sums(analysis.states, weights)[pairs.sides])
        for layer, values in zip(analysis.layers, cosines.T, strict=True):
            features[f"layer{layer}_{weighting}_cosine"] = values
    return features
