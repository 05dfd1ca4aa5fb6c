"""Stacked generalisation (Wolpert 1992)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from indexer.arrays import Array
from scorer.learners import Learner, export_part, make_learner, make_predictor
from scorer.learners.base import ExportedRegressor
from scorer.learners.predictors import StackedPredictor

Part = Mapping[str, Any]
"""A learner's `name`, and perhaps its `settings`."""


class StackedRegressor(ExportedRegressor):
    """`level1` learns from what each of `level0` predicts for rows that it has not seen."""

    _predictor = StackedPredictor

    def __init__(
        self, *, level0: Sequence[Part] | None = None, level1: Part | None = None, folds: int = 10
    ) -> None:
        self.level0 = level0
        self.level1 = level1
        self.folds = folds

    def _fit(self, features: Array, labels: Array, data_sets: Array) -> dict[str, Array]:
        level0 = self.level0 or [{"name": "linear"}, {"name": "tree"}]
        level1 = self.level1 or {"name": "linear"}

        def fitted(part: Part, rows: Array | slice) -> Learner:
            return make_learner(**part).fit(
                self._named(features[rows]), labels[rows], data_sets[rows]
            )

        arrays = {"count": np.array([len(level0)])}
        unseen = np.empty((len(labels), len(level0)))
        folds = KFold(min(self.folds, max(len(labels), 2)), shuffle=True, random_state=0)
        for number, part in enumerate(level0):
            for taught, tested in folds.split(features):
                predictor = make_predictor(part["name"], fitted(part, taught).export())
                unseen[tested, number] = predictor.predict(features[tested])
            arrays |= export_part(f"level0.{number}", part["name"], fitted(part, slice(None)))
        combiner = make_learner(**level1).fit(unseen, labels, data_sets)
        return arrays | export_part("level1", level1["name"], combiner)
