"""Finding the pairs above a threshold, within one list or across two."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.progress import Progress
from scorer.engine import Engine
from scorer.engine.results import IDENTICAL, Result, swapped
from scorer.files.lists import TextList
from scorer.matching.copies import (
    MOST_FROM_COPIES,
    across,
    blank_warnings,
    copies_in,
    left_out_warning,
    within,
)
from scorer.matching.mining import Miner, mining, rescored
from scorer.matching.options import SearchOptions

RowPair = tuple[int, int, Result]


class Found(NamedTuple):
    results: dict[tuple[int, int], Result]
    scored: int
    warnings: tuple[str, ...]
    left_out: str
    """A warning, if there are too many pairs of copies to list."""


def find_pairs(
    engine: Engine, lists: Sequence[TextList], options: SearchOptions, progress: Progress
) -> Found:
    is_one_list = len(lists) == 1
    by_list = list(map(copies_in, lists))
    copies = [rows for its_copies in by_list for rows in its_copies]
    texts = [one.texts[rows[0]] for one, its in zip(lists, by_list, strict=True) for rows in its]
    sizes = [len(rows) * (len(rows) - 1) // 2 for rows in copies if is_one_list]
    found = [(a, b, IDENTICAL) for rows in copies if is_one_list for a, b in within(rows)]
    scored, warnings = 0, blank_warnings(lists)
    if len(texts) > 1 and all(by_list):
        sides = np.split(np.arange(len(texts)), [len(by_list[0])])[: len(lists)]
        with mining(engine, texts, sides, options, progress) as miner:
            miner.search(miner.sides)
            found += _between_rows(miner, copies, lists)
        sizes += [len(copies[a]) * len(copies[b]) for a, b in miner.links]
        scored = len(miner.worth)
        warnings += miner.warnings(len(miner.crowded(miner.links)))
    is_capped = max(sizes, default=0) > MOST_FROM_COPIES
    left_out = left_out_warning(sum(sizes) - len(found)) if is_capped else ""
    return Found({(a, b): result for a, b, result in found}, scored, warnings, left_out)


def _between_rows(
    miner: Miner, copies: Sequence[list[int]], lists: Sequence[TextList]
) -> Iterator[RowPair]:
    """The matches between distinct texts, as matches between the rows that hold them."""
    respelt = {}
    for (first, second), result in miner.links.items():
        for a, b in across(copies[first], copies[second]):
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
