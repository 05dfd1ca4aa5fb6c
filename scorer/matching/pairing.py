"""Finding the pairs above a threshold, within one list or across two."""

from collections.abc import Sequence
from itertools import combinations, cycle, pairwise, product
from typing import TYPE_CHECKING

from indexer.progress import Progress
from scorer.engine import Engine
from scorer.engine.results import IDENTICAL, Result, swapped
from scorer.files.lists import TextList
from scorer.matching.matches import Match, Matches

if TYPE_CHECKING:
    from scorer.matching.mining import Mined

_MOST_FROM_COPIES = 5000
"""Pairs of rows that one match between texts may stand for."""


def find_pairs(
    engine: Engine,
    lists: Sequence[TextList],
    threshold: float,
    one_to_one: bool,
    neighbours: int,
    progress: Progress,
) -> Matches:
    from scorer.matching.assignment import best_assignment, best_first
    from scorer.matching.mining import mine

    mined = mine(engine, lists, threshold, neighbours, progress)
    left, right = lists[0], lists[-1]
    found, left_out = _between_rows(mined, is_one_list=len(lists) == 1)
    if one_to_one:
        choose = best_first if len(lists) == 1 else best_assignment
        chosen = choose([(a, b, result.score) for a, b, result in found])
        found = [link for link in found if link[:2] in chosen]
    found.sort(key=lambda link: (-round(link[2].score, 4), link[:2]))
    matches = tuple(
        Match(
            left.ids[a],
            right.ids[b],
            r.score,
            left.texts[a],
            right.texts[b],
            r.conflicts,
            r.warnings,
            r.decide(threshold),
        )
        for a, b, r in found
    )
    capped = (
        f"Some texts have so many exact copies that {left_out:,} of their pairs are left out; "
        "each copy is still in a pair. Run dedupe first, to have one row for each text.",
    ) * bool(left_out and not one_to_one)
    return Matches(matches, mined.scored, mined.warnings + capped, lists)


def _between_rows(mined: "Mined", is_one_list: bool) -> tuple[list[tuple[int, int, Result]], int]:
    """The matches between texts as matches between rows, and how many are left out."""
    found, every = [], 0
    for rows in mined.copies if is_one_list else ():
        every += (count := len(rows) * (len(rows) - 1) // 2)
        within = combinations(rows, 2) if count <= _MOST_FROM_COPIES else pairwise(rows)
        found += [(a, b, IDENTICAL) for a, b in within]
    for first, second, result in mined.links:
        ours, theirs = mined.copies[first], mined.copies[second]
        every += (count := len(ours) * len(theirs))
        in_turn = zip(range(max(len(ours), len(theirs))), cycle(ours), cycle(theirs), strict=False)
        across = product(ours, theirs) if count <= _MOST_FROM_COPIES else (p[1:] for p in in_turn)
        found += [
            (b, a, swapped(result)) if is_one_list and b < a else (a, b, result) for a, b in across
        ]
    return found, every - len(found)
