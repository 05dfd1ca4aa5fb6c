"""NUIG's features of the links that Sultan's aligner makes."""

from scorer.aligners.sultan import align
from scorer.analysis import Pairs
from scorer.features import Features
from scorer.features.hard_links import link_features


def compute(pairs: Pairs) -> Features:
    return link_features(pairs, align)
