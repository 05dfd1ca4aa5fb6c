"""Finding the articles that match a query best, in an inverted index on disk."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, largest
from indexer.stores import bm25
from indexer.stores.arrays import ArrayFolder
from indexer.stores.protocols import ConceptVector

_LONG_POSTINGS = 2000
"""From this many postings a term, it pays to shortlist articles before scoring them."""
_SORTING_COST = 10
"""Sorting a posting takes as long as keeping a total for this many articles."""
_GROUPS = 8192
_ESTIMATE_ERROR = 2e-4
"""As a share of a query's weight: twice what rounding the impacts and 1,024 sums can add up to."""


class _Clause(NamedTuple):
    postings: slice
    size: int
    weight: float


class Postings:
    def __init__(self, arrays: ArrayFolder) -> None:
        self._offsets = arrays["postings.offsets"]
        self._articles = arrays["postings.articles"]
        self._counts = arrays["postings.counts"]
        has_impacts = "postings.impacts" in arrays  # the starter and older stores have none
        self._impacts = arrays["postings.impacts"] if has_impacts else None
        self._inverse_norms = arrays["inverse_norms"]

    def best(self, rows: Array, weights: Array, lengths: Sequence[int]) -> Iterator[ConceptVector]:
        """Each query has `lengths` terms, given end to end. An unknown term's row is -1."""
        starts = self._offsets[rows]
        ends = np.where(rows >= 0, self._offsets[rows + 1], starts)
        spans = map(slice, starts.tolist(), ends.tolist())
        clauses = map(_Clause, spans, (ends - starts).tolist(), weights.tolist())
        for length in lengths:
            query = [clause for clause in islice(clauses, length) if clause.size]
            if 0 < sum(clause.size for clause in query) < _LONG_POSTINGS * len(query):
                articles, scores = self._score_all(query)
            else:
                articles = self._shortlist(query)
                scores = self._score(query, articles)
            best = largest(scores, bm25.TOP_CONCEPTS)
            yield ConceptVector.from_scores(articles[best], scores[best])

    def _score_all(self, query: list[_Clause]) -> tuple[Array, Array]:
        postings, sizes, weights = zip(*query, strict=True)
        articles = np.concatenate([self._articles[span] for span in postings])
        counts = np.concatenate([self._counts[span] for span in postings], dtype=np.float32)
        repeated = np.array(weights, dtype=np.float32).repeat(sizes)
        scores = bm25.term_scores(repeated, counts, self._inverse_norms.take(articles))
        if _SORTING_COST * len(articles) > len(self._inverse_norms):
            totals = np.bincount(articles, scores)
            (articles,) = (totals > 0).nonzero()
            return articles, totals[articles].astype(np.float32)
        order = articles.argsort(kind="stable")
        articles = articles.take(order)
        is_first = np.concatenate([[True], articles[1:] != articles[:-1]])
        totals = np.bincount(is_first.cumsum(), scores.take(order))[1:]
        return articles[is_first], totals.astype(np.float32)

    def _shortlist(self, query: list[_Clause]) -> Array:
        """Every article whose estimated score is near enough to the best to be among them."""
        estimates = np.zeros(len(self._inverse_norms) // _GROUPS * _GROUPS + _GROUPS, np.float32)
        for span, _, weight in query:
            np.add.at(estimates, self._articles[span], self._impacts_of(span) * np.float32(weight))
        # If 1,000 groups each hold an article with some score, then 1,000 articles have it.
        peaks = estimates.reshape(-1, _GROUPS).max(axis=0)
        reached = np.partition(peaks, -bm25.TOP_CONCEPTS)[-bm25.TOP_CONCEPTS]
        error = _ESTIMATE_ERROR * bm25.FULL_IMPACT * sum(clause.weight for clause in query)
        return np.flatnonzero(estimates > max(reached - error, 0)).astype(self._articles.dtype)

    def _impacts_of(self, span: slice) -> Array:
        if self._impacts is None:
            return bm25.impacts(self._counts[span], self._inverse_norms.take(self._articles[span]))
        return self._impacts[span]

    def _score(self, query: list[_Clause], articles: Array) -> Array:
        totals, inverse_norms = np.zeros(len(articles)), self._inverse_norms.take(articles)
        for span, _, weight in query:
            holders = self._articles[span]
            places = holders.searchsorted(articles)
            is_held = holders.take(places, mode="clip") == articles
            counts = self._counts[span].take(places, mode="clip") * is_held
            totals += bm25.term_scores(weight, counts, inverse_norms)
        return totals.astype(np.float32)
