"""Holographic Reduced Representations: circular convolution binds a word to its relation."""

import zlib

import numpy as np
from scipy.fft import irfft, rfft

from indexer.arrays import Array
from indexer.spaces.contexts import Contexts


def build(contexts: Contexts) -> Array:
    index = contexts.index_vectors
    bound = np.zeros_like(index)
    for relation in np.unique(contexts.dependencies.relations):
        links = contexts.dependents_of_heads(relation)
        for role, neighbours in ((b"dependent", links), (b"head", links.T.tocsr())):
            rows = np.flatnonzero(np.diff(neighbours.indptr))
            # Convolution is linear, so a term's neighbours in one role are summed, then bound.
            role_vector = _role_vector(role + relation, index.shape[1])
            bound[rows] += convolve(neighbours[rows] @ index, role_vector)
    return contexts.with_window(bound)


def convolve(vectors: Array, other: Array) -> Array:
    """c[k] = the sum over i of a[i] b[k - i], with the indices wrapping round."""
    bound: Array = irfft(rfft(vectors) * rfft(other), len(other))
    return bound


def _role_vector(name: bytes, dimensions: int) -> Array:
    random = np.random.RandomState(zlib.crc32(name))
    return random.normal(scale=dimensions**-0.5, size=dimensions).astype(np.float32)
