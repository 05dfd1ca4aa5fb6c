"""A regression tree with reduced-error pruning, like Weka's REPTree."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from indexer.arrays import Array
from scorer.learners.base import ExportedRegressor
from scorer.learners.predictors import TreePredictor


class PrunedTreeRegressor(ExportedRegressor):
    """Grown on two thirds of the rows, pruned on the rest, and then refitted to all."""

    _predictor = TreePredictor

    def __init__(self, *, min_leaf: int = 2, random_state: int = 0) -> None:
        self.min_leaf = min_leaf
        self.random_state = random_state

    def _fit(self, features: Array, labels: Array, data_sets: Array) -> dict[str, Array]:
        is_held = np.random.default_rng(self.random_state).permutation(len(labels)) % 3 == 2
        grown = DecisionTreeRegressor(
            min_samples_leaf=self.min_leaf, random_state=self.random_state
        )
        tree = grown.fit(features[~is_held], labels[~is_held]).tree_
        passes = grown.decision_path(features).T  # nodes by rows
        count, total, square = (passes @ (is_held * labels**power) for power in range(3))
        means = tree.value.ravel()
        errors = square - 2 * means * total + count * means**2
        children = np.column_stack([tree.children_left, tree.children_right]).astype(np.int32)
        for node in np.flatnonzero(children[:, 0] >= 0)[::-1]:  # children come after parents
            if (below := errors[children[node]].sum()) < errors[node]:
                errors[node] = below
            else:
                children[node] = -1
        return {
            "children": children,
            "columns": tree.feature.astype(np.int32),
            "thresholds": tree.threshold,
            "lines": ((passes @ labels) / (passes @ np.ones(len(labels))))[:, None],
        }
