"""The prediction halves of the papers' learners, in NumPy alone."""

from collections.abc import Mapping

import numpy as np

from indexer.arrays import Array
from scorer.learners import part_predictor, under
from scorer.learners.kernel_predictor import row_blocks


class LinearPredictor:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._line = arrays["line"]

    def predict(self, features: Array) -> Array:
        values: Array = features @ self._line[:-1] + self._line[-1]
        return values


class TreePredictor:
    """Node 0 is the root. A leaf has no `children`, and a row of `lines` instead."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    def predict(self, features: Array) -> Array:
        arrays, nodes = self._arrays, np.zeros(len(features), dtype=np.intp)
        if "bounds" in arrays:
            features = features.clip(*arrays["bounds"])
        while len(rows := np.flatnonzero(arrays["children"][nodes, 0] >= 0)):
            at = nodes[rows]
            goes_right = features[rows, arrays["columns"][at]] > arrays["thresholds"][at]
            nodes[rows] = arrays["children"][at, goes_right.astype(np.intp)]
        lines = arrays["lines"][nodes]
        if lines.shape[1] == 1:  # constant leaves
            return lines[:, 0]
        values: Array = np.einsum("ij,ij->i", features, lines[:, :-1]) + lines[:, -1]
        return values


class MachinePredictor:
    """A weighted sum of kernels. A `degree` of 0 stands for the RBF kernel."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    def predict(self, features: Array) -> Array:
        arrays = self._arrays
        scaled, centres = (features - arrays["low"]) / arrays["range"], arrays["centres"]
        values = np.empty((len(scaled), *arrays["weights"].shape[1:]))
        for rows in row_blocks(len(scaled), 512):
            products = scaled[rows] @ centres.T
            if degree := arrays["degree"].item():
                kernel = products**degree
            else:
                squares = (scaled[rows] ** 2).sum(axis=1)[:, None] + (centres**2).sum(axis=1)
                kernel = np.exp(-arrays["gamma"] * (squares - 2 * products))
            values[rows] = kernel @ arrays["weights"] + arrays["intercept"]
        return values


class StackedPredictor:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        count = arrays["count"].item()
        self._level0 = [part_predictor(f"level0.{n}", arrays) for n in range(count)]
        self._level1 = part_predictor("level1", arrays)

    def predict(self, features: Array) -> Array:
        return self._level1.predict(np.column_stack([p.predict(features) for p in self._level0]))


class TwoStepPredictor:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._regressors = [
            part_predictor(f"set{n}", arrays) for n in range(arrays["count"].item())
        ]
        self._duels = MachinePredictor(under("duels", arrays))

    def choose(self, features: Array) -> Array:
        """Each row's data set: the one that wins most of its duels with the others."""
        if (count := len(self._regressors)) == 1:
            return np.zeros(len(features), dtype=np.intp)
        winners = np.where(self._duels.predict(features) > 0, *np.triu_indices(count, 1))
        chosen: Array = (winners[:, :, None] == np.arange(count)).sum(axis=1).argmax(axis=1)
        return chosen

    def predict(self, features: Array) -> Array:
        chosen, values = self.choose(features), np.empty(len(features))
        for number in np.unique(chosen):
            values[chosen == number] = self._regressors[number].predict(features[chosen == number])
        return values
