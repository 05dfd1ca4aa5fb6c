"""How close two English texts are in meaning, from 0 to 5.

from scorer import Scorer

Scorer.load().score("A man is playing a guitar.", "Someone strums an instrument.")
"""

from indexer.errors import InputError, ModelError, SamesenseError, StoreError, UnavailableError
from scorer.about import Info, info
from scorer.evaluation import Evaluation
from scorer.featurizing import Featurizer
from scorer.files.columns import Columns
from scorer.loading import KnowledgeBaseWarning
from scorer.scoring import Result, Scorer
from scorer.systems.domains import SmallInputWarning
from scorer.training import Training, train
from scorer.version import VERSION

__version__ = VERSION

__all__ = [
    "Columns",
    "Evaluation",
    "Featurizer",
    "Info",
    "InputError",
    "KnowledgeBaseWarning",
    "ModelError",
    "Result",
    "SamesenseError",
    "Scorer",
    "SmallInputWarning",
    "StoreError",
    "Training",
    "UnavailableError",
    "info",
    "train",
]
