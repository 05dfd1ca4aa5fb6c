"""Finding the pairs of distinct texts that reach a threshold, within one list or across two."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.progress import Progress
from scorer.engine import Engine
from scorer.engine.results import Result
from scorer.matching.mining import mining
from scorer.matching.options import SearchOptions
from scorer.systems import Model


class Found(NamedTuple):
    results: dict[tuple[int, int], Result]
    """By the places of the two texts in their lists. Copies in conflict may score too little."""
    model: Model
    """The one that scored them, since some models adapt to their input."""
    scored: int = 0
    warnings: tuple[str, ...] = ()


def find_pairs(
    engine: Engine, lists: Sequence[Sequence[str]], options: SearchOptions, progress: Progress
) -> Found:
    texts = [text for its in lists for text in its]
    if len(texts) < 2 or not all(lists):
        return Found({}, engine.model)
    sides = np.split(np.arange(len(texts)), [len(lists[0])])[: len(lists)]
    with mining(engine, texts, sides, options, progress) as miner:
        miner.search(miner.sides)
    offset = len(texts) - len(lists[-1])
    results = {(a, b - offset): its for (a, b), its in (miner.links | miner.near_copies).items()}
    warnings = miner.warnings(len(miner.crowded(miner.links)))
    return Found(results, miner.engine.model, len(miner.worth), warnings)
