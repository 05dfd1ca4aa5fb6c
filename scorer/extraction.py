"""Streaming pairs through analysis and feature groups, in bounded memory."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from indexer.arrays import Array
from indexer.parallel import batches
from indexer.stores import Address, KnowledgeBase
from indexer.stores.protocols import missing_spaces
from indexer.text.annotation import require_model
from indexer.text.tokens import is_blank
from scorer.analysis import Resources
from scorer.blas import one_blas_thread
from scorer.encoder import Encoder
from scorer.features import Needs, compute_features
from scorer.limits import check_short_text
from scorer.loading import open_knowledge
from scorer.pairs import Pair, Pairs
from scorer.systems import System

_BATCH_CHARACTERS = 20_000
_PAIR_OVERHEAD = 40  # bounds a batch of very short texts


class _Started(NamedTuple):
    pairs: list[Pair]
    usable_rows: list[int]
    usable: Pairs | None


class Extractor:
    def __init__(self, system: System, knowledge: KnowledgeBase, store: str = "The store") -> None:
        if not knowledge.manifest.spaces.keys() >= set(system.needed_spaces):
            raise missing_spaces(store, knowledge.manifest, system.needed_spaces)
        if Needs.PARSER in system.needs:
            require_model()
        self.system = system
        encoder = Encoder(system.encoder) if system.encoder else None
        self.resources = Resources(knowledge, encoder, system.spaces, system.weightings)

    @classmethod
    def open(cls, system: System, store: Address | None) -> Self:
        name, knowledge = open_knowledge(store)
        return cls(system, knowledge, name)

    @cached_property
    def names(self) -> list[str]:
        return compute_features(self.system.features, Pairs([("a", "b")], self.resources))[0]

    def tables(self, pairs: Iterable[Pair]) -> Iterator[tuple[list[Pair], Array]]:
        """Each batch, with its (pair, feature) table. A pair with a blank text has zeros."""
        # Looking one batch ahead keeps the encoder busy while this thread computes features.
        for batch, _ in pairwise(chain(map(self._start, pair_batches(pairs)), [None])):
            if batch is not None:
                yield batch.pairs, self._finish(batch)

    def table(self, pairs: Iterable[Pair]) -> Array:
        """The whole table at once."""
        empty = np.empty((0, len(self.names)), dtype=np.float32)
        return np.concatenate([empty, *(table for _, table in self.tables(pairs))])

    def _start(self, pairs: list[Pair]) -> _Started:
        if Needs.SHORT_TEXTS in self.system.needs:
            for text in chain.from_iterable(pairs):
                check_short_text(text, self.system.name)
        rows = [row for row, pair in enumerate(pairs) if not any(map(is_blank, pair))]
        return _Started(
            pairs, rows, Pairs([pairs[row] for row in rows], self.resources) if rows else None
        )

    def _finish(self, batch: _Started) -> Array:
        table = np.zeros((len(batch.pairs), len(self.names)), dtype=np.float32)
        if batch.usable is not None:
            with one_blas_thread():
                table[batch.usable_rows] = compute_features(self.system.features, batch.usable)[1]
        return table


def pair_batches(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    return batches(pairs, lambda pair: sum(map(len, pair)) + _PAIR_OVERHEAD, _BATCH_CHARACTERS)
