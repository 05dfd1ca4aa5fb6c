"""What each feature group adds to a score: its Shapley value in the model itself.

A group that is left out takes the values of the typical training pair, whose score is the base.
Conflicts stand apart from the groups. They are given what the pair would gain if it had none.
"""

from collections.abc import Sequence
from functools import cache
from itertools import permutations

import numpy as np

from indexer.arrays import Array
from scorer.differences.difference import CONFLICTS
from scorer.encoders.threads import one_blas_thread
from scorer.systems import Model
from scorer.text import Pair

_ALL_ORDERS_UP_TO = 5
_SAMPLED_ORDERS = 12
_OF_CONFLICTS = [
    *(f"conflicts.{name}" for name in (*CONFLICTS, "any", "weight")),
    *(
        f"{judge}.{name}"
        for judge in ("judge", "judgement")
        for name in ("conflict", "contradiction", "contradiction_odds")
    ),
    "edits.conflict",
]


def contributions(
    model: Model, pair: Pair, names: Sequence[str], row: Array, in_conflict: bool = False
) -> tuple[float, dict[str, float]]:
    """The base, and the groups' points. Together they make `model.predict`, exactly."""
    names, table = model.with_learnt([pair], names, row[None])
    typical = dict(zip(model.stages[0].features, model.stages[0].arrays["typical"], strict=True))
    groups = list(dict.fromkeys(name.partition(".")[0] for name in names))
    group_of = np.array([groups.index(name.partition(".")[0]) for name in names])
    orders, coalitions, steps = _walks(len(groups))
    both = np.concatenate([table, np.where(np.isin(names, _OF_CONFLICTS) & in_conflict, 0, table)])
    with one_blas_thread():
        score, cleared = model.predict_table(names, both).tolist()
        own, usual = both[int(cleared > score)], [typical.get(name, 0) for name in names]
        scores = model.predict_table(names, np.where(coalitions[:, group_of], own, usual))[steps]
    shares = np.bincount(orders.ravel(), np.diff(scores).ravel()) / len(orders)
    points = dict(zip(groups, shares.tolist(), strict=True))
    if "conflicts" in points:  # the rest of that group is about word order and voice
        points["structure"] = points["conflicts"]
    if "conflicts" in points or cleared > score:
        points["conflicts"] = min(score - cleared, 0.0)
    return float(scores[0, 0]), points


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
