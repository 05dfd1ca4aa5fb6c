"""Kernel machines at Weka's defaults, under which every feature and the label run from 0 to 1."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.svm import SVC, SVR, LinearSVR

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.learners.base import ExportedRegressor
from scorer.learners.predictors import MachinePredictor


class _Machine(ExportedRegressor):
    _predictor = MachinePredictor
    kernel: str
    degree: int
    gamma: float

    def _fit(self, features: Array, labels: Array, data_sets: Array) -> dict[str, Array]:
        if self.kernel not in ("polynomial", "rbf") or self.degree < 1:
            raise InputError("The kernel must be 'rbf', or 'polynomial' of degree 1 or more.")
        scaled, arrays = _unit_range(features)
        span = np.ptp(labels) or 1
        centres, weights, intercept = self._solve(scaled, (labels - labels.mean()) / span)
        return arrays | {
            "centres": centres,
            "weights": weights * span,
            "intercept": np.array([intercept * span + labels.mean()]),
            "degree": np.array([self.degree if self.kernel == "polynomial" else 0]),
            "gamma": np.array([self.gamma]),
        }

    def _kernel_settings(self) -> dict[str, Any]:
        if self.kernel == "rbf":
            return {"kernel": "rbf", "gamma": self.gamma}
        return {"kernel": "poly", "degree": self.degree, "gamma": 1, "coef0": 0}

    def _solve(self, scaled: Array, targets: Array) -> tuple[Array, Array, float]:
        """The centres of the kernels, their weights, and the intercept."""
        raise NotImplementedError


class GaussianProcess(_Machine):
    """The posterior mean. Past `landmarks` rows it is Nystroem's approximation, in linear time.

    At the defaults the kernel is so smooth that the two agree to three decimal places.
    """

    def __init__(
        self,
        *,
        kernel: str = "polynomial",
        degree: int = 1,
        gamma: float = 0.01,
        noise: float = 1.0,
        landmarks: int = 600,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.noise = noise
        self.landmarks = landmarks

    def _solve(self, scaled: Array, targets: Array) -> tuple[Array, Array, float]:
        ridge = Ridge(self.noise**2, fit_intercept=False)
        if (self.kernel, self.degree) == ("polynomial", 1):
            return ridge.fit(scaled, targets).coef_[None], np.ones(1), 0
        size = min(self.landmarks, len(scaled))
        basis = Nystroem(**self._kernel_settings(), n_components=size, random_state=0)
        ridge.fit(basis.fit_transform(scaled), targets)
        return basis.components_, basis.normalization_.T @ ridge.coef_, 0


class SupportVectorRegressor(_Machine):
    """Weka's SMOreg."""

    def __init__(
        self,
        *,
        kernel: str = "polynomial",
        degree: int = 1,
        gamma: float = 0.01,
        cost: float = 1.0,
        epsilon: float = 1e-3,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.cost = cost
        self.epsilon = epsilon

    def _solve(self, scaled: Array, targets: Array) -> tuple[Array, Array, float]:
        if (self.kernel, self.degree) == ("polynomial", 1):  # a line: no need for quadratic time
            means = scaled.mean(axis=0)
            line = LinearSVR(C=self.cost, epsilon=self.epsilon, max_iter=5000, random_state=0)
            with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
                line.fit(scaled - means, targets)
            return line.coef_[None], np.ones(1), line.intercept_[0] - means @ line.coef_
        svr = SVR(**self._kernel_settings(), C=self.cost, epsilon=self.epsilon).fit(scaled, targets)
        return svr.support_vectors_, svr.dual_coef_[0], svr.intercept_[0]


def fit_duels(features: Array, classes: Array, gamma: float, cost: float) -> dict[str, Array]:
    """An RBF SVM for each two classes, as `MachinePredictor` arrays. Above 0, the first wins."""
    scaled, arrays = _unit_range(features)
    svm = SVC(C=cost, gamma=gamma).fit(scaled, classes)
    own = classes[svm.support_]
    weights = [
        svm.dual_coef_[second - 1] * (own == first) + svm.dual_coef_[first] * (own == second)
        for first, second in zip(*np.triu_indices(len(svm.classes_), 1), strict=True)
    ]
    sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn turns the two-class case round
    return arrays | {
        "centres": svm.support_vectors_,
        "weights": sign * np.transpose(weights),
        "intercept": sign * svm.intercept_,
        "degree": np.array([0]),
        "gamma": np.array([gamma]),
    }


def _unit_range(features: Array) -> tuple[Array, dict[str, Array]]:
    low, span = features.min(axis=0), np.ptp(features, axis=0)
    span[span == 0] = np.inf  # a column that never varied says nothing
    return (features - low) / span, {"low": low, "range": span}
