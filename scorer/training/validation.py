"""Whether training helps, judged on pairs that the judged model has not seen."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress, counted
from indexer.text.tokens import folded_tokens
from scorer.encoders import Encoder
from scorer.evaluation.baseline import baseline_name, plain_cosines
from scorer.evaluation.metrics import auc, bootstrap_interval, pearson
from scorer.limits import MAX_SCORE
from scorer.systems import Model, System
from scorer.training.fitting import Examples, fit

FOLDS = 5
_ENOUGH_HELD_OUT = 2000
"""Folds stop once this many pairs have been held out: more would only cost time."""


@dataclass(frozen=True)
class HeldOut:
    """Accuracy before and after training, by cross-validation."""

    pairs: int
    metric: str
    """`auc` for yes/no labels, else `pearson`."""
    baseline: str
    """What `before` measures: `model`, the one built on, or else `cosine` or `word cosine`."""
    before: float
    after: float
    gain_interval: tuple[float, float]
    """95%, by paired bootstrap."""
    error_before: float
    """The root mean squared error, in points of the 0-5 scale."""
    error_after: float

    @property
    def helped(self) -> bool:
        """Whether the metric rose by more than chance explains."""
        return self.gain_interval[0] > 0


def unseen_scores(
    start: System | Model, examples: Examples, progress: Progress, enough: int = _ENOUGH_HELD_OUT
) -> tuple[Examples, Array]:
    """Held-out pairs, and their scores from models fitted to the other folds."""
    folds = _folds(examples)
    needed = min(int(np.searchsorted(np.bincount(folds).cumsum(), enough)) + 1, FOLDS)
    after = np.zeros(len(folds))
    for fold in counted(range(needed), "Testing on held-out pairs", progress, needed):
        model = fit(start, examples.take(np.flatnonzero(folds != fold)))
        after[folds == fold] = examples.take(np.flatnonzero(folds == fold)).scores(model)
    return examples.take(np.flatnonzero(folds < needed)), after[folds < needed]


def compare(
    start: System | Model, tested: Examples, after: Array, encoder: Encoder | None
) -> HeldOut:
    labels = tested.labels
    if isinstance(start, Model):
        baseline, before = "model", tested.scores(start)
    else:
        baseline, before = baseline_name(encoder), plain_cosines(encoder, tested.pairs) * MAX_SCORE
    metric = auc if len(np.unique(labels)) == 2 else pearson

    def gain(rows: Array) -> float:
        return metric(after[rows], labels[rows]) - metric(before[rows], labels[rows])

    return HeldOut(
        pairs=len(labels),
        metric=metric.__name__,
        baseline=baseline,
        before=metric(before, labels),
        after=metric(after, labels),
        gain_interval=bootstrap_interval(gain, len(labels)),
        error_before=float(np.sqrt(np.mean((before - labels) ** 2))),
        error_after=float(np.sqrt(np.mean((after - labels) ** 2))),
    )


def _folds(examples: Examples) -> Array:
    """Each row's fold. Labels spread evenly over the folds, and copies of a pair share one."""
    keys = [frozenset(tuple(folded_tokens(text)) for text in pair) for pair in examples.pairs]
    shuffled = np.random.default_rng(0).permutation(len(keys))
    by_label = shuffled[np.argsort(examples.labels[shuffled], kind="stable")]
    place = {key: at for at, key in enumerate(dict.fromkeys(keys[row] for row in by_label))}
    return np.array([place[key] % FOLDS for key in keys])
