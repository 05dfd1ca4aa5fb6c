"""Learning a model from labelled pairs."""

from scorer.training.run import Training, train

__all__ = ["Training", "train"]
