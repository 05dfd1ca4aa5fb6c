"""Fitting a system's learner to features that are already computed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress, counted
from scorer.extraction import Extractor
from scorer.files.sources import DataSet
from scorer.learners import make_learner
from scorer.pairs import Pair
from scorer.systems import LearnerSpec, Model, Stage, System
from scorer.systems.model import EARLIER_SCORE


@dataclass(frozen=True)
class Examples:
    """Labelled pairs with their features: a row in each array for each pair."""

    pairs: Sequence[Pair]
    labels: Array
    data_sets: Array
    table: Array
    names: Sequence[str]
    knowledge_base: str

    @classmethod
    def compute(cls, data: Sequence[DataSet], extractor: Extractor, progress: Progress) -> Self:
        pairs = [pair for data_set in data for pair in data_set.pairs]
        return cls(
            pairs,
            np.concatenate([data_set.labels for data_set in data]),
            np.repeat(np.arange(len(data)), [len(data_set.pairs) for data_set in data]),
            extractor.table(counted(pairs, "Computing features", progress, len(pairs))),
            extractor.names,
            extractor.resources.knowledge.manifest.fingerprint,
        )

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            pairs=[self.pairs[row] for row in rows],
            labels=self.labels[rows],
            data_sets=self.data_sets[rows],
            table=self.table[rows],
        )

    def scores(self, model: Model) -> Array:
        return model.score(self.pairs, self.names, self.table)


def fit(start: System | Model, examples: Examples) -> Model:
    """A new model of a system, or a model with one more stage, which corrects its scores."""
    if isinstance(start, System):
        stage = _fit_stage(start.learner, examples, examples.names, examples.table)
        return Model(start, (stage,), examples.knowledge_base)
    earlier = start.predict(examples.names, examples.table).astype(np.float32)
    names, table = [*examples.names, EARLIER_SCORE], np.column_stack([examples.table, earlier])
    stage = _fit_stage(_correction(examples.labels), examples, names, table)
    return Model(start.system, (*start.stages, stage), examples.knowledge_base)


def _correction(labels: Array) -> LearnerSpec:
    """Leans on the earlier score far more than a first stage leans on cosine."""
    return LearnerSpec("kernel", {"anchor": EARLIER_SCORE, "context": "difference.", "noise": 2.0})


def _fit_stage(spec: LearnerSpec, examples: Examples, names: Sequence[str], table: Array) -> Stage:
    from pandas import DataFrame

    learner = make_learner(spec.name, spec.settings)
    learner.fit(DataFrame(table, columns=list(names)), examples.labels, examples.data_sets)
    return Stage(spec.name, tuple(names), len(table), learner.export())
