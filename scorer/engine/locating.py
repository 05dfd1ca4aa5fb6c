"""From places in the texts that were analysed to spans in the texts as they were given."""

from scorer.analysis import Pairs
from scorer.decision import Conflict
from scorer.differences.contradictions import conflicts_of
from scorer.differences.difference import Difference
from scorer.text.excerpts import Offsets
from scorer.text.spans import Span, tidy, untidy_offsets


class Locator:
    """For one pair, which `Pairs` has cut, tidied and sorted."""

    def __init__(self, pairs: Pairs, row: int) -> None:
        self._given, self._cores = pairs.given[row], pairs.cores[row].excerpts
        self.is_swapped = tidy(self._cores[0].text) > tidy(self._cores[1].text)
        self._offsets = [untidy_offsets(core.text) for core in self._cores]

    def spans(self, found: Difference) -> tuple[Span, Span]:
        first, second = (found.first, found.second)[:: -1 if self.is_swapped else 1]
        return self._span(0, first), self._span(1, second)

    def _span(self, side: int, place: Offsets) -> Span:
        (start, end), offsets, core = place, self._offsets[side], self._cores[side]
        if start < end:
            return Span.of(
                self._given[side], *core.original((offsets[start], offsets[end - 1] + 1))
            )
        after = core.original((offsets[end - 1], offsets[end - 1] + 1))[1] if end else 0
        return Span("", after, after)


def conflicts_in(pairs: Pairs) -> list[tuple[Conflict, ...]]:
    """Each pair's conflicts, for a caller that needs no score."""

    def located(row: int, conflicts: list[Difference]) -> tuple[Conflict, ...]:
        locator = Locator(pairs, row)
        return tuple(Conflict(found.kind, *locator.spans(found)) for found in conflicts)

    return [located(row, its) if its else () for row, its in enumerate(pairs.shared(conflicts_of))]
