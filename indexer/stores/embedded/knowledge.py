"""Answering queries from memory-mapped arrays. docs/formats.md lists them."""

from collections.abc import Callable, Sequence

import numpy as np

from indexer.arrays import Array, find_sorted, unit_rows
from indexer.lexicon import Lexicon
from indexer.stores import bm25
from indexer.stores.arrays import ArrayFolder, term_keys
from indexer.stores.embedded.postings import Postings
from indexer.stores.protocols import ConceptVector, Manifest, missing_spaces
from indexer.text.language import ENGLISH, Language
from indexer.threads import cached_property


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
        self._postings = Postings(arrays)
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
        return list(self._postings.best(rows, weights, list(map(len, queries))))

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
