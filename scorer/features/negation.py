"""Whether one text negates something and the other does not."""

import numpy as np

from scorer.analysis import Pairs
from scorer.features import Features
from scorer.features.overlap import dice
from scorer.text.languages import ENGLISH


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    negations = [sum(map(ENGLISH.is_negation, words)) for words in analysis.words]
    counts = np.array(negations)[pairs.sides]
    one_sided = (counts[:, 0] > 0) != (counts[:, 1] > 0)
    overlap = np.array([dice(set(a), set(b)) for a, b in pairs.each(analysis.terms)])
    return {
        "both": counts.min(axis=1) > 0,
        "one_sided": one_sided,
        # A negation matters when the texts are otherwise about the same thing.
        "one_sided_overlap": one_sided * overlap**2,
    }
