"""What scoring a pair gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import SupportsFloat

from indexer.text.tokens import is_blank
from scorer.conflicts import Conflict, conflicts_in
from scorer.conflicts.meanings import is_known
from scorer.conflicts.rules import edits_of
from scorer.engine.decision import THRESHOLD, Decision, decide
from scorer.engine.extraction import Batch, Extractor
from scorer.limits import MAX_SCORE
from scorer.systems import Model
from scorer.text.languages import NO_WORDS, NOT_ENGLISH, UNKNOWN_WORDS, why_unreadable
from scorer.text.markup import readable

_SIDES = ("first", "second")
_REMEDY = " For other languages, use --model multilingual."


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

    def __bool__(self) -> bool:
        """Whether the pair is a match, so that `if result:` never passes unrelated texts."""
        return self.decision is Decision.MATCH

    def __lt__(self, other: SupportsFloat) -> bool:
        return self.score < float(other)

    def __le__(self, other: SupportsFloat) -> bool:
        return self.score <= float(other)

    def __gt__(self, other: SupportsFloat) -> bool:
        return self.score > float(other)

    def __ge__(self, other: SupportsFloat) -> bool:
        return self.score >= float(other)

    def __format__(self, spec: str) -> str:
        return format(self.score, spec) if spec else str(self)

    def _repr_html_(self) -> str:
        from scorer.reports.pages import fragment

        return fragment("verdict", self)


IDENTICAL = Result(MAX_SCORE, (MAX_SCORE, MAX_SCORE), (), ())


def swapped(result: Result) -> Result:
    """The result for the same two texts in the other order."""
    other = dict(zip(_SIDES, _SIDES[::-1], strict=True))
    return replace(
        result,
        conflicts=swapped_conflicts(result.conflicts),
        warnings=tuple(
            " ".join(other.get(word, word) for word in warning.split())
            for warning in reversed(result.warnings)
        ),
    )


def swapped_conflicts(conflicts: tuple[Conflict, ...]) -> tuple[Conflict, ...]:
    return tuple(Conflict(found.kind, found.span2, found.span1) for found in conflicts)


def results_of(batch: Batch, model: Model, extractor: Extractor) -> Iterator[Result]:
    scores = model.score(batch.pairs, extractor.names, batch.table)
    intervals = model.intervals(extractor.names, batch.table, scores).tolist()
    found = conflicts_in(batch.usable, model.system.features) if batch.usable else []
    conflicts = dict(zip(batch.rows, found, strict=True))
    knows, knowledge = extractor.resources.remembering(is_known), extractor.resources.knowledge

    edits = (
        batch.usable.shared(edits_of) if batch.usable and "edits" in model.system.features else []
    )
    respelt = {row for row, its in zip(batch.rows, edits, strict=False) if its.is_respelling}

    unchecked = _unchecked_warnings(batch) if extractor.resources.any_language else {}

    @cache
    def problem_of(text: str) -> str:
        text = readable(text).text if extractor.resources.reads_cores else text
        if extractor.resources.any_language:
            return "" if any(map(str.isalnum, text)) else NO_WORDS
        return why_unreadable(text, knows, knowledge)

    for row, (pair, score) in enumerate(zip(batch.pairs, scores.tolist(), strict=True)):
        if row not in conflicts:
            yield Result(0.0, (0.0, 0.0), (), _blank_warnings(pair))
        elif score == MAX_SCORE:
            yield IDENTICAL
        else:
            # Names that no lexicon has need not be read, if both texts have the same ones.
            harmless = (UNKNOWN_WORDS,) if row in respelt else ()
            warnings = tuple(
                f"The {side} text {problem}, so the score means little."
                + _REMEDY * (problem == NOT_ENGLISH)
                for side, problem in zip(_SIDES, map(problem_of, pair), strict=True)
                if problem and not problem.startswith(harmless)
            )
            low, high = (0.0, MAX_SCORE) if warnings else intervals[row]
            if row in unchecked and row not in respelt:
                warnings += (unchecked[row],)
            yield Result(score, (low, high), conflicts[row], warnings)


def _unchecked_warnings(batch: Batch) -> dict[int, str]:
    from scorer.conflicts.any_language import unchecked_languages

    names = unchecked_languages(batch.usable) if batch.usable else []
    return {
        row: f"Denials cannot be checked in {' or '.join(its)}, so one text may deny the other."
        for row, its in zip(batch.rows, names, strict=True)
        if its
    }


def _blank_warnings(pair: tuple[str, str]) -> tuple[str, ...]:
    blank = [side for side, text in zip(_SIDES, pair, strict=True) if is_blank(text)]
    if len(blank) == 2:
        return ("Both texts are blank, so the score is 0.",)
    return (f"The {blank[0]} text is blank, so the score is 0.",)
