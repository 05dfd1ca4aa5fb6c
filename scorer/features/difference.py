"""What the unmatched words are about, as one vector.

Other groups say how much two texts differ. This one says in what, so that a learner can find
that a changed colour costs less than a changed actor.
"""

from indexer.arrays import unit_rows
from scorer.aligners.contextual import soft_alignment
from scorer.analysis import Pairs
from scorer.features import Features

_TOPIC_SHARE = 0.3
"""The last layer carries the topic, which helps in a known domain and misleads in a new one."""


def compute(pairs: Pairs) -> Features:
    leftovers = pairs.shared(soft_alignment).leftovers.sum(axis=1)
    vectors = unit_rows(leftovers[:, -2]) + _TOPIC_SHARE * unit_rows(leftovers[:, -1])
    return {f"{dimension:03}": values for dimension, values in enumerate(vectors.T)}
