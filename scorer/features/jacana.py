"""NUIG's features of the links that the Jacana-style aligner makes."""

from functools import partial

from scorer.aligners.jacana import align
from scorer.analysis import Pairs
from scorer.features import Features
from scorer.features.hard_links import link_features


def compute(pairs: Pairs) -> Features:
    edition = pairs.analysis.resources.editions["jacana"]
    return link_features(pairs, partial(align, edition=edition))
