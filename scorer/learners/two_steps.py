"""A classifier picks the data set that a pair is most like, and that set's regressor scores it."""

import numpy as np

from indexer.arrays import Array
from scorer.learners import export_part, make_learner, nested
from scorer.learners.base import ExportedRegressor
from scorer.learners.machines import fit_duels
from scorer.learners.predictors import TwoStepPredictor
from scorer.learners.stacking import Part


class TwoStepRegressor(ExportedRegressor):
    """`gamma` and `cost` are the classifier's, an RBF support vector machine."""

    _predictor = TwoStepPredictor

    def __init__(
        self, *, regressor: Part | None = None, gamma: float = 0.01, cost: float = 1.0
    ) -> None:
        self.regressor = regressor
        self.gamma = gamma
        self.cost = cost

    def _fit(self, features: Array, labels: Array, data_sets: Array) -> dict[str, Array]:
        part, count = self.regressor or {"name": "svr"}, data_sets.max() + 1
        arrays = {"count": np.array([count])}
        if count > 1:
            arrays |= nested("duels", fit_duels(features, data_sets, self.gamma, self.cost))
        for number in range(count):
            rows = data_sets == number
            regressor = make_learner(**part).fit(self._named(features[rows]), labels[rows])
            arrays |= export_part(f"set{number}", part["name"], regressor)
        return arrays
