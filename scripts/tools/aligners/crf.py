"""Fitting a CRF aligner by maximum likelihood."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from indexer.arrays import Array
from scorer.aligners.crf import TRANSITIONS, Crf, Evidence, transition_kinds

Example = tuple[Evidence, Array]
"""With the right links. A word that has several may take any of them."""


def fit_crf(examples: Sequence[Example], penalty: float = 0.5) -> Crf:
    first = examples[0][0]
    cuts = np.cumsum([first.linked.shape[2], first.unlinked.shape[1], TRANSITIONS])

    def objective(weights: Array) -> tuple[float, Array]:
        crf = Crf(*np.split(weights, cuts[:-1]))
        losses, gradients = zip(*(loss(crf, *example) for example in examples), strict=True)
        prior = penalty * float(weights @ weights) / 2
        return sum(losses) + prior, np.sum(gradients, axis=0) + penalty * weights

    found = minimize(objective, np.zeros(cuts[-1]), method="L-BFGS-B", jac=True, tol=1e-4)
    return Crf(*np.split(found.x, cuts[:-1]))


def loss(crf: Crf, evidence: Evidence, links: Array) -> tuple[float, Array]:
    """The negative log-likelihood of the right labellings, and its gradient."""
    emissions, transitions = crf.potentials(evidence)
    factors, steps = np.exp(emissions - emissions.max(axis=1, keepdims=True)), np.exp(transitions)
    allowed = np.column_stack([links, ~links.any(axis=1)])
    every, right = _expectations(factors, steps), _expectations(factors * allowed, steps)
    log_ratio, labels, pairs = (a - b for a, b in zip(every, right, strict=True))
    gradient = [
        np.tensordot(labels[:, :-1], evidence.linked, 2),
        labels[:, -1] @ evidence.unlinked,
        np.bincount(transition_kinds(links.shape[1]).ravel(), pairs.ravel(), TRANSITIONS),
    ]
    return float(log_ratio), np.concatenate(gradient)


def _expectations(factors: Array, steps: Array) -> tuple[Array, Array, Array]:
    """Forward-backward: the log of the total, and how often each label and each step is used."""
    forward, backward, scales = factors.copy(), np.ones_like(factors), np.ones(len(factors))
    for word in range(len(factors)):
        if word:
            forward[word] *= forward[word - 1] @ steps
        scales[word] = forward[word].sum()
        forward[word] /= scales[word]
    scaled = factors / scales[:, None]
    for word in range(len(factors) - 1, 0, -1):
        backward[word - 1] = steps @ (scaled[word] * backward[word])
    used = steps * (forward[:-1].T @ (scaled * backward)[1:])
    return np.log(scales).sum(), forward * backward, used
