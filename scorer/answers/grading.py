"""A grade for each answer, with its reasons, and the shares that are correct."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import ClassVar, Self

from indexer.cancelling import stop_if_cancelled
from indexer.parallel import batches
from indexer.progress import Progress, counted
from scorer.answers.grader import Evidence, Item, weigh
from scorer.answers.sheet import Sheet
from scorer.decision import Reason
from scorer.files.lists import Id, TextList
from scorer.systems import System
from scorer.text.spans import printable
from scorer.themes.rows import RowResultsWithPage

_SENTENCES = {
    "given": "The answer gives the reference: {said}.",
    "reworded": "The answer is judged to say the same, with {said}.",
    "missing": "The answer does not give {wanted}.",
    "differs": "The answer has the reference's words, but does not say the same: {said}.",
    "in passing": "The answer only mentions the reference: {said}.",
    "guesses": "The answer offers several guesses: {said}.",
    "refusal": "The answer declines: {said}.",
    "no answer": "The answer says nothing, or only repeats the question.",
    "unreadable": "The answer does not look like English, so it cannot be judged.",
}
_DOUBTFUL = 0.25
"""A confidence this near to a half is worth a person's look."""
_MOST_SHOWN, _BATCH_CHARACTERS = 1000, 20_000


@dataclass(frozen=True)
class GradeReason(Reason):
    """`span1` is in the answer, and `span2` in the reference."""

    def __post_init__(self) -> None:
        super().__post_init__()
        said, wanted = (
            f'"{its:.100}{"..." * (len(its) > 100)}"' for its in map(str, (self.span1, self.span2))
        )
        if sentence := _SENTENCES.get(self.kind):
            object.__setattr__(self, "sentence", sentence.format(said=said, wanted=wanted))


@dataclass(frozen=True)
class Grade:
    id: Id
    text: str
    """The answer."""
    correct: bool
    confidence: float
    """The chance that the answer is correct. It is under a half for a wrong one."""
    reference: str
    """The nearest."""
    reasons: tuple[GradeReason, ...]

    @property
    def is_doubtful(self) -> bool:
        return abs(self.confidence - 0.5) < _DOUBTFUL

    def __bool__(self) -> bool:
        return self.correct


@dataclass(frozen=True)
class Share:
    count: int
    total: int
    share: float
    interval: tuple[float, float]
    """Wilson's, at 95%."""

    @classmethod
    def of(cls, marks: Sequence[bool]) -> Self:
        count, total, z = sum(marks), len(marks), 1.96
        reach = z * (count * (total - count) / total + z**2 / 4) ** 0.5
        low, high = ((count + z**2 / 2 + side * reach) / (total + z**2) for side in (-1, 1))
        return cls(count, total, count / total, (max(low, 0), min(high, 1)))

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.count:,} of {self.total:,}, or {self.share:.1%} ({low:.1%} to {high:.1%})"


@dataclass(frozen=True)
class Grading(RowResultsWithPage):
    _COLUMNS: ClassVar[tuple[str, ...]] = ("correct", "confidence", "reference", "reasons")
    _WRITTEN_BACK: ClassVar[str] = "correct"

    rows: tuple[Grade, ...] = field(repr=False)
    correct: Share
    by: Mapping[str, Share]
    """The share correct for each value of the column `by`."""
    agreement: Share | None
    """With people's verdicts in the column `label`."""
    warnings: tuple[str, ...]
    _texts: TextList = field(repr=False, compare=False)
    _questions: Sequence[str] = field(repr=False, compare=False)

    def __str__(self) -> str:
        lines = [f"Correct: {self.correct}."]
        lines += (f"  {printable(name) or '(blank)'}: {its}" for name, its in self.by.items())
        lines += [f"Agreement with the labels: {self.agreement}."] * bool(self.agreement)
        return "\n".join(lines)

    def to_html(self) -> str:
        """The doubtful and the wrong answers first. It needs no other file."""
        from scorer.reports.pages import render

        rows = list(zip(self.rows, self._questions, strict=True))
        return render("grading.html", result=self, rows=rows, most=_MOST_SHOWN)


def grade(system: System, sheet: Sheet, progress: Progress) -> Grading:
    texts, items, groups, verdicts = sheet
    notes = [] if system.judge else [f"Grading uses the English judge, and not {system.name}."]
    weighed = counted(_weighed(items), "Grading", progress, len(items))
    rows = tuple(_graded(key, evidence) for evidence, key in zip(weighed, texts.ids, strict=True))
    by = defaultdict(list)
    for name, row in zip(groups, rows, strict=False):
        by[name].append(row.correct)
    agreed = [row.correct == v for row, v in zip(rows, verdicts, strict=False) if v is not None]
    if unread := list(compress(texts.rows, (row.reasons[0].kind == "unreadable" for row in rows))):
        notes.append(f"{texts.table.places(unread)}: an answer not in English counts as wrong.")
    return Grading(
        rows,
        Share.of([row.correct for row in rows]),
        {name: Share.of(marks) for name, marks in by.items()},
        Share.of(agreed) if agreed else None,
        tuple(notes),
        texts,
        [item.question for item in items],
    )


def _weighed(items: Sequence[Item]) -> Iterator[Evidence]:
    for batch in batches(items, lambda item: len(str(item)), _BATCH_CHARACTERS):
        stop_if_cancelled()
        yield from weigh(batch)


def _graded(key: Id, evidence: Evidence) -> Grade:
    found = evidence.found
    chance = evidence.chance() if found.answer.forms else 0.0
    hits = [word for word in found.sentence if word in found.hits]
    kinds = ("reworded", "given") if chance > 0.5 else ("missing", "differs")
    usual = kinds[not found.missing], hits or found.answer.words, found.missing or found.points
    kind, said, wanted = evidence.objection or usual
    reason = GradeReason(kind, found.answer.span(said), found.reference.span(wanted))
    return Grade(key, found.answer.given, chance > 0.5, chance, found.reference.given, (reason,))
