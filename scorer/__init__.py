"""How close two English texts are in meaning, from 0 to 5.

from scorer import Scorer

Scorer.load().score("A man is playing a guitar.", "Someone strums an instrument.")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from indexer.errors import InputError, ModelError, SamesenseError, StoreError, UnavailableError
from scorer.about import Info, info
from scorer.conflicts import Conflict
from scorer.evaluation import Evaluation
from scorer.explaining import Explanation
from scorer.featurizing import Featurizer
from scorer.files.columns import Columns
from scorer.files.table import TableFile
from scorer.loading import KnowledgeBaseWarning
from scorer.matching.collection import Collection, Hit
from scorer.matching.dedupe import Deduplication
from scorer.matching.pairs import Matches
from scorer.offline import download
from scorer.results import Result
from scorer.scoring import Scorer
from scorer.server import create_app
from scorer.systems.domains import SmallInputWarning
from scorer.thresholds import Threshold
from scorer.training import Training, train
from scorer.version import VERSION

if TYPE_CHECKING:
    from scorer.estimators import PairFeatures, PairRegressor

__version__ = VERSION

__all__ = [
    "Collection",
    "Columns",
    "Conflict",
    "Deduplication",
    "Evaluation",
    "Explanation",
    "Featurizer",
    "Hit",
    "Info",
    "InputError",
    "KnowledgeBaseWarning",
    "Matches",
    "ModelError",
    "PairFeatures",
    "PairRegressor",
    "Result",
    "SamesenseError",
    "Scorer",
    "SmallInputWarning",
    "StoreError",
    "TableFile",
    "Threshold",
    "Training",
    "UnavailableError",
    "create_app",
    "download",
    "info",
    "train",
]


def __getattr__(name: str) -> object:
    """scikit-learn takes over a second to import, and scoring does not need it."""
    if name in ("PairFeatures", "PairRegressor"):
        return getattr(import_module("scorer.estimators"), name)
    raise AttributeError(f"module 'scorer' has no attribute '{name}'")
