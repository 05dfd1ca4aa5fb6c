"""Systems (feature groups and a learner, declared in TOML), and trained models of them."""

from scorer.systems.model import Model, Stage
from scorer.systems.system import LearnerSpec, System

__all__ = ["LearnerSpec", "Model", "Stage", "System"]
