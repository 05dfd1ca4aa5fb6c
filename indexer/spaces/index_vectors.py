"""Random Indexing's sparse, nearly orthogonal vectors."""

import random
from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array

NON_ZEROS = 10


def index_vectors(terms: Sequence[str], dimensions: int) -> Array:
    """Rows with five 1s and five -1s. The term is the seed, so its row is the same anywhere."""
    vectors = np.zeros((len(terms), dimensions), dtype=np.float32)
    signs = np.resize([1, -1], min(NON_ZEROS, dimensions))
    for vector, term in zip(vectors, terms, strict=True):
        draw = random.Random(term).random  # the one method whose values Python never changes
        places: dict[int, None] = {}
        while len(places) < len(signs):
            places[int(draw() * dimensions)] = None
        vector[list(places)] = signs
    return vectors
