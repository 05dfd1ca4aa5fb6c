"""How far a score may be from the label, learnt from the errors on held-out pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.arrays import Array
from scorer.features import CONTEXT
from scorer.limits import MAX_SCORE

COVERAGE = 0.9
_ENOUGH_FOR_FEATURES = 1500
_WIDENING = 0.35
"""How much wider an interval gets for each unit of strangeness beyond that of the known pairs."""


@dataclass(frozen=True)
class Calibration:
    """Normalised split-conformal intervals: a fitted spread, times quantiles of error / spread.

    The spread follows the score, the features, and how strange the pair is: the root mean square
    of its standardised features.
    """

    features: tuple[str, ...]
    arrays: Mapping[str, Array]

    @classmethod
    def fit(cls, names: Sequence[str], table: Array, scores: Array, labels: Array) -> Self:
        """`scores` must come from models that had not seen these pairs."""
        from sklearn.linear_model import GammaRegressor

        features = tuple(name for name in names if not name.startswith(CONTEXT))
        measures = _columns(features, names, table)
        deviation = measures.std(axis=0)
        arrays = {"mean": measures.mean(axis=0), "scale": np.where(deviation > 1e-6, deviation, 1)}
        inputs, strangeness = _inputs(arrays, measures, scores)
        if len(labels) < _ENOUGH_FOR_FEATURES:
            inputs[:, 2:] = 0
        errors = labels - scores
        fitted = GammaRegressor(alpha=30 / len(labels)).fit(inputs, np.abs(errors) + 0.1)
        arrays |= {
            "slopes": np.append(fitted.coef_, fitted.intercept_),
            "familiar": np.quantile(strangeness, [0.95]),
        }
        # Each tail's rank allows for the sample's size, as conformal prediction asks.
        ordered = np.sort(errors / _spread(arrays, measures, scores))
        rank = max(int((len(ordered) + 1) * (1 - COVERAGE) / 2) - 1, 0)
        quantiles = [min(ordered[rank], 0), max(ordered[-1 - rank], 0)]
        return cls(features, arrays | {"quantiles": np.array(quantiles)})

    def intervals(self, names: Sequence[str], table: Array, scores: Array) -> Array:
        """(pair, end)."""
        spread = _spread(self.arrays, _columns(self.features, names, table), scores)
        ends: Array = scores[:, None] + spread[:, None] * self.arrays["quantiles"]
        return np.clip(ends, 0, MAX_SCORE)


def _columns(wanted: Sequence[str], names: Sequence[str], table: Array) -> Array:
    column_of = {name: column for column, name in enumerate(names)}
    return table[:, [column_of[name] for name in wanted]].astype(np.float64)


def _inputs(arrays: Mapping[str, Array], measures: Array, scores: Array) -> tuple[Array, Array]:
    standard = np.clip((measures - arrays["mean"]) / arrays["scale"], -5, 5)
    count = max(standard.shape[1], 1)
    centred = scores - MAX_SCORE / 2
    inputs = np.column_stack([centred, centred**2, standard / np.sqrt(count)])
    return inputs, np.sqrt((standard**2).sum(axis=1) / count)


def _spread(arrays: Mapping[str, Array], measures: Array, scores: Array) -> Array:
    inputs, strangeness = _inputs(arrays, measures, scores)
    beyond = np.maximum(strangeness - arrays["familiar"], 0)
    spread: Array = np.exp(inputs @ arrays["slopes"][:-1] + arrays["slopes"][-1])
    spread *= 1 + _WIDENING * beyond
    return spread
