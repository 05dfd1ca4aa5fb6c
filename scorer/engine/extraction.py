"""Streaming pairs through analysis and feature groups, in bounded memory."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain
from typing import Self

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError, UnavailableError
from indexer.parallel import one_ahead
from indexer.stores import Address, KnowledgeBase
from indexer.stores.protocols import missing_spaces
from indexer.text.annotation import require_model
from indexer.text.language import ENGLISH
from indexer.text.tokens import is_blank
from indexer.threads import cached_property
from scorer.analysis import Pairs, Resources
from scorer.differences.judging import finish_judging, start_judging
from scorer.encoders import Judge, RememberingEncoder, TunedJudge, open_encoder
from scorer.encoders.threads import one_blas_thread
from scorer.features import GROUPS, Needs, compute_features
from scorer.limits import check_short_text
from scorer.systems import System
from scorer.systems.loading import open_store
from scorer.text import Pair

_BATCH_CHARACTERS = 20_000
STATIC_BATCH_CHARACTERS = 200_000  # it holds no states, and looks each distinct word up once
_REPEAT_SAVING = 10
_PAIR_OVERHEAD = 40  # bounds a batch of very short texts

Hopeless = Callable[[Sequence[Pair], Sequence[str], Array], Array]
"""Given pairs and their named features without the judge, tells which it need not read."""


class NoJudgeWarning(UserWarning):
    """The model's judge is not in the cache, and could not be downloaded."""


class Batch:
    """Pairs whose analysis has started."""

    def __init__(self, pairs: list[Pair], extractor: "Extractor") -> None:
        self.pairs = pairs
        self.rows = [row for row, pair in enumerate(pairs) if not any(map(is_blank, pair))]
        """The pairs with no blank text, which are the ones in `usable`."""
        usable = [pairs[row] for row in self.rows]
        self.usable = Pairs(usable, extractor.resources) if usable else None
        self._extractor = extractor

    def ask_judge(self) -> Self:
        """Start the judge, and compute the other features."""
        if pairs := self.usable:
            names, is_hopeless = self._extractor.names, self._extractor.is_hopeless
            if not is_hopeless:  # so the judge can work meanwhile
                pairs.shared(start_judging)
            others = [g for g in self._extractor.system.features if Needs.VERDICT not in GROUPS[g]]
            with one_blas_thread():
                known, values = compute_features(others, pairs)
            if is_hopeless:
                table = np.zeros((len(pairs), len(names)), np.float32)
                table[:, np.isin(names, known)] = values
                pairs.is_spared = is_hopeless(pairs.given, names, table)
                pairs.shared(start_judging)
        return self

    def ask_judge_again(self) -> Self:
        if self.usable:
            self.usable.shared(finish_judging)
        return self

    @cached_property
    def table(self) -> Array:
        """(pair, feature). A pair with a blank text has zeros."""
        extractor = self._extractor
        table = np.zeros((len(self.pairs), len(extractor.names)), dtype=np.float32)
        if self.usable is not None:
            with one_blas_thread():
                table[self.rows] = compute_features(extractor.system.features, self.usable)[1]
        return table


class Extractor:
    def __init__(self, system: System, knowledge: KnowledgeBase, store: str = "The store") -> None:
        if Needs.PARSER in system.needs and knowledge.language != ENGLISH:
            raise InputError(
                f"The system {system.name} parses its texts, so it needs a knowledge base in "
                f"English. That of {store} is in {knowledge.language.name}. Choose another system "
                "or store."
            )
        if not knowledge.manifest.spaces.keys() >= set(system.needed_spaces):
            raise missing_spaces(store, knowledge.manifest, system.needed_spaces)
        if Needs.PARSER in system.needs:
            require_model()
        self.system = system
        self.is_hopeless: Hopeless | None = None
        encoder = open_encoder(system.encoder) if system.encoder else None
        judge = _open_judge(system)
        large = open_encoder(system.large_encoder) if system.large_encoder else None
        self.resources = Resources(
            knowledge,
            encoder,
            system.spaces,
            system.weightings,
            judge,
            large,
            system.resources,
            any_language=Needs.ANY_LANGUAGE in system.needs,
            reads_cores=Needs.CORES in system.needs,
            screens=Needs.SCREEN in system.needs,
            asks_judge=Needs.VERDICT in system.needs,
            judges_all=system.judges_all,
        )

    @classmethod
    def open(cls, system: System, store: Address | None) -> Self:
        opened = open_store(store)
        return cls(system, opened.knowledge_base(), opened.name)

    def remembering(self) -> Self:
        """A copy that keeps encodings from batch to batch, for as long as it lives."""
        if self.system.is_static:  # looking a text up again is no slower than remembering it
            return self
        extractor = copy(self)
        own = extractor.resources = copy(self.resources)
        own.encoder, own.large_encoder = (
            encoder and RememberingEncoder(encoder) for encoder in (own.encoder, own.large_encoder)
        )
        return extractor

    def sparing(self, is_hopeless: Hopeless) -> Self:
        """A copy whose judge does not read the hopeless pairs."""
        extractor = copy(self)
        extractor.is_hopeless = is_hopeless
        return extractor

    @cached_property
    def names(self) -> list[str]:
        return compute_features(self.system.features, Pairs([("one", "one")], self.resources))[0]

    def batches(self, pairs: Iterable[Pair]) -> Iterator[Batch]:
        # Each step runs a batch ahead, so the networks stay busy while this thread works.
        size = STATIC_BATCH_CHARACTERS if self.system.is_static else _BATCH_CHARACTERS
        batches = one_ahead(map(self._start, pair_batches(pairs, size)))
        if self.resources.asks_judge:
            for step in (Batch.ask_judge, Batch.ask_judge_again):
                batches = one_ahead(map(step, batches))
        return batches

    def table(self, pairs: Iterable[Pair]) -> Array:
        """The whole table at once."""
        empty = np.empty((0, len(self.names)), dtype=np.float32)
        return np.concatenate([empty, *(batch.table for batch in self.batches(pairs))])

    def _start(self, pairs: list[Pair]) -> Batch:
        if Needs.SHORT_TEXTS in self.system.needs:
            for text in chain.from_iterable(pairs):
                check_short_text(text, self.system.name)
        return Batch(pairs, self)


def _open_judge(system: System) -> Judge | TunedJudge | None:
    kind = TunedJudge if Needs.TUNED_JUDGE in system.needs else Judge
    try:
        return kind(system.judge) if system.judge else None
    except UnavailableError as error:
        if Needs.JUDGE_FIRST in system.needs:
            raise
        warnings.warn(
            "Scoring without the judge, by the rules alone, so more contradictions and rewordings "
            f"will be missed. {error}",
            NoJudgeWarning,
            stacklevel=4,
        )
        return None


def pair_batches(pairs: Iterable[Pair], limit: int = _BATCH_CHARACTERS) -> Iterator[list[Pair]]:
    """A text that comes again in a batch is analysed once, and so counts once towards its size."""
    batch: list[Pair] = []
    texts: set[str] = set()
    size = 0
    for pair in pairs:
        batch.append(pair)
        size += sum(len(text) // (_REPEAT_SAVING if text in texts else 1) for text in pair)
        texts.update(pair)
        if size + _PAIR_OVERHEAD * len(batch) >= limit:
            yield batch
            batch, texts, size = [], set(), 0
    if batch:
        yield batch
