"""Feature groups: each turns a batch of pairs into named numbers.

To add one, write a module with a `compute` function and name it in `GROUPS`. Saved models find
their features by name, so a released feature never changes its meaning: add a new one instead.
"""

from collections.abc import Callable, Iterable
from importlib import import_module

import numpy as np

from indexer.arrays import Array
from scorer.pairs import Pairs

Features = dict[str, Array]
"""Name -> a value for each pair, or a value for each (pair, side)."""

FeatureGroup = Callable[[Pairs], Features]

GROUPS = (
    "embedding",
    "alignment",
    "difference",
    "lexical",
    "wordnet",
    "numbers",
    "negation",
    "esa",
    "distributional",
)


def compute_features(groups: Iterable[str], pairs: Pairs) -> tuple[list[str], Array]:
    """The names `group.feature`, and a (pair, feature) table that ignores the texts' order."""
    columns = {}
    for group in groups:
        compute: FeatureGroup = import_module(f"{__name__}.{group}").compute
        for name, values in compute(pairs).items():
            if values.ndim == 1:
                columns[f"{group}.{name}"] = values
            else:
                columns[f"{group}.{name}_min"] = values.min(axis=1)
                columns[f"{group}.{name}_max"] = values.max(axis=1)
    return list(columns), np.array(list(columns.values()), dtype=np.float32).T
