"""What the parts of one reproduction share: the data, the store, and a cache on disk."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

from indexer.arrays import Array
from indexer.disk import replacing
from scorer.evaluation.metrics import pearson
from scorer.files.sources import DataSet
from scorer.systems import System
from scorer.training.fitting import Examples, fit
from tools.gold import Gold
from tools.tables import Tables

FOLDS = 10


class Context:
    def __init__(self, store: str, cache: Path) -> None:
        self.gold = Gold()
        self._on_store, self._on_starter = Tables(store), Tables()
        self.knowledge = self._on_store.knowledge
        self.store, self._cache = store, cache

    def cached(self, key: object, compute: Callable[[], Array]) -> Array:
        """Kept as soon as it is computed, so that an interrupted run goes on from here."""
        named = repr((self.knowledge.manifest.fingerprint, key)).encode()
        path = self._cache / f"{hashlib.sha256(named).hexdigest()[:24]}.npy"
        if not path.exists():
            self._cache.mkdir(parents=True, exist_ok=True)
            with replacing(path) as scratch, scratch.open("wb") as stream:
                np.save(stream, compute())
        array: Array = np.load(path)
        return array

    def examples(self, system: System, data_sets: Sequence[DataSet]) -> Examples:
        """`default` runs on the starter, as it is shipped."""
        return (self._on_starter if system.encoder else self._on_store).examples(system, data_sets)

    def tested(self, system: System, taught: Examples, tested: Examples) -> list[float]:
        """Pearson on each tested set."""
        key = system, taught.names, taught.set_names, tested.set_names
        return by_set(tested, self.cached(key, lambda: tested.scores(fit(system, taught))))

    def cross_validated(self, system: System, examples: Examples) -> list[float]:
        """In micro training, each set is scored by the learner that was trained on it."""
        if system.training == "micro":
            macro = replace(system, training="macro")
            parts = (part for _, part in examples.by_data_set())
            return [figure for part in parts for figure in self.cross_validated(macro, part)]

        def unseen_scores() -> Array:
            scores = np.empty(len(examples.pairs))
            for taught, tested in folds(examples.data_sets):
                scores[tested] = examples.take(tested).scores(fit(system, examples.take(taught)))
            return scores

        key = system, examples.names, json.dumps(examples.pairs)
        return by_set(examples, self.cached(key, unseen_scores))


def folds(data_sets: Array) -> list[tuple[Array, Array]]:
    return list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(data_sets, data_sets))


def by_set(examples: Examples, scores: Array) -> list[float]:
    return [pearson(scores[rows], part.labels) for rows, part in examples.by_data_set()]
