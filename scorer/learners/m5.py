"""M5' model trees (Quinlan 1992; Wang and Witten 1997)."""

from dataclasses import dataclass, field

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.learners.base import ExportedRegressor
from scorer.learners.linear import stepwise_line
from scorer.learners.predictors import TreePredictor

_PURE_ENOUGH = 0.05
"""A node whose deviation is under this share of the whole table's is not split."""


@dataclass
class _Node:
    rows: Array
    line: Array
    children: list["_Node"] = field(default_factory=list)
    column: int = 0
    threshold: float = 0.0
    tested: frozenset[int] = frozenset()
    """The columns tested here or below, before pruning: its line may use only these."""
    parameters: int = 1
    squared_error: float = 0.0


class M5PrimeRegressor(ExportedRegressor):
    """A regression tree with a linear model in each node, at the defaults of Weka's M5P.

    Parameters
    ----------
    min_split : a node with fewer rows is a leaf. Under 1, it is a share of all the rows.
    prune : whether a subtree gives way to its root's line when that is expected to do as well.
    smoothing : how many rows' worth of say each node has in the predictions below it.
    trim : if above 0, each column is kept between this quantile and its mirror, in prediction
        too, so that no line is followed far beyond the rows that it was fitted to.
    """

    _predictor = TreePredictor

    def __init__(
        self,
        *,
        min_split: float = 4,
        prune: bool = True,
        smoothing: float = 15.0,
        trim: float = 0.0,
    ) -> None:
        self.min_split = min_split
        self.prune = prune
        self.smoothing = smoothing
        self.trim = trim

    def _fit(self, features: Array, labels: Array, data_sets: Array) -> dict[str, Array]:
        if not (self.min_split > 0 and self.smoothing >= 0 and 0 <= self.trim < 0.5):
            raise InputError(
                "A setting of m5 is out of range. Give min_split above 0, smoothing of 0 or more, "
                "and trim from 0 to under 0.5."
            )
        if not self.trim:
            return self._tree(features, labels)
        bounds = np.quantile(features, [self.trim, 1 - self.trim], axis=0)
        return self._tree(features.clip(*bounds), labels) | {"bounds": bounds}

    def _tree(self, features: Array, labels: Array) -> dict[str, Array]:
        root = self._grow(features, labels, np.arange(len(labels)), labels.std())
        # Smoothing is linear, so each leaf's blend with its ancestors is worked out once, here.
        nodes, inherited, own_shares = [root], [np.zeros_like(root.line)], [1.0]
        children = []
        for number, node in enumerate(nodes):
            children.append([len(nodes), len(nodes) + 1] if node.children else [-1, -1])
            for child in node.children:
                kept = len(child.rows) / (len(child.rows) + self.smoothing)
                nodes.append(child)
                inherited.append(inherited[number] + own_shares[number] * (1 - kept) * node.line)
                own_shares.append(own_shares[number] * kept)
        lines = np.array([node.line for node in nodes]) * np.array(own_shares)[:, None] + inherited
        return {
            "children": np.array(children, dtype=np.int32),
            "columns": np.array([node.column for node in nodes], dtype=np.int32),
            "thresholds": np.array([node.threshold for node in nodes]),
            "lines": lines,
        }

    def _grow(self, features: Array, labels: Array, rows: Array, whole_deviation: float) -> _Node:
        table, targets = features[rows], labels[rows]
        node = _Node(rows, np.append(np.zeros(table.shape[1]), targets.mean()))
        node.squared_error = targets.var() * len(rows)
        least = self.min_split * (len(labels) if self.min_split < 1 else 1)
        is_mixed = len(rows) >= least and targets.std() > _PURE_ENOUGH * whole_deviation
        if not is_mixed or (split := best_split(table, targets)) is None:
            return node
        node.column, node.threshold = split
        goes_left = table[:, node.column] <= node.threshold
        left, right = node.children = [
            self._grow(features, labels, rows[side], whole_deviation)
            for side in (goes_left, ~goes_left)
        ]
        node.tested = left.tested | right.tested | {node.column}
        node.line[[*sorted(node.tested), -1]] = stepwise_line(
            table[:, sorted(node.tested)], targets
        )

        as_leaf = (
            float(np.sum((table @ node.line[:-1] + node.line[-1] - targets) ** 2)),
            int(np.count_nonzero(node.line[:-1])) + 1,
        )
        as_tree = left.squared_error + right.squared_error, left.parameters + right.parameters + 1
        leaf_error, tree_error = (expected_error(len(rows), *fit) for fit in (as_leaf, as_tree))
        if self.prune and leaf_error <= max(tree_error, 1e-5 * whole_deviation):
            node.children = []
        node.squared_error, node.parameters = as_tree if node.children else as_leaf
        return node


def best_split(features: Array, labels: Array) -> tuple[int, float] | None:
    """The column and threshold that most reduce the standard deviation, weighted by size.

    As in Weka, each side gets at least a fifth of the rows, which also bounds the tree's depth.
    """
    count, least = len(labels), max(len(labels) // 5, 1)
    order = np.argsort(features, axis=0, kind="stable")
    values, ordered = np.take_along_axis(features, order, axis=0), (labels - labels.mean())[order]
    sums, squares = ordered.cumsum(axis=0), (ordered**2).cumsum(axis=0)
    sizes = np.arange(least, count - least + 1)

    def spread(size: Array, total: Array, total_square: Array) -> Array:
        """The size times the deviation."""
        product: Array = np.sqrt(np.maximum(size[:, None] * total_square - total**2, 0))
        return product

    left = spread(sizes, sums[sizes - 1], squares[sizes - 1])
    right = spread(count - sizes, sums[-1] - sums[sizes - 1], squares[-1] - squares[sizes - 1])
    # Rounded, so that of columns that cut the rows alike the first wins on every processor.
    costs = np.round((left + right) / (count * labels.std()), 7)
    costs[values[sizes - 1] == values[sizes]] = np.inf
    if not np.isfinite(costs).any():
        return None
    column, place = divmod(int(costs.T.argmin()), len(sizes))
    below, above = values[sizes[place] - 1 : sizes[place] + 1, column]
    return column, float(min((below + above) / 2, np.nextafter(above, below)))


def expected_error(rows: int, squared_error: float, parameters: int) -> float:
    """The training error, raised for a model with many parameters and few rows."""
    penalty = (rows + 2 * parameters) / (rows - parameters) if rows > parameters else 10
    return float(np.sqrt(squared_error / rows) * penalty)
