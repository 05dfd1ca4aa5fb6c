"""Random Indexing in which a rotated index vector marks a word as a head or a dependent."""

import numpy as np

from indexer.arrays import Array
from indexer.spaces.contexts import Contexts


def build(contexts: Contexts) -> Array:
    links, index = contexts.dependents_of_heads(), contexts.index_vectors
    of_dependents, of_heads = np.roll(index, -1, axis=1), np.roll(index, 1, axis=1)
    return contexts.with_window(links @ of_dependents + links.T @ of_heads)
