"""Learners: scikit-learn estimators that export to arrays, and predictors that need only those.

Importing scikit-learn takes longer than loading a model and scoring a pair, so each learner
comes as two classes, in two modules. Only training imports the first.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


class Learner(Protocol):
    def fit(self, X: "DataFrame | Array", y: Array, data_sets: Array | None = None) -> Self:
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
    "kernel": _Classes("kernel:KernelRegressor", "kernel_predictor:KernelPredictor"),
    "verdict": _Classes("verdict:VerdictLearner", "verdict_predictor:VerdictPredictor"),
    # Models that are already saved have this name for a verdict with no judge.
    "caution": _Classes("verdict:VerdictLearner", "verdict_predictor:VerdictPredictor"),
    "documents": _Classes("documents:DocumentLearner", "documents_predictor:DocumentPredictor"),
    "fixed": _Classes("linear:FixedRegressor", "predictors:LinearPredictor"),
    "linear": _Classes("linear:StepwiseRegressor", "predictors:LinearPredictor"),
    "gaussian-process": _Classes("machines:GaussianProcess", "predictors:MachinePredictor"),
    "svr": _Classes("machines:SupportVectorRegressor", "predictors:MachinePredictor"),
    "tree": _Classes("tree:PrunedTreeRegressor", "predictors:TreePredictor"),
    "m5": _Classes("m5:M5PrimeRegressor", "predictors:TreePredictor"),
    "stacking": _Classes("stacking:StackedRegressor", "predictors:StackedPredictor"),
    "two-steps": _Classes("two_steps:TwoStepRegressor", "predictors:TwoStepPredictor"),
}


LATER_STAGES = ("verdict", "caution", "documents")
"""Learners that follow a system's first one. Each reads its own columns, so none is declared."""


def make_learner(name: str, settings: Mapping[str, Any] | None = None) -> Learner:
    if name not in LEARNERS:
        raise InputError(
            f"There is no learner called '{name}'. Choose from: {', '.join(LEARNERS)}."
        )
    learner = resolve_name(f"{__name__}.{LEARNERS[name].learner}")()
    if unknown := set(settings or ()) - set(known := learner.get_params(deep=False)):
        raise InputError(
            f"The learner '{name}' has no setting '{min(unknown)}'. "
            f"Its settings are: {', '.join(known) or 'none'}."
        )
    configured: Learner = learner.set_params(**settings or {})
    return configured


def make_predictor(name: str, arrays: Mapping[str, Array]) -> Predictor:
    predictor: Predictor = resolve_name(f"{__name__}.{LEARNERS[name].predictor}")(arrays)
    return predictor


def nested(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The reverse of `nested`."""
    start = f"{prefix}."
    return {k.removeprefix(start): array for k, array in arrays.items() if k.startswith(start)}


def export_part(prefix: str, name: str, learner: Learner) -> dict[str, Array]:
    """The arrays of a learner inside another, with its name."""
    return nested(prefix, learner.export() | {"learner": np.frombuffer(name.encode(), np.uint8)})


def part_predictor(prefix: str, arrays: Mapping[str, Array]) -> Predictor:
    return make_predictor(arrays[f"{prefix}.learner"].tobytes().decode(), under(prefix, arrays))
