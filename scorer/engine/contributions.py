"""What each feature group adds to a score: its Shapley value in the model itself.

A group that is left out takes the values of the typical training pair, whose score is the base.
"""

from collections.abc import Sequence
from functools import cache
from itertools import permutations

import numpy as np

from indexer.arrays import Array
from scorer.encoders.threads import one_blas_thread
from scorer.systems import Model
from scorer.text import Pair

_ALL_ORDERS_UP_TO = 5
_SAMPLED_ORDERS = 12


def contributions(
    model: Model, pair: Pair, names: Sequence[str], row: Array
) -> tuple[float, dict[str, float]]:
    """The base, and the groups' points. Together they make `model.predict`, exactly."""
    names, table = model.with_learnt([pair], names, row[None])
    typical = dict(zip(model.stages[0].features, model.stages[0].arrays["typical"], strict=True))
    groups = list(dict.fromkeys(name.partition(".")[0] for name in names))
    group_of = np.array([groups.index(name.partition(".")[0]) for name in names])
    orders, coalitions, steps = _walks(len(groups))
    mixed = np.where(coalitions[:, group_of], table, [typical.get(name, 0) for name in names])
    with one_blas_thread():
        scores = model.predict_table(names, mixed)[steps]
    points = np.bincount(orders.ravel(), np.diff(scores).ravel()) / len(orders)
    return float(scores[0, 0]), dict(zip(groups, points.tolist(), strict=True))


@cache
def _walks(count: int) -> tuple[Array, Array, Array]:
    """Orders in which to add the groups, the sets of groups met, and each order's path in them."""
    if count <= _ALL_ORDERS_UP_TO:
        orders = np.array(list(permutations(range(count))))
    else:  # an order and its reverse err in opposite ways
        random = np.random.default_rng(0)
        sampled = np.array([random.permutation(count) for _ in range(_SAMPLED_ORDERS)])
        orders = np.concatenate([sampled, sampled[:, ::-1]])
    is_added = np.argsort(orders)[:, None, :] < np.arange(count + 1)[:, None]
    coalitions, steps = np.unique(is_added.reshape(-1, count), axis=0, return_inverse=True)
    return orders, coalitions, steps.reshape(len(orders), count + 1)
