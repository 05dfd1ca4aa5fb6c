"""What the papers' learners share."""

from typing import Any, ClassVar, Self

import numpy as np
from pandas import DataFrame
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from indexer.arrays import Array


class ExportedRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts from the arrays that it exports, so a saved model cannot differ from it."""

    _predictor: ClassVar[Any]

    def fit(self, X: Any, y: Any, data_sets: Array | None = None) -> Self:
        features, labels = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        sets = np.zeros(len(labels), int) if data_sets is None else np.unique_inverse(data_sets)[1]
        self.arrays_ = self._fit(features, labels.astype(np.float64), sets)
        return self

    def predict(self, X: Any) -> Array:
        predictor = self._predictor(self.export())
        predictions: Array = predictor.predict(
            validate_data(self, X, dtype=np.float64, reset=False)
        )
        return predictions

    def export(self) -> dict[str, Array]:
        check_is_fitted(self)
        return self.arrays_

    def _named(self, features: Array) -> DataFrame | Array:
        """For an inner learner, whose settings may name columns."""
        names = getattr(self, "feature_names_in_", None)
        return features if names is None else DataFrame(features, columns=names)

    def _fit(self, features: Array, labels: Array, data_sets: Array) -> dict[str, Array]:
        raise NotImplementedError
