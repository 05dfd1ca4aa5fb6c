"""LSA of the Random Indexing space, with all its dimensions kept."""

import numpy as np

from indexer.arrays import Array
from indexer.spaces.contexts import Contexts


def build(contexts: Contexts) -> Array:
    left, singular_values, _ = np.linalg.svd(contexts.window_vectors, full_matrices=False)
    # Scaling by the singular values themselves would only rotate the space, changing no cosine.
    vectors: Array = left * np.sqrt(singular_values)
    return vectors
