"""Whether each text follows from the other, or contradicts it, by a cross-encoder."""

import numpy as np

from scorer.analysis import Pairs, cosine
from scorer.encoders.inference import LABELS
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    logits, states = np.split(pairs.await_judgements(), [len(LABELS)], axis=2)
    odds = np.exp(logits)
    chances = odds / odds.sum(axis=2, keepdims=True)
    return {
        **{f"{label}_logit": logits[:, :, at] for at, label in enumerate(LABELS)},
        **{label: chances[:, :, at] for at, label in enumerate(LABELS)},
        "symmetry": cosine(states),
    }
