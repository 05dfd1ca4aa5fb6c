"""Where two texts about one thing disagree."""

from collections.abc import Collection
from dataclasses import dataclass

from scorer.analysis import Pairs
from scorer.conflicts.naming import Found, judged_conflicts, ruled_conflicts
from scorer.conflicts.reading import Place
from scorer.conflicts.rules import findings_of
from scorer.text import Pair
from scorer.text.spans import Span, tidy, untidy_offsets

KINDS = ("negation", "antonym", "number", "date", "entity", "roles")
"""Those that the rules find."""


@dataclass(frozen=True)
class Conflict:
    kind: str
    """`negation`, `antonym`, `number`, `date`, `entity`, `roles` or `contradiction`."""
    span1: Span
    """The words at issue in the first text."""
    span2: Span

    def __str__(self) -> str:
        return f'{self.kind}: "{self.span1}" / "{self.span2}"'


def conflicts_in(pairs: Pairs, groups: Collection[str]) -> list[tuple[Conflict, ...]]:
    """Each pair's conflicts, by the best means that a system with these feature groups has."""
    if "judgement" in groups:
        found = pairs.shared(judged_conflicts)
    elif "edits" in groups:
        found = pairs.shared(ruled_conflicts)
    else:
        found = [findings.conflicts for findings in pairs.shared(findings_of)]
    return [_located(its, pairs, row) if its else () for row, its in enumerate(found)]


def _located(found: list[Found], pairs: Pairs, row: int) -> tuple[Conflict, ...]:
    """In the texts as they were given: `Pairs` has cut, tidied and sorted them."""
    given: Pair = pairs.given[row]
    cores = pairs.cores[row].excerpts
    is_swapped = tidy(cores[0].text) > tidy(cores[1].text)
    offsets = [untidy_offsets(core.text) for core in cores]

    def span(side: int, place: Place) -> Span:
        in_core = offsets[side][place[0]], offsets[side][place[1] - 1] + 1
        return Span.of(given[side], *cores[side].original(in_core))

    return tuple(
        Conflict(kind, span(0, b if is_swapped else a), span(1, a if is_swapped else b))
        for kind, a, b in found
    )
