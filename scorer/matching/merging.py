"""Finding enough pairs of distinct texts to drop each duplicate for an earlier text."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.arrays import Array
from indexer.progress import Progress
from scorer.engine import Engine
from scorer.matching.mining import Miner, mining
from scorer.matching.options import SearchOptions
from scorer.matching.pairing import Found
from scorer.matching.resolving import keepers_among
from scorer.matching.scored_pairs import Link


def find_duplicates(
    engine: Engine, texts: Sequence[str], options: SearchOptions, progress: Progress
) -> Found:
    if len(texts) < 2:
        return Found({}, engine.model)
    with mining(engine, texts, [np.arange(len(texts))], options, progress) as miner:
        _search(miner)
    results = miner.links | miner.near_copies
    return Found(results, miner.engine.model, len(miner.worth), miner.warnings(crowded=0))


def _search(miner: Miner) -> None:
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
            return


def _keepers(miner: Miner) -> Array:
    _compare_with_first_of_group(miner)
    return keepers_among(len(miner.texts), {link: miner.worth[link] for link in _matches(miner)})


def _compare_with_first_of_group(miner: Miner) -> None:
    """The first of a group of linked texts is always kept, so a crowd needs one pair for each."""
    count, (first, second) = len(miner.texts), np.array(_matches(miner), int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    groups = connected_components(graph, directed=False)[1]
    firsts = np.unique(groups, return_index=True)[1][groups]
    miner.score(np.column_stack([firsts, np.arange(count)])[firsts != np.arange(count)])


def _matches(miner: Miner) -> list[Link]:
    return [link for link in miner.links if miner.worth[link] >= miner.options.threshold]
