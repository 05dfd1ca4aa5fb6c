"""scikit-learn estimators: features and systems over pairs of texts, and a classifier of texts."""

from functools import cache
from typing import Any, Self

import numpy as np
from pandas import isna
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from indexer.arrays import Array
from indexer.errors import InputError
from indexer.progress import silent
from indexer.stores import Address
from indexer.text.tokens import is_blank
from scorer.encoders import MINILM, Encoder, EncoderSpec, open_encoder
from scorer.engine import Engine
from scorer.engine.extraction import Extractor
from scorer.engine.pickling import shared_extractor
from scorer.evaluation.scales import Scale
from scorer.features import GROUPS, Needs, learnt_group, named_columns
from scorer.files.columns import USUAL_COLUMNS, Columns
from scorer.files.frames import frame_table, is_frame
from scorer.files.sources import DataSet, open_source, read_pairs
from scorer.learning import starting_point
from scorer.limits import MAX_SCORE, check_text
from scorer.systems import System
from scorer.systems.loading import choose_system, load_model, open_store
from scorer.text import Pair
from scorer.themes.router import Predictions, Router
from scorer.training.fitting import Examples, fit, unsupervised_model
from scorer.training.labels import to_targets


class PairFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A system's features. Those that are learnt from labels are fitted by `fit`."""

    def __init__(self, system: Address = "default", store: Address | None = None) -> None:
        self.system = system
        self.store = store

    def fit(self, X: Any, y: Any = None) -> Self:
        self.system_ = choose_system(self.system, None)
        groups = [group for group in self.system_.features if Needs.LABELS in GROUPS[group]]
        self.learnt_ = {}
        if groups and y is not None:
            (data,), _ = to_targets([_labelled(X, y)], None)
            self.learnt_ = {g: learnt_group(g).learn(data.pairs, data.labels) for g in groups}
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        pairs = _pairs(X)
        table = _extractor(self.system_, self.store).table(pairs)
        return np.column_stack([table, *self._learnt(pairs).values()])

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        return np.array([*_extractor(self.system_, self.store).names, *self._learnt([])], object)

    def _learnt(self, pairs: list[Pair]) -> dict[str, Array]:
        parts = (named_columns(g, learnt_group(g).apply(a, pairs)) for g, a in self.learnt_.items())
        return {name: column for part in parts for name, column in part.items()}


class PairRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """What `train` fits, with the same settings. It predicts on the scale of the labels."""

    def __init__(
        self,
        system: Address | None = None,
        *,
        model: Address | None = None,
        store: Address | None = None,
        from_scratch: bool = False,
        scale: Scale | None = None,
    ) -> None:
        self.system = system
        self.model = model
        self.store = store
        self.from_scratch = from_scratch
        self.scale = scale

    def fit(self, X: Any, y: Any) -> Self:
        start = starting_point(self.model, self.system, self.from_scratch)
        extractor = _extractor(start if isinstance(start, System) else start.system, self.store)
        data, (report,) = to_targets([_labelled(X, y)], self.scale)
        self.scale_ = report.scale
        if isinstance(start, System) and start.is_unsupervised:
            self.model_ = unsupervised_model(extractor)
        else:
            self.model_ = fit(start, Examples.compute(data, extractor, silent))
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        engine = Engine(self.model_, _extractor(self.model_.system, self.store))
        low, high = self.scale_
        return low + engine.scores(_pairs(X)) / MAX_SCORE * (high - low)


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What `classify` fits. X is texts: a list, a Series, or a table of one column."""

    def __init__(self, model: Address | None = None) -> None:
        self.model = model

    def fit(self, X: Any, y: Any) -> Self:
        texts, labels = _texts(X), np.asarray(y)
        if labels.shape != (len(texts),) or isna(labels).any() or any(map(is_blank, texts)):
            raise InputError(f"Each of the {len(texts):,} examples must have a text and one label.")
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        self.encoder_ = load_model(self.model).system.encoder or MINILM
        names = list(map(str, self.classes_))
        self.router_ = Router(_encoder(self.encoder_), texts, numbers, names)
        return self

    def predict(self, X: Any) -> Array:
        """The likeliest label, however low the confidence."""
        best = self.predict_proba(X).argmax(axis=1)
        labels: Array = self.classes_[best]
        return labels

    def predict_proba(self, X: Any) -> Array:
        """The chance of each of `classes_`, for a text that has one of them."""
        return self._predictions(X).probabilities

    def confidence(self, X: Any) -> Array:
        """The chance that `predict` is right, allowing for texts that have none of the labels."""
        return self._predictions(X).confidence

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self)
        return self.router_.predict(_encoder(self.encoder_), _texts(X))


@cache
def _encoder(spec: EncoderSpec) -> Encoder:
    return open_encoder(spec)


def _texts(table: Any) -> list[str]:
    if is_frame(table):
        read = frame_table(table, "X")
        table = [[row.cells[column] for column in read.columns] for row in read.rows]
    cells = np.asarray(table, dtype=object)
    if cells.ndim == 0 or cells.size != len(cells):
        raise InputError("X must be a list of texts, or a table with one column of them.")
    return [check_text(text, f"Text {at}") for at, text in enumerate(cells.ravel(), 1)]


def _extractor(system: System, store: Address | None) -> Extractor:
    """Kept outside the estimators, so that they can be cloned and sent to other processes."""
    return shared_extractor(system, open_store(store).address, None)


def _pairs(source: Any) -> list[Pair]:
    with open_source(source, USUAL_COLUMNS) as table:
        is_just_texts = len(table.columns) == 2 and is_frame(source)
        columns = Columns(table.columns[0], table.columns[1]) if is_just_texts else USUAL_COLUMNS
        return [pair for _, pair in read_pairs(table, columns)]


def _labelled(table: Any, labels: Any) -> DataSet:
    pairs, numbers = _pairs(table), np.asarray(labels, dtype=float)
    if numbers.shape != (len(pairs),) or not np.isfinite(numbers).all():
        raise InputError(f"y must have one finite number for each of the {len(pairs):,} pairs.")
    return DataSet("X", pairs, numbers, range(1, len(pairs) + 1))
