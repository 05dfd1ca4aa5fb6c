"""Answering queries from memory-mapped arrays. docs/formats.md lists them."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, find_sorted, largest, unit_rows
from indexer.lexicon import Lexicon
from indexer.parallel import batches
from indexer.stores import bm25
from indexer.stores.arrays import ArrayFolder, term_keys
from indexer.stores.protocols import ConceptVector, Manifest, missing_spaces
from indexer.text.language import ENGLISH, Language
from indexer.threads import cached_property

_POSTINGS_AT_ONCE = 1 << 18


class _Clause(NamedTuple):
    postings: slice
    size: int
    weight: float


class EmbeddedKnowledgeBase:
    def __init__(
        self, name: str, manifest: Manifest, arrays: ArrayFolder, verify: Callable[[], None]
    ) -> None:
        self.manifest = manifest
        self._name = name
        self._verify = verify
        # Everything is mapped now, so that a rebuild which deletes the files cannot disturb us.
        self._terms = arrays["terms"]
        self._frequencies = arrays["document_frequencies"]
        self._postings = arrays["postings.offsets"]
        self._articles = arrays["postings.articles"]
        self._counts = arrays["postings.counts"]
        self._inverse_norms = arrays["inverse_norms"]
        self._titles = arrays.ragged("titles")
        self._common_terms = arrays["common_terms"]
        self._neighbours = arrays.ragged("pmi", "terms")
        self._pmi = arrays.ragged("pmi")
        self._compiled_lexicon = arrays["lexicon"]
        self.language = (
            ENGLISH
            if manifest.language == ENGLISH.code
            else Language.from_bytes(manifest.language, arrays["stop_words"].tobytes())
        )
        self._spaces = {
            space: (arrays[f"space.{space}.terms"], arrays[f"space.{space}.vectors"])
            for space in manifest.spaces
        }

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.from_bytes(self._compiled_lexicon.tobytes())

    def concepts(self, texts: Sequence[Sequence[str]]) -> list[ConceptVector]:
        queries = [bm25.query_of(terms, self) for terms in texts]
        rows = find_sorted(self._terms, term_keys([term for query in queries for term in query]))
        counts = np.array([count for query in queries for count in query.values()], np.float32)
        weights = counts * bm25.idf(self._frequencies[rows], self.manifest.corpus_articles)
        starts = self._postings[rows]
        ends = np.where(rows >= 0, self._postings[rows + 1], starts)
        spans = map(slice, starts.tolist(), ends.tolist())
        clauses = map(_Clause, spans, (ends - starts).tolist(), weights.tolist())
        totals = np.zeros(self.manifest.articles)
        return [self._retrieve(list(islice(clauses, len(query))), totals) for query in queries]

    def _retrieve(self, query: list[_Clause], totals: Array) -> ConceptVector:
        """`totals` is zeros, and is left so: clearing all of it would take longer than a query."""
        is_found = np.zeros(len(totals), dtype=bool)
        for clauses in batches(query, lambda clause: clause.size, _POSTINGS_AT_ONCE):
            postings, sizes, weights = zip(*clauses, strict=True)
            articles = np.concatenate([self._articles[span] for span in postings], dtype=np.intp)
            counts = np.concatenate([self._counts[span] for span in postings], dtype=np.float32)
            repeated = np.array(weights, dtype=np.float32).repeat(sizes)
            scores = bm25.term_scores(repeated, counts, self._inverse_norms.take(articles))
            np.add.at(totals, articles, scores.astype(np.float64))
            is_found[articles] = True
        (articles,) = is_found.nonzero()
        scores = totals[articles].astype(np.float32)
        totals[articles] = 0
        best = largest(scores, bm25.TOP_CONCEPTS)
        return ConceptVector.from_scores(articles[best], scores[best])

    def titles(self, articles: Sequence[int]) -> list[str]:
        return [self._titles.string(article) for article in articles]

    def document_frequencies(self, terms: Sequence[str]) -> Array:
        rows = find_sorted(self._terms, term_keys(terms))
        return np.where(rows >= 0, self._frequencies[rows], 0).astype(np.int64)

    def pmi(self, terms: Sequence[str], others: Sequence[str]) -> Array:
        table = np.zeros((len(terms), len(others)), dtype=np.float32)
        columns = find_sorted(self._common_terms, term_keys(others))
        for values, row in zip(
            table, find_sorted(self._common_terms, term_keys(terms)), strict=True
        ):
            if row >= 0:
                found = find_sorted(self._neighbours[row], columns)
                values[found >= 0] = self._pmi[row][found[found >= 0]]
        return table

    def vectors(self, space: str, terms: Sequence[str]) -> Array:
        if space not in self._spaces:
            raise missing_spaces(self._name, self.manifest, [space])
        keys, vectors = self._spaces[space]
        rows = find_sorted(keys, term_keys(terms))
        return unit_rows(np.where(rows[:, None] >= 0, vectors[rows], 0))

    def verify(self) -> None:
        self._verify()
