"""What the rest of a list says about a pair. See docs/matching.md.

Two ways of saying one thing lie among the same other texts. Two texts that are close only because
their part of the list is crowded each have neighbours of their own. This is Jarvis and Patrick's
test of shared nearest neighbours. It uses the static encoder, which costs almost nothing.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from indexer.arrays import Array
from indexer.threads import cached_property
from scorer.decision.outcomes import CROWD, THRESHOLD, Reason
from scorer.decision.policy import CROWDED, handicaps
from scorer.encoders import STATIC, embeddings, open_encoder
from scorer.engine.results import Result
from scorer.features import Needs
from scorer.learners.kernel_predictor import row_blocks
from scorer.matching.neighbours import nearest_vectors
from scorer.matching.options import SearchOptions
from scorer.systems import System
from scorer.text import Pair
from scorer.text.identity import identity
from scorer.text.spans import Span

_NEIGHBOURS = 10
_POINTS_A_NEIGHBOUR = 0.05
NEIGHBOURHOOD = np.dtype([("nearest", np.int32, _NEIGHBOURS), ("crowding", np.float32)])
"""The rows of a text's nearest others, and its mean cosine with them."""
_open_once = cache(open_encoder)  # a worker on Dask finds the neighbourhoods of many blocks


def is_consulted(system: System, options: SearchOptions) -> bool:
    """A model with no judge matches only near copies, and a threshold is the user's own rule."""
    return options.is_cut_free and Needs.VERDICT in system.needs


class Neighbourhoods:
    """Those of some rows. Unless they are known, they are found when a match first needs them."""

    def __init__(self, texts: Sequence[str], known: Array | None = None) -> None:
        self._texts = texts
        if known is not None:
            self.of_rows = known

    def __repr__(self) -> str:
        """A search resumes only from the results that it had among the same texts."""
        return f"Neighbourhoods({zlib.crc32(ascii(list(self._texts)).encode())})"

    @cached_property
    def of_rows(self) -> Array:
        """Of `NEIGHBOURHOOD`. The copies of a text count once, and a short list has no crowd."""
        found = np.zeros(len(self._texts), NEIGHBOURHOOD)
        # They are sorted, so that the order of the rows cannot break a tie.
        rows = np.array([self._rows[key] for key in sorted(self._rows) if key], int)
        if len(rows) > 2 * _NEIGHBOURS:
            vectors = embeddings(_open_once(STATIC), (self._texts[row] for row in rows))
            every = np.arange(len(rows))
            for some, cosines, others in nearest_vectors(vectors, every, every, _NEIGHBOURS + 1):
                found["nearest"][rows[some]] = rows[others[:, 1:]]
                found["crowding"][rows[some]] = cosines[:, 1:].clip(0).mean(axis=1)
        of_rows: Array = found[[self._rows[identity(text)] for text in self._texts]]
        return of_rows

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {identity(text): row for row, text in enumerate(self._texts)}

    def __call__(self, pair: Pair, result: Result) -> Result:
        """The result, with a reason that holds it back if it is a weak match in a crowd."""
        if not result or result.score >= THRESHOLD + self.handicaps(self.rows(pair)[None])[0]:
            return result
        nothing = Span("", 0, 0)
        return replace(result, reasons=(Reason(CROWD, nothing, nothing),))

    def rows(self, texts: Iterable[str]) -> Array:
        return np.array([self._rows[identity(text)] for text in texts], int)

    def handicaps(self, pairs: Array) -> Array:
        """How far above the threshold (pair, side) rows must score."""
        return handicaps(self.of_rows["crowding"][pairs].min(axis=1), self._shared(pairs))

    def points(self, pairs: Array) -> Array:
        """What to add to the scores of (pair, side) rows, when a row has several matches."""
        is_crowded = self.of_rows["crowding"][pairs].min(axis=1) >= CROWDED
        points: Array = _POINTS_A_NEIGHBOUR * self._shared(pairs) * is_crowded
        return points

    def _shared(self, pairs: Array) -> Array:
        counts = np.empty(len(pairs), np.int8)
        for block in row_blocks(len(pairs), 10_000):
            # NumPy is quickest when the long axis, here that of the pairs, comes last.
            ours, theirs = self.of_rows["nearest"][pairs[block].T].transpose(0, 2, 1).copy()
            counts[block] = (ours[:, None] == theirs).any(axis=1).sum(axis=0)
        return counts
