"""Letting `fast` rule pairs out before a dearer model reads them. See docs/large-lists.md."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from indexer.arrays import Array
from indexer.stores import STARTER
from scorer.engine import Engine
from scorer.engine.decision import THRESHOLD
from scorer.engine.extraction import STATIC_BATCH_CHARACTERS, Extractor, pair_batches
from scorer.engine.workers import Workers
from scorer.matching.options import SearchOptions
from scorer.systems import Model
from scorer.text import Pair

SCREENED_FROM = 20_000
"""Distinct texts."""
_SCREENED_MODELS = ("default", "precise")
"""They have the rules of `fast`, and no user's labels that could overrule those."""
_LEAST_SCORE = 2.7
_RULED_OUT = 3.0


class Screen:
    def __init__(self) -> None:
        model = Model.load("fast")
        self.workers = Workers(Engine(model, Extractor.open(model.system, STARTER), STARTER))

    @classmethod
    def if_useful(cls, engine: Engine, texts: int, options: SearchOptions) -> Self | None:
        is_useful = (
            texts >= SCREENED_FROM
            and options.threshold >= THRESHOLD
            and not (options.exhaustive or options.block)
            and engine.model.address() in _SCREENED_MODELS
        )
        return cls() if is_useful else None

    def guesses(self, pairs: Sequence[Pair]) -> Array:
        """For each pair that is ruled out, a score under the threshold. For the others, NaN."""
        parts = pair_batches(pairs, STATIC_BATCH_CHARACTERS)
        return np.concatenate(list(self.workers.map(_guesses, parts)))


def _guesses(engine: Engine, pairs: list[Pair]) -> Array:
    names, table = engine.extractor.names, engine.extractor.table(pairs)
    scores, columns = (
        engine.model.score(pairs, names, table),
        dict(zip(names, table.T, strict=True)),
    )
    # No judge can lift these to 4.
    is_settled = (
        columns["edits.unseen"] + columns["conflicts.number"] + columns["conflicts.date"] > 0
    )
    is_settled &= (columns["edits.respelling"] == 0) & (scores < THRESHOLD)
    return np.where(is_settled | (scores < _LEAST_SCORE), np.minimum(scores, _RULED_OUT), np.nan)
