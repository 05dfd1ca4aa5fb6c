"""Measuring a model against labelled pairs, beside plain embedding cosine."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from indexer.progress import Progress, counted
from scorer.decision import THRESHOLD
from scorer.engine import Engine
from scorer.engine.explanations import Explanation
from scorer.evaluation import metrics
from scorer.evaluation.baseline import baseline_name, plain_cosines
from scorer.evaluation.findings import against_baseline, findings, outcomes
from scorer.evaluation.metrics import Metric, bootstrap_interval, pearson, spearman
from scorer.evaluation.scales import Scale, grades_of, guess_scale
from scorer.files.cells import plain
from scorer.files.sources import DataSet

_WORST = 8
_LEAST_ERROR = 1.0
"""Points. People who grade one pair often differ by this much."""


@dataclass(frozen=True)
class Details:
    """Pair by pair, for a report."""

    scores: Array
    cosines: Array
    grades: Array
    """The labels, put on the 0-5 scale as `train` would."""
    worst: tuple[tuple[int, float, Explanation], ...]
    """The largest errors: each one's row number, label and explanation."""
    worst_grades: tuple[float, ...]

    def outcomes(self) -> tuple[int, int, int, int]:
        """At the usual threshold: matches found and missed, false matches, and the rest."""
        return outcomes(self.scores, self.grades, THRESHOLD)

    def precision_and_recall(self, values: Array) -> tuple[Array, Array]:
        """At every cut through `values`, which are the scores or the cosines."""
        return metrics.precision_recall(values, self.grades)[1:]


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
    coverage: float | None
    """For graded labels, the share that lie within their scores' intervals."""
    auc: float | None
    """This and the next three are for yes/no labels."""
    average_precision: float | None
    cosine_auc: float | None
    cosine_average_precision: float | None
    findings: tuple[str, ...]
    """What the figures show, in sentences, with the most important first."""
    details: Details = field(repr=False, compare=False)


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

    def to_dict(self) -> dict[str, Any]:
        """The figures, without the details."""
        names = [key.name for key in fields(SetEvaluation) if key.repr]
        whole = vars(self) | {"sets": [{n: getattr(s, n) for n in names} for s in self.sets]}
        return {key: plain(value) for key, value in whole.items()}

    def to_html(self) -> str:
        """A page that needs no other file."""
        from scorer.reports.pages import render

        return render("evaluation.html", evaluation=self)


def evaluate(
    engine: Engine, data_sets: Sequence[DataSet], progress: Progress, scale: Scale | None = None
) -> Evaluation:
    for data in data_sets:
        if len(data.labels) < 3 or np.ptp(data.labels) == 0:
            raise InputError(
                f"{data.name} has too few pairs, or one label for all, so no correlation can be "
                "measured. Give at least 3 pairs, with labels that differ."
            )
    sets = tuple(_evaluate_set(engine.for_input(d.pairs), d, scale, progress) for d in data_sets)

    def weighted(figures: list[float]) -> float:
        return float(np.average(figures, weights=[s.pairs for s in sets]))

    return Evaluation(
        sets,
        weighted_pearson=weighted([s.pearson for s in sets]),
        weighted_spearman=weighted([s.spearman for s in sets]),
        cosine_weighted_pearson=weighted([s.cosine_pearson for s in sets]),
        cosine_weighted_spearman=weighted([s.cosine_spearman for s in sets]),
        baseline=baseline_name(engine.extractor.resources.encoder),
        signature=engine.signature,
    )


def _evaluate_set(
    engine: Engine, data: DataSet, scale: Scale | None, progress: Progress
) -> SetEvaluation:
    pairs = counted(data.pairs, f"Scoring {data.name}", progress, len(data.pairs))
    guessed = guess_scale(data.labels)
    grades = grades_of(data, scale or guessed)
    scores, lows, highs = np.array([(r.score, *r.interval) for r in engine.results(pairs)]).T
    encoder, is_yes_no = engine.extractor.resources.encoder, len(np.unique(grades)) == 2
    cosines, interval = plain_cosines(encoder, data.pairs), _interval(pearson, scores, grades)
    is_wrong = np.abs(scores - grades) >= _LEAST_ERROR
    if is_yes_no:
        is_wrong = (scores >= THRESHOLD) != (grades > grades.min())
    worst = _worst((scores - grades) * is_wrong)
    explained = zip(worst, engine.explanations(data.pairs[row] for row in worst), strict=True)
    errors = tuple((data.row_numbers[at], float(data.labels[at]), why) for at, why in explained)

    def if_yes_no(metric: Metric, values: Array) -> float | None:
        return metric(values, grades) if is_yes_no else None

    return SetEvaluation(
        name=data.name,
        pairs=len(scores),
        pearson=pearson(scores, grades),
        pearson_interval=interval,
        spearman=spearman(scores, grades),
        spearman_interval=_interval(spearman, scores, grades),
        cosine_pearson=pearson(cosines, grades),
        cosine_spearman=spearman(cosines, grades),
        coverage=None if is_yes_no else float(np.mean((lows <= grades) & (grades <= highs))),
        auc=if_yes_no(metrics.auc, scores),
        average_precision=if_yes_no(metrics.average_precision, scores),
        cosine_auc=if_yes_no(metrics.auc, cosines),
        cosine_average_precision=if_yes_no(metrics.average_precision, cosines),
        findings=(
            *findings(scores, grades, interval, None if scale else guessed),
            *against_baseline(interval, pearson(cosines, grades), baseline_name(encoder)),
        ),
        details=Details(scores, cosines, grades, errors, tuple(grades[worst].tolist())),
    )


def _worst(errors: Array) -> list[int]:
    """As many that score too high as too low, so that one kind cannot hide the other."""
    order = np.argsort(-np.abs(errors), kind="stable")
    kinds = order[errors[order] > 0], order[errors[order] < 0]
    return [at for kind in kinds for at in kind[: _WORST // 2].tolist()]


def _interval(metric: Metric, scores: Array, labels: Array) -> tuple[float, float]:
    return bootstrap_interval(lambda rows: metric(scores[rows], labels[rows]), len(scores))
