"""Learning labels from a few examples, and how far to trust each prediction."""

import re
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from indexer.arrays import Array, unit_rows
from indexer.errors import InputError
from indexer.progress import Progress, counted, silent
from indexer.text.tokens import is_blank
from scorer.encoders import Encoder
from scorer.encoders.threads import one_blas_thread
from scorer.learners.kernel_predictor import row_blocks
from scorer.text.identity import identity
from scorer.themes.clustering import fits, totals
from scorer.themes.rows import encoded

_SPELLING = 0.2
"""The weight of shared runs of characters. The encoder has the rest."""
_LANDMARKS = 1000
_FREEDOM = 30
_NAME_LEAD = 0.1
"""A label's name is an example too, if it is this much nearer to its own examples than to all."""
_FOLDS, _ENOUGH_HELD_OUT = 5, 400
_SHARPNESS = np.geomspace(0.2, 6, 50)
_USUAL_SHARPNESS = 2
_ODDS_OF_BELONGING = 19
_USUAL_OWN, _USUAL_OTHER, _USUAL_SPREAD, _USUAL_WEIGHT = 0.6, 0.25, 0.13, 3
"""The cosines to expect with a row's own label and with the next, worth this many examples."""
_BLOCK = 1024
_NAME_BREAKS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


class Predictions(NamedTuple):
    probabilities: Array
    """(text, label): if the text has one of the labels."""
    confidence: Array
    """That it has one, and that the likeliest is right. 0 for a blank text."""
    nearest: Array
    """The nearest of the examples that have the likeliest label."""


class Router:
    """Holds no encoder, so it can be pickled. `labels` are places in `names`."""

    def __init__(
        self,
        encoder: Encoder,
        texts: Sequence[str],
        labels: Array,
        names: Sequence[str],
        progress: Progress = silent,
    ) -> None:
        if len(names) < 2:
            raise InputError(
                f"The examples have {len(names)} label{'s' * (not names)}. Give examples of at "
                "least two."
            )
        # A repeated example would be tested against itself, and flatter the confidence.
        keys = zip(labels.tolist(), map(identity, texts), strict=True)
        self._places = np.array(sorted({key: at for at, key in enumerate(keys)}.values()))
        texts, self._labels = [texts[at] for at in self._places], labels[self._places]
        self._vectors = encoded(encoder, texts, progress)
        self._centres = unit_rows(totals(self._vectors, self._labels))
        names = [_NAME_BREAKS.sub(" ", name) for name in names]
        name_vectors = encoded(encoder, names)
        with one_blas_thread():
            cosines = name_vectors @ self._centres.T
            telling = np.flatnonzero(cosines.diagonal() - cosines.mean(axis=1) > _NAME_LEAD)
            texts = [*texts, *(names[at] for at in telling)]
            self._spelling = _Spelling(texts)
            table = self._features(texts, np.vstack([self._vectors, name_vectors[telling]]))
            targets = np.concatenate([self._labels, telling])
            self._sharpness = _sharpness(table, targets, len(self._labels), progress)
            self._model = _fitted(table, targets)
            self._slope, self._offset = self._belonging()

    def predict(
        self, encoder: Encoder, texts: Sequence[str], progress: Progress = silent
    ) -> Predictions:
        probabilities = np.empty((len(texts), len(self._centres)))
        confidence, nearest = np.empty(len(texts)), np.empty(len(texts), int)
        progress("Classifying", 0, len(texts))
        for block in row_blocks(len(texts), _BLOCK):
            vectors = encoded(encoder, texts[block])
            with one_blas_thread():
                logits = _logits(self._model, self._features(texts[block], vectors))
                closeness = (vectors @ self._centres.T).max(axis=1)
                cosines = vectors @ self._vectors.T
            probabilities[block] = found = softmax(self._sharpness * logits, axis=1)
            confidence[block] = found.max(axis=1) * expit(self._slope * closeness + self._offset)
            cosines[found.argmax(axis=1)[:, None] != self._labels] = -np.inf
            nearest[block] = self._places[cosines.argmax(axis=1)]
            progress("Classifying", min(block.stop, len(texts)), len(texts))
        confidence[list(map(is_blank, texts))] = 0
        return Predictions(probabilities, confidence, nearest)

    def _features(self, texts: Sequence[str], vectors: Array) -> Array:
        parts = (1 - _SPELLING) ** 0.5 * vectors, _SPELLING**0.5 * self._spelling.of(texts)
        return np.hstack(parts, dtype=np.float32)

    def _belonging(self) -> tuple[float, float]:
        """The log odds that a text has any label, as a line over its cosine with the nearest.

        An example's cosine with the next label shows what a text of an unknown label looks like.
        """
        cosines = self._vectors @ self._centres.T
        cosines[np.arange(len(cosines)), self._labels] = -1
        other = cosines.max(axis=1)
        has_company = np.bincount(self._labels)[self._labels] > 1
        own = np.maximum(fits(self._vectors, self._labels), other)[has_company]

        def mean(values: Array, usual: float) -> float:
            return float((values.sum() + _USUAL_WEIGHT * usual) / (len(values) + _USUAL_WEIGHT))

        high, low = mean(own, _USUAL_OWN), mean(other, _USUAL_OTHER)
        variance = mean(np.concatenate([own - high, other - low]) ** 2, _USUAL_SPREAD**2)
        slope = max(high - low, 0) / variance
        return slope, np.log(_ODDS_OF_BELONGING) - slope * (high + low) / 2


class _Spelling:
    """TF-IDF of runs of characters, in a basis of the examples, which keeps the table narrow."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._counter = TfidfVectorizer(
            analyzer="char_wb",
            preprocessor=identity,
            ngram_range=(3, 5),
            sublinear_tf=True,
            dtype=np.float32,
        )
        chosen = np.random.default_rng(0).permutation(len(texts))[:_LANDMARKS]
        self._landmarks = self._counter.fit_transform(texts)[chosen].T.tocsr()
        values, directions = np.linalg.eigh((self._landmarks.T @ self._landmarks).toarray())
        self._basis = directions[:, values > 1e-3] / np.sqrt(values[values > 1e-3])

    def of(self, texts: Sequence[str]) -> Array:
        table: Array = (self._counter.transform(texts) @ self._landmarks).toarray() @ self._basis
        return table


def _fitted(table: Array, labels: Array) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return LogisticRegression(C=_FREEDOM).fit(table, labels)


def _logits(model: Any, table: Array) -> Array:
    logits = model.decision_function(table).astype(float)
    return np.column_stack([np.zeros_like(logits), logits]) if logits.ndim == 1 else logits


def _sharpness(table: Array, labels: Array, examples: int, progress: Progress) -> float:
    """The factor on the logits that best predicts examples held out. Few move it little."""
    folds = np.full(len(labels), -1)
    for label in range(labels.max() + 1):
        if len(rows := np.flatnonzero(labels[:examples] == label)) > 1:
            folds[rows] = np.arange(len(rows)) % _FOLDS
    needed = [
        f for f in range(folds.max() + 1) if np.isin(folds, range(f)).sum() < _ENOUGH_HELD_OUT
    ]
    losses = 2 * np.log(_SHARPNESS / _USUAL_SHARPNESS) ** 2
    for fold in counted(needed, "Learning", progress, len(needed)):
        is_held = folds == fold
        logits = _logits(_fitted(table[~is_held], labels[~is_held]), table[is_held])
        truth = np.arange(len(logits)), labels[is_held]
        losses -= [log_softmax(factor * logits, axis=1)[truth].sum() for factor in _SHARPNESS]
    return float(_SHARPNESS[losses.argmin()])
