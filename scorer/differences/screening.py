"""Which pairs are worth the time of the diff, in a system with the group `screen`.

Reading a pair takes several times as long as all of `fast`'s other features together. A pair that
is not read is never a match, so no conflict is missed where it would have stopped a merge.
"""

import numpy as np

from indexer.arrays import Array
from scorer.aligners.tiled import word_matches
from scorer.analysis import Pairs
from scorer.analysis.vocabulary import Vocabulary

_CLOSE = 0.8
"""The mean of the cosine and of how well the words are matched."""
_A_FEW, _ENOUGH_SHARED = 3, 0.5
"""Texts that differ in so few words, and share so much, are read whatever their cosine."""


def worth_reading(pairs: Pairs) -> Array:
    """For each pair, whether it is close enough to get a diff."""
    if not pairs.analysis.resources.screens:
        return np.ones(len(pairs), bool)
    vocabulary, matches = pairs.shared(Vocabulary), pairs.shared(word_matches)
    matched = pairs.mean(matches.similarity, vocabulary.salience).mean(axis=1)
    own = pairs.total(~vocabulary.is_shared(vocabulary.rows))
    is_near = (own.max(axis=1) <= _A_FEW) & (
        (1 - own / pairs.lengths).max(axis=1) >= _ENOUGH_SHARED
    )
    passes: Array = ((matches.cosine + matched) / 2 >= _CLOSE) | is_near
    return passes
