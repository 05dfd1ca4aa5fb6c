"""A model with the extractor that feeds it: what every use of scores is built on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from indexer.arrays import Array
from indexer.threads import cached_property
from scorer.encoders import MINILM, Encoder, open_encoder
from scorer.engine.explanations import Explanation, explanations_of
from scorer.engine.extraction import Batch, Extractor
from scorer.engine.results import Result, results_of
from scorer.systems import Model
from scorer.systems.domains import warn_if_too_few
from scorer.systems.loading import signature
from scorer.text import Pair

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Engine:
    model: Model
    extractor: Extractor
    store: str | None = field(default=None, repr=False)
    """The address at which another process would find the same knowledge base."""
    in_list: Callable[[Pair, Result], Result] | None = field(default=None, repr=False)
    """In a job on a list, what the other rows make of each result."""

    @property
    def signature(self) -> str:
        resources = self.extractor.resources
        return signature(self.model, resources.knowledge, lacks_judge=resources.judge is None)

    @cached_property
    def retriever(self) -> Encoder:
        """The encoder that proposes candidates: the model's own, if it has one."""
        return self.extractor.resources.encoder or open_encoder(MINILM)

    def for_input(self, pairs: Sequence[Pair]) -> "Engine":
        """With the domain chosen, if the model has several."""
        if len(self.model.domains) < 2:
            return self
        chosen = self.model.for_input(pairs)
        warn_if_too_few(len(pairs), chosen.domains[0])
        return replace(self, model=chosen)

    def results(self, pairs: Iterable[Pair]) -> Iterator[Result]:
        def in_list(batch: Batch, model: Model, extractor: Extractor) -> Iterable[Result]:
            results = results_of(batch, model, extractor)
            return map(self.in_list, batch.pairs, results) if self.in_list else results

        return self._each(pairs, in_list)

    def explanations(self, pairs: Iterable[Pair]) -> Iterator[Explanation]:
        return self._each(pairs, explanations_of)

    def scores(self, pairs: Iterable[Pair]) -> Array:
        def scores_of(batch: Batch, model: Model, extractor: Extractor) -> Iterable[float]:
            return model.score(batch.pairs, extractor.names, batch.table)

        return np.fromiter(self._each(pairs, scores_of), float)

    def _each(
        self, pairs: Iterable[Pair], work: Callable[[Batch, Model, Extractor], Iterable[Outcome]]
    ) -> Iterator[Outcome]:
        model = self.model
        if len(model.domains) > 1:
            pairs = list(pairs)
            model = self.for_input(pairs).model
        for batch in self.extractor.batches(pairs):
            yield from work(batch, model, self.extractor)
