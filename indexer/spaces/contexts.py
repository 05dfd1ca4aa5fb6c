"""What the spaces are built from: the contexts in which each common term was seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from indexer.arrays import Array, find_sorted, unit_rows
from indexer.spaces import DIMENSIONS
from indexer.spaces.index_vectors import index_vectors
from indexer.stores.arrays import ArrayFolder
from indexer.threads import cached_property

_HALF_TRUST = 100
"""A term with this many parsed dependencies gets half the weight of a well-attested one."""


class Dependencies(NamedTuple):
    """Arrays over the distinct dependencies between common terms."""

    heads: Array
    relations: Array
    dependents: Array
    weights: Array
    """The positive PMI of the head and the dependent."""
    counts: Array


class Contexts:
    def __init__(self, merged: ArrayFolder, chunks: Sequence[ArrayFolder]) -> None:
        self.terms = merged["common_terms"]
        self._merged, self._chunks = merged, chunks

    @cached_property
    def window(self) -> csr_array:
        """Terms by terms: positive PMI within the window."""
        return csr_array(
            (
                self._merged["pmi.values"].astype(np.float32),
                self._merged["pmi.terms"].astype(np.int32),
                self._merged["pmi.offsets"].astype(np.int32),
            ),
            shape=(len(self.terms), len(self.terms)),
        )

    @cached_property
    def index_vectors(self) -> Array:
        return index_vectors([term.decode() for term in self.terms], DIMENSIONS)

    @cached_property
    def window_vectors(self) -> Array:
        """Each term's neighbours' index vectors, summed."""
        return unit_rows(self.window @ self.index_vectors)

    @cached_property
    def dependencies(self) -> Dependencies:
        links = np.concatenate([self._links(chunk) for chunk in self._chunks])
        distinct, counts = np.unique(links, return_counts=True)
        heads, dependents = distinct["head"], distinct["dependent"]
        expected = np.bincount(heads, counts)[heads] * np.bincount(dependents, counts)[dependents]
        pmi = np.maximum(np.log(counts * (counts.sum() / expected)), 0).astype(np.float32)
        return Dependencies(heads, distinct["relation"], dependents, pmi, counts)

    def dependents_of_heads(self, relation: bytes | None = None) -> csr_array:
        """Heads by dependents, in one relation or in all."""
        links = self.dependencies
        kept = slice(None) if relation is None else links.relations == relation
        cells = links.heads[kept], links.dependents[kept]
        return csr_array((links.weights[kept], cells), shape=self.window.shape)

    def with_window(self, syntactic: Array) -> Array:
        """Both kinds of context in one vector. The sample says little about a rare term."""
        links = self.dependencies
        seen = sum(
            np.bincount(ends, links.counts, len(self.terms))
            for ends in (links.heads, links.dependents)
        )
        trust = np.asarray(seen / (seen + _HALF_TRUST), dtype=np.float32)
        vectors: Array = self.window_vectors + trust[:, None] * unit_rows(syntactic)
        return vectors

    def _links(self, chunk: ArrayFolder) -> Array:
        heads, relations, dependents = chunk["dependencies"].T
        links = np.empty(len(heads), [("head", "i4"), ("relation", "S12"), ("dependent", "i4")])
        links["head"], links["relation"] = find_sorted(self.terms, heads), relations
        links["dependent"] = find_sorted(self.terms, dependents)
        return links[(links["head"] >= 0) & (links["dependent"] >= 0)]
