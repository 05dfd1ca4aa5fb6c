"""Finding the pairs above a threshold, within one list or across two."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, cycle, pairwise, product

import numpy as np

from indexer.progress import Progress
from scorer.engine import Engine
from scorer.engine.results import IDENTICAL, Result, swapped
from scorer.files.lists import TextList
from scorer.matching.assignment import best_assignment, best_first
from scorer.matching.copies import blank_warnings, copies_in
from scorer.matching.matches import Match, Matches
from scorer.matching.mining import Miner, rescored
from scorer.matching.options import SearchOptions

RowPair = tuple[int, int, Result]

_MOST_FROM_COPIES = 5000
"""Pairs of rows that one match between texts may stand for."""


def find_pairs(
    engine: Engine,
    lists: Sequence[TextList],
    options: SearchOptions,
    one_to_one: bool,
    progress: Progress,
) -> Matches:
    left, right, is_one_list = lists[0], lists[-1], len(lists) == 1
    by_list = list(map(copies_in, lists))
    copies = [rows for its_copies in by_list for rows in its_copies]
    texts = [one.texts[rows[0]] for one, its in zip(lists, by_list, strict=True) for rows in its]
    sizes = [len(rows) * (len(rows) - 1) // 2 for rows in copies if is_one_list]
    found = [(a, b, IDENTICAL) for rows in copies if is_one_list for a, b in _within(rows)]
    scored, warnings = 0, blank_warnings(lists)
    if len(texts) > 1 and all(by_list):
        miner = Miner(engine, texts, options, progress)
        miner.search(np.split(np.arange(len(texts)), [len(by_list[0])])[: len(lists)])
        found += _between_rows(miner, copies, lists)
        sizes += [len(copies[a]) * len(copies[b]) for a, b in miner.links]
        scored = len(miner.worth)
        warnings += miner.warnings(len(miner.crowded(miner.links)))
    if one_to_one:
        choose = best_first if is_one_list else best_assignment
        chosen = choose([(a, b, result.score) for a, b, result in found])
        found = [pair for pair in found if pair[:2] in chosen]
    elif max(sizes, default=0) > _MOST_FROM_COPIES:
        warnings += (
            f"Some texts have so many copies that {sum(sizes) - len(found):,} of their pairs are "
            "left out; each copy is still in a pair. Run dedupe first, to have one row for each "
            "text.",
        )
    found.sort(key=lambda pair: (-round(pair[2].score, 4), pair[:2]))
    matches = tuple(
        Match(
            left.ids[a],
            right.ids[b],
            r.score,
            left.texts[a],
            right.texts[b],
            r.conflicts,
            r.warnings,
            r.decide(options.threshold),
        )
        for a, b, r in found
    )
    return Matches(matches, scored, warnings, lists)


def _between_rows(
    miner: Miner, copies: Sequence[list[int]], lists: Sequence[TextList]
) -> Iterator[RowPair]:
    """The matches between distinct texts, as matches between the rows that hold them."""
    respelt = {}
    for (first, second), result in miner.links.items():
        for a, b in _across(copies[first], copies[second]):
            texts = lists[0].texts[a], lists[-1].texts[b]
            is_backwards = len(lists) == 1 and b < a
            if texts == (miner.texts[first], miner.texts[second]):
                yield (b, a, swapped(result)) if is_backwards else (a, b, result)
            else:
                respelt[(b, a) if is_backwards else (a, b)] = texts[::-1] if is_backwards else texts
    results = rescored(miner.engine, respelt.values())
    for (a, b), texts in respelt.items():
        if miner.options.counts(results[texts]):
            yield a, b, results[texts]


def _within(rows: list[int]) -> Iterable[tuple[int, int]]:
    is_capped = len(rows) * (len(rows) - 1) // 2 > _MOST_FROM_COPIES
    return pairwise(rows) if is_capped else combinations(rows, 2)


def _across(ours: list[int], theirs: list[int]) -> Iterable[tuple[int, int]]:
    if len(ours) * len(theirs) <= _MOST_FROM_COPIES:
        return product(ours, theirs)
    return zip(ours, cycle(theirs)) if len(ours) > len(theirs) else zip(cycle(ours), theirs)
