"""What scoring a pair gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from indexer.text.tokens import is_blank
from scorer.conflicts import Conflict, findings_of, located
from scorer.conflicts.meanings import look_up
from scorer.engine.decision import THRESHOLD, Decision, decide
from scorer.engine.extraction import Batch, Extractor
from scorer.limits import MAX_SCORE
from scorer.systems import Model
from scorer.text.languages import why_unreadable

_SIDES = ("first", "second")


@dataclass(frozen=True)
class Result:
    score: float
    """From 0, for unrelated texts, to 5, for identical ones."""
    interval: tuple[float, float]
    """Holds the label that the model learnt to predict about nine times in ten."""
    conflicts: tuple[Conflict, ...]
    warnings: tuple[str, ...]
    decision: Decision = field(init=False)
    """Whether the pair is a match at the usual threshold of 4, and if not, why."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "decision", self.decide(THRESHOLD))

    def decide(self, threshold: float) -> Decision:
        """The decision at another threshold."""
        return decide(self.score, self.conflicts, self.warnings, threshold)

    def __float__(self) -> float:
        return self.score

    def _repr_html_(self) -> str:
        from scorer.reports.pages import fragment

        return fragment("verdict", self)


IDENTICAL = Result(MAX_SCORE, (MAX_SCORE, MAX_SCORE), (), ())


def swapped(result: Result) -> Result:
    """The result for the same two texts in the other order."""
    other = dict(zip(_SIDES, _SIDES[::-1], strict=True))
    return replace(
        result,
        conflicts=tuple(
            Conflict(found.kind, found.span2, found.span1) for found in result.conflicts
        ),
        warnings=tuple(
            " ".join(other.get(word, word) for word in warning.split())
            for warning in reversed(result.warnings)
        ),
    )


def results_of(batch: Batch, model: Model, extractor: Extractor) -> Iterator[Result]:
    scores = model.score(batch.pairs, extractor.names, batch.table)
    intervals = model.intervals(extractor.names, batch.table, scores).tolist()
    findings = dict(
        zip(batch.rows, batch.usable.shared(findings_of) if batch.usable else (), strict=True)
    )
    meaning_of, knowledge = extractor.resources.remembering(look_up), extractor.resources.knowledge

    @cache
    def problem_of(text: str) -> str:
        return why_unreadable(text, lambda word: meaning_of(word).is_known, knowledge)

    for row, (pair, score) in enumerate(zip(batch.pairs, scores.tolist(), strict=True)):
        if row not in findings:
            yield Result(0.0, (0.0, 0.0), (), _blank_warnings(pair))
        elif score == MAX_SCORE:
            yield IDENTICAL
        else:
            warnings = tuple(
                f"The {side} text {problem}, so the score means little."
                for side, problem in zip(_SIDES, map(problem_of, pair), strict=True)
                if problem
            )
            low, high = (0.0, MAX_SCORE) if warnings else intervals[row]
            yield Result(score, (low, high), located(findings[row], pair), warnings)


def _blank_warnings(pair: tuple[str, str]) -> tuple[str, ...]:
    blank = [side for side, text in zip(_SIDES, pair, strict=True) if is_blank(text)]
    if len(blank) == 2:
        return ("Both texts are blank, so the score is 0.",)
    return (f"The {blank[0]} text is blank, so the score is 0.",)
