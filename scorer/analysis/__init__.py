"""Each distinct text analysed once, and a batch of pairs over that analysis."""

from scorer.analysis.batch import Pairs, cosine
from scorer.analysis.texts import Analysis, Resources

__all__ = ["Analysis", "Pairs", "Resources", "cosine"]
