"""Texts in, scores and decisions out. Users import these same names from `samesense`."""

from importlib import import_module
from typing import TYPE_CHECKING

from indexer.errors import InputError, ModelError, SamesenseError, StoreError, UnavailableError
from scorer.answers.grading import Grade, Grading, Share
from scorer.collecting import Collection
from scorer.decision import Conflict, Decision, Reason, Relation
from scorer.distributed.jobs import DaskScorer
from scorer.distributed.summaries import DedupeSummary, PairsSummary
from scorer.documents.changes import Change, Comparison
from scorer.engine.explanations import Explanation
from scorer.engine.extraction import NoJudgeWarning
from scorer.engine.results import Result
from scorer.evaluation import Evaluation
from scorer.evaluation.thresholds import Threshold
from scorer.featurizing import Featurizer
from scorer.files.columns import Columns
from scorer.files.formats.search_index import SearchIndex, Written
from scorer.files.table import TableFile, TableWarning
from scorer.learning import Training, train
from scorer.matching.answers import Answers, Hit
from scorer.matching.deduplication import Deduplication
from scorer.matching.join import Join
from scorer.matching.matches import Cut, Matches
from scorer.review.session import Review
from scorer.scoring import Scorer
from scorer.searching import Searcher
from scorer.server import create_app
from scorer.systems.domains import SmallInputWarning
from scorer.systems.download import download
from scorer.systems.info import Info, info
from scorer.systems.loading import KnowledgeBaseWarning
from scorer.themes.classification import Classification
from scorer.themes.groups import Groups
from scorer.themes.vectors import Vectors
from scorer.version import VERSION

if TYPE_CHECKING:
    from scorer.estimators import PairFeatures, PairRegressor, TextClassifier

__version__ = VERSION

__all__ = [
    "Answers",
    "Change",
    "Classification",
    "Collection",
    "Columns",
    "Comparison",
    "Conflict",
    "Cut",
    "DaskScorer",
    "Decision",
    "DedupeSummary",
    "Deduplication",
    "Evaluation",
    "Explanation",
    "Featurizer",
    "Grade",
    "Grading",
    "Groups",
    "Hit",
    "Info",
    "InputError",
    "Join",
    "KnowledgeBaseWarning",
    "Matches",
    "ModelError",
    "NoJudgeWarning",
    "PairFeatures",
    "PairRegressor",
    "PairsSummary",
    "Reason",
    "Relation",
    "Result",
    "Review",
    "SamesenseError",
    "Scorer",
    "SearchIndex",
    "Searcher",
    "Share",
    "SmallInputWarning",
    "StoreError",
    "TableFile",
    "TableWarning",
    "TextClassifier",
    "Threshold",
    "Training",
    "UnavailableError",
    "Vectors",
    "Written",
    "create_app",
    "download",
    "info",
    "train",
]


def __getattr__(name: str) -> object:
    """scikit-learn takes over a second to import, and scoring does not need it."""
    if name in ("PairFeatures", "PairRegressor", "TextClassifier"):
        return getattr(import_module("scorer.estimators"), name)
    raise AttributeError(f"module 'scorer' has no attribute '{name}'")
