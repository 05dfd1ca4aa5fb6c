"""What the unmatched words are about, as one vector. It is `difference` without context."""

from indexer.arrays import unit_rows
from scorer.aligners.tiled import word_matches
from scorer.analysis import Pairs
from scorer.features import Features

_TOPIC_SHARE = 0.3
_DIMENSIONS = 96
"""The static encoder's come in order of weight."""


def compute(pairs: Pairs) -> Features:
    matches = pairs.shared(word_matches)
    own, topic = (unit_rows(sums.sum(axis=1)) for sums in (matches.unmatched, matches.totals))
    vectors = own + _TOPIC_SHARE * topic
    return {f"{at:03}": values for at, values in enumerate(vectors.T[:_DIMENSIONS])}
