"""The pairs of texts that may be worth scoring, the most promising first."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from indexer.arrays import Array, Ragged, unit_rows
from indexer.progress import Progress
from indexer.stores import bm25
from scorer.learners.kernel_predictor import row_blocks
from scorer.matching.journal import Journal
from scorer.matching.neighbours import nearest_vectors
from scorer.matching.search_keys import SearchKeys

_FINDING = "Finding neighbours"
_RARE = 50
"""A term in more texts than this proposes no pairs by itself, which keeps the work linear."""
_WORD_MATCH = 0.4

_KEYWORD_BONUS, _KEYWORDS_ALONE = 0.07, 0.9
_SKETCH_WIDTH, _KEYWORD_NEIGHBOURS = 128, 5
_NEAREST_SLACK = 0.1
"""A text's nearest neighbour is proposed even this far under the least cosine."""
_FEW_PAIRS, _SHORT = 1000, 1000
"""With no more pairs than this, all are proposed whose texts have no more characters than this."""


@dataclass(frozen=True)
class Candidates:
    pairs: Array
    """(pair, side): numbers of texts, the lower first."""
    clues: Array
    """(pair, clue): what can be known of a pair without scoring it."""
    promise: Array
    """(pair,): the cosine, raised where the texts share keywords. It falls along the pairs."""
    horizon: Array
    """For each text, the cosine of the farthest neighbour that it had room for."""
    least_cosine: float
    """Pairs under this cosine were mostly left out."""

    @property
    def cosines(self) -> Array:
        return self.clues[:, 0]

    @property
    def shared_keywords(self) -> Array:
        return self.clues[:, 1]

    def only(self, kept: Array) -> "Candidates":
        pairs, clues, promise = self.pairs[kept], self.clues[kept], self.promise[kept]
        return replace(self, pairs=pairs, clues=clues, promise=promise)


class Proposer:
    def __init__(
        self, reading: SearchKeys, lengths: Array, progress: Progress, journal: Journal
    ) -> None:
        self.vectors, self._keywords = reading.vectors, _weighted(reading.keywords)
        self.lengths, self._progress, self._journal = lengths, progress, journal

    def propose(self, sides: Sequence[Array], neighbours: int, least_cosine: float) -> Candidates:
        """The pairs within one array of texts' numbers, or across two."""
        which = "-".join(f"{len(side)}.{zlib.crc32(side.tobytes())}" for side in sides)
        saved = self._journal.step(
            f"candidates-{which}", lambda: vars(self._find(sides, neighbours, least_cosine))
        )
        arrays = {name: saved[name] for name in ("pairs", "clues", "promise", "horizon")}
        return Candidates(**arrays, least_cosine=float(saved["least_cosine"]))

    def _find(self, sides: Sequence[Array], neighbours: int, least_cosine: float) -> Candidates:
        count, is_one_list = len(self.vectors), len(sides) == 1
        are_few = len(sides[0]) * len(sides[-1]) <= _FEW_PAIRS * (1 + is_one_list)
        is_cheap = are_few & (self.lengths <= _SHORT)
        horizon = np.full(count, np.inf)
        found = list(_sharing_rare_words(self._keywords, sides[0], sides[-1]))
        done, total = 0, sum(map(len, sides))
        self._progress(_FINDING, done, total)
        for asking, asked in zip(sides, sides[::-1], strict=True):
            room = neighbours + is_one_list  # a text finds itself
            least = least_cosine - _NEAREST_SLACK
            for rows, cosines, others in nearest_vectors(self.vectors, asking, asked, room, least):
                self._progress(_FINDING, done := done + len(rows), total)
                horizon[rows] = cosines[:, -1] if room < len(asked) else np.inf
                slack = _NEAREST_SLACK * (np.arange(cosines.shape[1]) <= is_one_list)
                is_near = cosines >= least_cosine - slack
                row, rank = np.nonzero(is_near | is_cheap[rows, None] & is_cheap[others])
                found.append(_keys(rows[row], others[row, rank], count))
        is_crowded = np.isfinite(horizon) & (horizon >= least_cosine)
        found += self._sharing_keywords([side[is_crowded[side]] for side in sides])
        # With the counts, NumPy sorts, which is many times quicker here than its hash table.
        keys, _ = np.unique(np.concatenate(found), return_counts=True)
        pairs = np.column_stack(np.divmod(keys, count)).astype(np.int32)
        clues = np.empty((len(pairs), 5), np.float32)
        for block in row_blocks(len(pairs), 20_000):
            clues[block] = _clues(pairs[block], self.vectors, self._keywords, self.lengths)
        cosine, shared = clues.T[:2]
        promise = np.maximum(cosine, _KEYWORDS_ALONE * shared) + _KEYWORD_BONUS * shared
        order = np.argsort(-promise, kind="stable")
        least_cosine = -np.inf if are_few else least_cosine
        return Candidates(pairs[order], clues[order], promise[order], horizon, least_cosine)

    def _sharing_keywords(self, sides: Sequence[Array]) -> Iterator[Array]:
        """In a crowd of templated lines the vectors are all alike, but the keywords are not."""
        if not all(map(len, sides)):
            return
        crowd = np.concatenate(sides)
        keywords = self._keywords[crowd]
        keywords = keywords[:, np.unique(keywords.indices)]
        # A random projection keeps the keywords' cosines, in a form that Faiss can search.
        axes = np.random.default_rng(0).standard_normal((keywords.shape[1], _SKETCH_WIDTH), "f")
        sketches = unit_rows(keywords @ axes)
        places = np.split(np.arange(len(crowd)), [len(sides[0])])[: len(sides)]
        for asking, asked in zip(places, places[::-1], strict=True):
            for rows, cosines, others in nearest_vectors(
                sketches, asking, asked, _KEYWORD_NEIGHBOURS + 1, _WORD_MATCH
            ):
                row, rank = np.nonzero(cosines >= _WORD_MATCH)
                yield _keys(crowd[rows[row]], crowd[others[row, rank]], len(self.vectors))


def places_of(pairs: Array, texts: int) -> Array:
    """(pair, side): how many earlier pairs have the same text."""
    ends = pairs.ravel()
    order, counts = np.argsort(ends, kind="stable"), np.bincount(ends, minlength=texts)
    places = np.empty(len(ends), np.int32)
    places[order] = np.arange(len(ends)) - np.repeat(counts.cumsum() - counts, counts)
    return places.reshape(-1, 2)


def _clues(pairs: Array, vectors: Array, keywords: Any, lengths: Array) -> Array:
    """The cosine, and of the papers' baseline features: keywords shared and not, and length."""
    first, second = pairs.T
    shared = keywords[first] * keywords[second]
    unshared = np.diff(keywords.indptr)[pairs] - np.diff(shared.indptr)[:, None]
    return np.column_stack(
        [
            np.einsum("ij,ij->i", vectors[first], vectors[second]),
            shared.sum(axis=1),
            np.log1p(np.sort(unshared)),
            lengths[pairs].min(axis=1) / lengths[pairs].max(axis=1),
        ]
    )


def _weighted(keywords: Ragged) -> Any:
    """(text, term): BM25 weights within this list, scaled to length 1."""
    distinct, terms = np.unique(keywords.values, return_inverse=True)
    lengths = np.diff(keywords.offsets)
    parts = np.ones(len(terms), np.float32), terms.astype(np.int32), keywords.offsets.copy()
    table = csr_array(parts, shape=(len(lengths), len(distinct) + 1))
    table.sum_duplicates()
    rows = np.repeat(np.arange(len(lengths)), np.diff(table.indptr))
    rarity = bm25.idf(np.bincount(table.indices), len(lengths))[table.indices]
    norms = bm25.inverse_norms(lengths, max(lengths.mean(), 1))[rows]
    weights = bm25.term_scores(rarity, table.data, norms)
    table.data = (weights / np.sqrt(np.bincount(rows, weights**2))[rows]).astype(np.float32)
    return table


def _sharing_rare_words(keywords: Any, asking: Array, asked: Array) -> Iterator[Array]:
    """Model numbers and unknown names, which the encoder may see little in."""
    is_rare = np.bincount(keywords.indices, minlength=keywords.shape[1]) <= _RARE
    rare = keywords[:, is_rare]
    others = rare[asked].T.tocsr()
    for block in row_blocks(len(asking), 4096):
        shared = (rare[asking[block]] @ others).tocoo()
        is_close = shared.data >= _WORD_MATCH
        yield _keys(asking[block][shared.row[is_close]], asked[shared.col[is_close]], rare.shape[0])


def _keys(first: Array, second: Array, count: int) -> Array:
    """One number for each pair of different texts, whatever their order."""
    keys: Array = np.minimum(first, second) * count + np.maximum(first, second)
    return np.compress(first != second, keys)
