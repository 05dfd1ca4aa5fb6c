"""Whether each text follows from the other, or contradicts it, by a cross-encoder."""

from collections.abc import Callable

import numpy as np

from indexer.arrays import Array
from scorer.analysis import Pairs, cosine
from scorer.encoders import Judge
from scorer.encoders.files import LABELS
from scorer.features import Features


def start(pairs: Pairs) -> None:
    pairs.shared(_start_reading)


def _start_reading(pairs: Pairs) -> Callable[[], Array]:
    judge = pairs.analysis.resources.judge
    assert isinstance(judge, Judge)  # no system with this group can do without one
    return judge.start(list(pairs.each(pairs.analysis.texts)))


def compute(pairs: Pairs) -> Features:
    logits, states = np.split(pairs.shared(_start_reading)(), [len(LABELS)], axis=2)
    odds = np.exp(logits)
    chances = odds / odds.sum(axis=2, keepdims=True)
    return {
        **{f"{label}_logit": logits[:, :, at] for at, label in enumerate(LABELS)},
        **{label: chances[:, :, at] for at, label in enumerate(LABELS)},
        "symmetry": cosine(states),
    }
