"""What the unmatched words are about, as one vector. It is `difference` without context."""

from indexer.arrays import unit_rows
from scorer.aligners.contextual import below
from scorer.aligners.tiled import word_matches
from scorer.analysis import Pairs
from scorer.analysis.vocabulary import Vocabulary
from scorer.features import Features

_MATCH_CUT, _TOPIC_SHARE = 0.7, 0.3
_DIMENSIONS = 96
"""The static encoder's come in order of weight."""


def compute(pairs: Pairs) -> Features:
    vocabulary, matches = pairs.shared(Vocabulary), pairs.shared(word_matches)
    (leftovers,) = vocabulary.sums(vocabulary.vectors, below(matches.similarity, _MATCH_CUT))
    vectors = unit_rows(leftovers.sum(axis=1)) + _TOPIC_SHARE * unit_rows(
        matches.totals.sum(axis=1)
    )
    return {f"{at:03}": values for at, values in enumerate(vectors.T[:_DIMENSIONS])}
