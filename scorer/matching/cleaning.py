"""Cleaning a list of its duplicates, and of the rows that a second list already has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from indexer.stores import Address
from scorer.engine import Engine
from scorer.files.lists import TextList
from scorer.matching.decisions import read_rulings
from scorer.matching.deduplication import Deduplication
from scorer.matching.matcher import Matcher, deduplication
from scorer.matching.pool import cleaned
from scorer.matching.survivors import preference, with_fills


def dedupe(
    engine: Engine,
    lists: Sequence[TextList],
    make_matcher: Callable[[], Matcher],
    decisions: Address | None,
    keep: str,
    fill: bool,
) -> Deduplication:
    """The matcher is made last, so that a wrong argument is refused before the long work."""
    new, *known = lists
    order = preference(new, keep)
    if known:
        result = cleaned(engine, make_matcher(), new, Path(known[0].table.name), decisions, order)
        result = replace(result, _known=known[0])
    else:
        rulings = read_rulings(decisions, [new], engine, one_to_one=False)
        result = deduplication(make_matcher(), rulings, order)
    return with_fills(result, order, fill)
