"""Measuring a model against labelled pairs, beside plain embedding cosine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from indexer.progress import Progress, counted
from scorer.baseline import baseline_name, plain_cosines
from scorer.extraction import Extractor
from scorer.files.sources import DataSet
from scorer.loading import signature
from scorer.metrics import Metric, bootstrap_interval, pearson, spearman
from scorer.systems import Model
from scorer.systems.domains import warn_if_too_few


@dataclass(frozen=True)
class SetEvaluation:
    name: str
    pairs: int
    pearson: float
    pearson_interval: tuple[float, float]
    """95%, by bootstrap."""
    spearman: float
    spearman_interval: tuple[float, float]
    cosine_pearson: float
    cosine_spearman: float


@dataclass(frozen=True)
class Evaluation:
    sets: tuple[SetEvaluation, ...]
    weighted_pearson: float
    """The mean over sets, weighted by their sizes, as SemEval reports it."""
    weighted_spearman: float
    cosine_weighted_pearson: float
    cosine_weighted_spearman: float
    baseline: str
    """What the cosine is of: `cosine` for embeddings, or `word cosine` with no encoder."""
    signature: str


def evaluate(
    model: Model, extractor: Extractor, data_sets: Sequence[DataSet], progress: Progress
) -> Evaluation:
    for data in data_sets:
        if len(data.labels) < 3 or np.ptp(data.labels) == 0:
            raise InputError(
                f"{data.name} has too few pairs, or one label for all, so no correlation can be "
                "measured. Give at least 3 pairs, with labels that differ."
            )
    sets = tuple(_evaluate_set(model, extractor, data, progress) for data in data_sets)

    def weighted(figures: list[float]) -> float:
        return float(np.average(figures, weights=[s.pairs for s in sets]))

    return Evaluation(
        sets,
        weighted_pearson=weighted([s.pearson for s in sets]),
        weighted_spearman=weighted([s.spearman for s in sets]),
        cosine_weighted_pearson=weighted([s.cosine_pearson for s in sets]),
        cosine_weighted_spearman=weighted([s.cosine_spearman for s in sets]),
        baseline=baseline_name(extractor.resources.encoder),
        signature=signature(model, extractor.resources.knowledge),
    )


def _evaluate_set(
    model: Model, extractor: Extractor, data: DataSet, progress: Progress
) -> SetEvaluation:
    pairs = counted(data.pairs, f"Scoring {data.name}", progress, len(data.pairs))
    if len(model.domains) > 1:
        model = model.for_input(data.pairs)
        warn_if_too_few(len(data.pairs), model.domains[0])
    batches = extractor.batches(pairs)
    scores = np.concatenate([model.score(b.pairs, extractor.names, b.table) for b in batches])
    cosines = plain_cosines(extractor.resources.encoder, data.pairs)
    return SetEvaluation(
        name=data.name,
        pairs=len(scores),
        pearson=pearson(scores, data.labels),
        pearson_interval=_interval(pearson, scores, data.labels),
        spearman=spearman(scores, data.labels),
        spearman_interval=_interval(spearman, scores, data.labels),
        cosine_pearson=pearson(cosines, data.labels),
        cosine_spearman=spearman(cosines, data.labels),
    )


def _interval(metric: Metric, scores: Array, labels: Array) -> tuple[float, float]:
    return bootstrap_interval(lambda rows: metric(scores[rows], labels[rows]), len(scores))
