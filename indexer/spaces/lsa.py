"""Latent Semantic Analysis: a truncated SVD of the positive PMI table."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from indexer.arrays import Array
from indexer.spaces import DIMENSIONS
from indexer.spaces.contexts import Contexts


def build(contexts: Contexts) -> Array:
    left, singular_values, _ = randomized_svd(
        contexts.window, min(DIMENSIONS, len(contexts.terms)), n_iter=4, random_state=0
    )
    vectors: Array = left * np.sqrt(singular_values)
    return vectors
