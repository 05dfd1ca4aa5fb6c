"""Where two texts about one thing disagree. It takes the lexicon, and no model or parser."""

from dataclasses import dataclass

from scorer.analysis import Pairs
from scorer.conflicts.findings import Findings, compare
from scorer.conflicts.meanings import look_up
from scorer.conflicts.reading import Place, Text
from scorer.text import Pair
from scorer.text.spans import Span, tidy, untidy_offsets

KINDS = ("negation", "antonym", "number", "date", "entity", "roles")


@dataclass(frozen=True)
class Conflict:
    kind: str
    """`negation`, `antonym`, `number`, `date`, `entity` or `roles`."""
    span1: Span
    """The words at issue in the first text."""
    span2: Span

    def __str__(self) -> str:
        return f'{self.kind}: "{self.span1}" / "{self.span2}"'


def findings_of(pairs: Pairs) -> list[Findings]:
    meaning_of = pairs.analysis.resources.remembering(look_up)
    texts = [Text(text, meaning_of) for text in pairs.analysis.texts]
    return [compare(a, b, meaning_of) for a, b in pairs.each(texts)]


def located(findings: Findings, pair: Pair) -> tuple[Conflict, ...]:
    """The conflicts in the pair as it was given: `Pairs` has tidied and sorted its texts."""
    if not findings.conflicts:
        return ()
    is_swapped = tidy(pair[0]) > tidy(pair[1])
    offsets = [untidy_offsets(text) for text in pair]

    def span(side: int, place: Place) -> Span:
        return Span.of(pair[side], offsets[side][place[0]], offsets[side][place[1] - 1] + 1)

    return tuple(
        Conflict(kind, span(0, b if is_swapped else a), span(1, a if is_swapped else b))
        for kind, a, b in findings.conflicts
    )
