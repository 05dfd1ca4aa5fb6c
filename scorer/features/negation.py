"""Whether one text denies something and the other does not."""

import numpy as np

from scorer.analysis import Pairs
from scorer.features import Features
from scorer.features.overlap import dice

_NEGATIONS = frozenset(
    """
    no not never none nobody nothing nowhere neither nor without cannot
    dont doesnt didnt isnt arent wasnt werent hasnt havent hadnt cant couldnt wont wouldnt shouldnt
    """.split()
)


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    counts = np.array([sum(map(_is_negation, words)) for words in analysis.words])[pairs.sides]
    one_sided = (counts[:, 0] > 0) != (counts[:, 1] > 0)
    overlap = np.array([dice(set(a), set(b)) for a, b in pairs.each(analysis.terms)])
    return {
        "both": counts.min(axis=1) > 0,
        "one_sided": one_sided,
        # A negation matters when the texts are otherwise about the same thing.
        "one_sided_overlap": one_sided * overlap**2,
    }


def _is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith("n't")
