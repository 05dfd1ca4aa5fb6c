"""Keeping one row of each group of duplicates."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.arrays import Array
from indexer.progress import Progress
from scorer.engine import Engine
from scorer.engine.results import IDENTICAL, Result, swapped
from scorer.files.lists import TextList
from scorer.matching.copies import blank_warnings, copies_in
from scorer.matching.deduplication import Deduplication, Duplicate
from scorer.matching.matches import Match, match_of
from scorer.matching.mining import Miner, mining, rescored
from scorer.matching.options import SearchOptions
from scorer.matching.scored_pairs import Link


def deduplicate(
    engine: Engine, texts: TextList, options: SearchOptions, progress: Progress
) -> Deduplication:
    """A row is dropped only for an earlier row that is kept, so nothing merges by a chain."""
    copies, words = copies_in(texts), texts.texts
    dropped_for: dict[int, tuple[int, Result]] = {}
    warnings, held = blank_warnings([texts]), []
    if len(copies) > 1:
        distinct = [words[rows[0]] for rows in copies]
        with mining(engine, distinct, [np.arange(len(distinct))], options, progress) as miner:
            keepers = _search(miner)
            dropped_for = _dropped_rows(miner, keepers, copies, texts)
        warnings += miner.warnings(crowded=0)
        held = _held(miner, keepers, copies, texts)
    for rows in copies:
        if left := [row for row in rows if row not in dropped_for]:
            dropped_for |= dict.fromkeys(left[1:], (left[0], IDENTICAL))
    ids = texts.ids
    dropped = tuple(
        Duplicate(ids[row], ids[kept], r.score, words[row], words[kept], swapped(r).conflicts)
        for row, (kept, r) in sorted(dropped_for.items())
    )
    kept_ids = tuple(key for row, key in enumerate(ids) if row not in dropped_for)
    return Deduplication(kept_ids, dropped, options.threshold, warnings, texts, tuple(held))


def _search(miner: Miner) -> Array:
    """For each text, the one that is kept in its place, which may be itself."""
    numbers, (kept,) = np.arange(len(miner.texts)), miner.sides

    def is_needed(pairs: Array) -> Array:
        """A dropped text takes no other with it. In a long list, it seeks no better match."""
        are_kept = (_keepers(miner) == numbers)[pairs]
        needed: Array = are_kept.all(axis=1) if miner.is_screened else are_kept[:, 0]
        return needed

    while True:
        miner.search([kept], is_needed)
        searched, keepers = kept, _keepers(miner)
        kept = numbers[(keepers == numbers) & miner.cut_short()]
        # Dropped texts may have crowded the kept ones out of each other's neighbours.
        has_dropped = (keepers[searched] != searched).any()
        if not (len(kept) > 1 and has_dropped and miner.crowded(_matches(miner))):
            return keepers


def _keepers(miner: Miner) -> Array:
    _compare_with_first_of_group(miner)
    return keepers_among(len(miner.texts), {link: miner.worth[link] for link in _matches(miner)})


def keepers_among(count: int, matches: Mapping[Link, float]) -> Array:
    """Take the texts in order, and drop each for its best match among those kept so far."""
    keepers = np.arange(count)
    for a, b in sorted(matches, key=lambda ab: (ab[1], -round(matches[ab], 4), ab[0])):
        if keepers[a] == a and keepers[b] == b:
            keepers[b] = a
    return keepers


def _compare_with_first_of_group(miner: Miner) -> None:
    """The first of a group of linked texts is always kept, so a crowd needs one pair for each."""
    count, (first, second) = len(miner.texts), np.array(_matches(miner), int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    groups = connected_components(graph, directed=False)[1]
    firsts = np.unique(groups, return_index=True)[1][groups]
    miner.score(np.column_stack([firsts, np.arange(count)])[firsts != np.arange(count)])


def _matches(miner: Miner) -> list[Link]:
    return [link for link in miner.links if miner.worth[link] >= miner.options.threshold]


def _dropped_rows(
    miner: Miner, keepers: Array, copies: list[list[int]], texts: TextList
) -> dict[int, tuple[int, Result]]:
    """For each row of a dropped text, the kept row and their result, if its own spelling agrees."""
    links = [(kept, text) for text, kept in enumerate(keepers.tolist()) if kept != text]
    results = {(miner.texts[a], miner.texts[b]): miner.links[a, b] for a, b in links}
    rows = [(row, copies[a][0]) for a, b in links for row in copies[b]]
    spelt = [(texts.texts[kept], texts.texts[row]) for row, kept in rows]
    results |= rescored(miner.engine, (pair for pair in spelt if pair not in results))
    return {
        row: (kept, results[pair])
        for (row, kept), pair in zip(rows, spelt, strict=True)
        if miner.options.counts(results[pair])
    }


def _held(miner: Miner, keepers: Array, copies: list[list[int]], texts: TextList) -> list[Match]:
    """For each text that is kept although it reaches the threshold, its best such pair."""
    ranked = sorted(miner.links, key=lambda link: miner.links[link].score)
    best = {b: a for a, b in ranked if keepers[a] == a and keepers[b] == b}
    threshold = miner.options.threshold
    return [
        match_of([texts], copies[a][0], copies[b][0], miner.links[a, b], threshold)
        for b, a in sorted(best.items())
    ]
