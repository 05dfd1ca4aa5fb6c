"""What scoring a pair gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from math import isnan
from typing import SupportsFloat, TypeVar

import numpy as np

from indexer.text.tokens import is_blank
from scorer.analysis import Pairs, Resources
from scorer.decision import THRESHOLD, Conflict, Decision, Reason, Relation, decide
from scorer.decision.evidence import Evidence
from scorer.decision.outcomes import CROWD
from scorer.decision.policy import Doubt, doubts, relate
from scorer.decision.reasons import reasons_for
from scorer.differences.batch import diffs_of, texts_of
from scorer.differences.contradictions import conflicts_of
from scorer.differences.difference import Diff
from scorer.differences.english.meanings import is_known
from scorer.differences.judging import judgements_of
from scorer.engine.extraction import Batch, Extractor
from scorer.engine.locating import Locator
from scorer.features import Needs
from scorer.limits import MAX_SCORE
from scorer.systems import Model
from scorer.text import Pair
from scorer.text.legibility import (
    NO_WORDS,
    NOT_ENGLISH,
    UNKNOWN_WORDS,
    differs_in_a_foreign_word,
    why_unreadable,
)
from scorer.text.markup import may_be_marked, readable
from scorer.text.spans import Span

Placed = TypeVar("Placed", Conflict, Reason)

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
    relation: Relation = field(default=Relation.DIFFERENT, kw_only=True)
    """The strict reading: whether the first text says the same as the second, more or less."""
    reasons: tuple[Reason, ...] = field(default=(), kw_only=True)
    """Whatever held a close pair back from being a match."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "decision", self.decide(THRESHOLD))

    def decide(self, threshold: float) -> Decision:
        """The decision at another threshold."""
        if CROWD in [reason.kind for reason in self.reasons]:
            return Decision.DIFFERENT
        return decide(self.score, self.conflicts, self.warnings, threshold)

    def has_doubts(self, is_strict: bool = False) -> bool:
        """Whether something other than its score keeps the pair from being merged."""
        is_loose = is_strict and self.relation is not Relation.SAME
        return is_loose or self.decide(threshold=0) is not Decision.MATCH

    def reasons_at(self, threshold: float) -> tuple[Reason, ...]:
        """There are none for a pair that another threshold makes a match."""
        return () if self.decide(threshold) is Decision.MATCH else self.reasons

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


IDENTICAL = Result(MAX_SCORE, (MAX_SCORE, MAX_SCORE), (), (), relation=Relation.SAME)


def swapped(result: Result) -> Result:
    """The result for the same two texts in the other order."""
    other = dict(zip(_SIDES, _SIDES[::-1], strict=True))
    return replace(
        result,
        conflicts=swapped_spans(result.conflicts),
        relation=result.relation.converse,
        reasons=swapped_spans(result.reasons),
        warnings=tuple(
            " ".join(other.get(word, word) for word in warning.split())
            for warning in reversed(result.warnings)
        ),
    )


def swapped_spans(found: tuple[Placed, ...]) -> tuple[Placed, ...]:
    return tuple(type(its)(its.kind, its.span2, its.span1) for its in found)


def results_of(batch: Batch, model: Model, extractor: Extractor) -> Iterator[Result]:
    scores = model.score(batch.pairs, extractor.names, batch.table)
    intervals = model.intervals(extractor.names, batch.table, scores).tolist()
    in_doubt: list[list[Doubt]] = [[] for _ in batch.pairs]
    if Needs.POLICY in model.system.needs:
        evidence = Evidence.of(dict(zip(extractor.names, batch.table.T, strict=True)))
        for doubt, has_it in doubts(evidence).items():
            for row in np.flatnonzero(has_it).tolist():
                in_doubt[row].append(doubt)
    usable = {row: at for at, row in enumerate(batch.rows)}
    problem_of = _problems(extractor.resources)
    for row, (pair, score) in enumerate(zip(batch.pairs, scores.tolist(), strict=True)):
        if batch.usable is None or row not in usable:
            reason = Reason("unreadable", Span("", 0, 0), Span("", 0, 0))
            yield Result(0.0, (0.0, 0.0), (), _blank_warnings(pair), reasons=(reason,))
        elif score == MAX_SCORE:
            yield IDENTICAL
        else:
            yield _result(
                batch.usable, usable[row], score, intervals[row], in_doubt[row], problem_of
            )


def _result(
    pairs: Pairs,
    row: int,
    score: float,
    interval: list[float],
    in_doubt: list[Doubt],
    problem_of: Callable[[str], str],
) -> Result:
    diff, conflicts = pairs.shared(diffs_of)[row], pairs.shared(conflicts_of)[row]
    problems, resources = list(map(problem_of, pairs.given[row])), pairs.analysis.resources
    if (own := diff.own[0] + diff.own[1]) and not resources.any_language:
        problems = [
            problem or NOT_ENGLISH * differs_in_a_foreign_word(text, own, resources.knowledge)
            for text, problem in zip(pairs.given[row], problems, strict=True)
        ]
    warnings = _warnings(problems, diff, pairs.given[row]) if any(problems) else ()
    low, high = (0.0, MAX_SCORE) if warnings else interval
    if resources.any_language and not diff.is_respelling:
        warnings += _unchecked_warnings(pairs, row)
    decision = decide(score, conflicts, warnings, THRESHOLD)
    relation = relate(decision, diff, _implications(pairs, row))
    reasons = reasons_for(score, decision, diff, conflicts, in_doubt)
    if not reasons and relation is relation.converse:  # as for most pairs: nothing is to be located
        return Result(score, (low, high), (), warnings, relation=relation)
    locator = Locator(pairs, row)
    return Result(
        score,
        (low, high),
        tuple(Conflict(found.kind, *locator.spans(found)) for found in conflicts),
        warnings,
        relation=relation.converse if locator.is_swapped else relation,
        reasons=tuple(Reason(found.kind, *locator.spans(found)) for found in reasons),
    )


def _warnings(problems: list[str], diff: Diff, pair: Pair) -> tuple[str, ...]:
    # Names that no lexicon has need not be read, if both texts have the same ones.
    harmless = (UNKNOWN_WORDS,) * diff.is_respelling
    # Nor need another language, if the words are the same but for accents that one writer left out.
    if diff.is_respelling and not diff.differences and any(map(str.isascii, pair)):
        harmless += (NOT_ENGLISH,)
    return tuple(
        f"The {side} text {problem}, so the score means little."
        + _REMEDY * (problem == NOT_ENGLISH)
        for side, problem in zip(_SIDES, problems, strict=True)
        if problem and not problem.startswith(harmless)
    )


def _implications(pairs: Pairs, row: int) -> list[bool | None]:
    if not pairs.analysis.resources.asks_judge:
        return [None, None]
    odds = pairs.shared(judgements_of).implies[row].tolist()
    return [None if isnan(its) else its > 0 for its in odds]


def _problems(resources: Resources) -> Callable[[str], str]:
    """From a text to why it cannot be judged, or to an empty string."""
    knows = resources.remembering(is_known)

    @cache
    def problem_of(text: str) -> str:
        text = readable(text).text if resources.reads_cores and may_be_marked(text) else text
        if resources.any_language:
            return "" if any(map(str.isalnum, text)) else NO_WORDS
        return why_unreadable(text, knows, resources.knowledge)

    return problem_of


def _unchecked_warnings(pairs: Pairs, row: int) -> tuple[str, ...]:
    languages = (pairs.shared(texts_of)(side).language for side in pairs.sides[row].tolist())
    names = " or ".join(sorted({its.name for its in languages if not its.is_checked}))
    warning = f"Negation cannot be checked in {names}, so one text may negate the other."
    return (warning,) * bool(names)


def _blank_warnings(pair: tuple[str, str]) -> tuple[str, ...]:
    blank = [side for side, text in zip(_SIDES, pair, strict=True) if is_blank(text)]
    if len(blank) == 2:
        return ("Both texts are blank, so the score is 0.",)
    return (f"The {blank[0]} text is blank, so the score is 0.",)
