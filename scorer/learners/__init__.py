"""Learners: scikit-learn estimators that export to arrays, and predictors that need only those.

Importing scikit-learn takes longer than loading a model and scoring a pair, so each learner
comes as two classes, in two modules. Only training imports the first.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

from indexer.arrays import Array

if TYPE_CHECKING:
    from pandas import DataFrame


class Learner(Protocol):
    def fit(self, X: "DataFrame", y: Array, data_sets: Array) -> Self:
        """Learn from a feature table. `data_sets` numbers the data set that each row is from."""

    def export(self) -> dict[str, Array]:
        """All that the matching `Predictor` needs."""


class Predictor(Protocol):
    def predict(self, features: Array) -> Array:
        """A value for each row, from the columns that the learner saw, in their order."""


class _Classes(NamedTuple):
    learner: str
    predictor: str


LEARNERS = {
    "kernel": _Classes(
        "scorer.learners.kernel:KernelRegressor", "scorer.learners.kernel_predictor:KernelPredictor"
    ),
}


def make_learner(name: str, settings: Mapping[str, Any]) -> Learner:
    learner: Learner = resolve_name(LEARNERS[name].learner)(**settings)
    return learner


def make_predictor(name: str, arrays: Mapping[str, Array]) -> Predictor:
    predictor: Predictor = resolve_name(LEARNERS[name].predictor)(arrays)
    return predictor
