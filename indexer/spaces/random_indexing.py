"""Random Indexing: a term is the sum of its neighbours' index vectors."""

from indexer.arrays import Array
from indexer.spaces.contexts import Contexts


def build(contexts: Contexts) -> Array:
    return contexts.window_vectors
