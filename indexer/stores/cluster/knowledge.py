"""Answering queries from one build on a cluster."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from indexer.arrays import Array, find_sorted, unit_rows
from indexer.errors import StoreError
from indexer.lexicon import Lexicon
from indexer.stores import bm25
from indexer.stores.cluster.builds import ClusterBuild
from indexer.stores.cluster.connection import Connection
from indexer.stores.cluster.records import NEIGHBOUR, VECTOR, RecordReader
from indexer.stores.protocols import ConceptVector, missing_spaces
from indexer.text.language import ENGLISH, Language
from indexer.threads import cached_property


class ClusterKnowledgeBase:
    """It names the build's own indices, never the alias, so a rebuild cannot change its answers."""

    def __init__(self, connection: Connection, build: ClusterBuild) -> None:
        self.manifest = build.manifest
        self._connection = connection
        self._build = build
        self._records = RecordReader(connection, build.records)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.from_bytes(*self._records.get(["lexicon"]))

    @cached_property
    def language(self) -> Language:
        if self.manifest.language == ENGLISH.code:
            return ENGLISH
        return Language.from_bytes(self.manifest.language, *self._records.get(["stop_words"]))

    def concepts(self, texts: Sequence[Sequence[str]]) -> list[ConceptVector]:
        # Else each shard would weigh terms by its own statistics. With one, the server skips it.
        header = {"index": self._build.articles, "search_type": "dfs_query_then_fetch"}
        bodies = [_search_body(bm25.query_of(terms, self)) for terms in texts]
        by_article = (
            hits[np.argsort(hits[:, 1])] for hits in self._connection.search(header, bodies)
        )
        # Scaling to length 1 also removes the factor by which Elasticsearch's scores differ.
        return [ConceptVector.from_scores(hits[:, 1], hits[:, 0]) for hits in by_article]

    def titles(self, articles: Sequence[int]) -> list[str]:
        sources = self._connection.get(self._build.articles, [str(n) for n in articles])
        if None in sources:
            raise self._damaged("an article is missing")
        return [source["title"] for source in sources if source]

    def document_frequencies(self, terms: Sequence[str]) -> Array:
        records = self._records.get([f"df:{term}" for term in terms])
        return np.array([int.from_bytes(record, "little") for record in records], dtype=np.int64)

    def pmi(self, terms: Sequence[str], others: Sequence[str]) -> Array:
        records = self._records.get([f"pmi:{term}" for term in (*terms, *others)])
        rows = [np.frombuffer(record, NEIGHBOUR) for record in records]
        columns = np.array([int(row["term"][0]) if len(row) else -1 for row in rows[len(terms) :]])
        table = np.zeros((len(terms), len(others)), dtype=np.float32)
        for values, row in zip(table, rows, strict=False):
            found = find_sorted(row["term"][1:], columns)
            values[found >= 0] = row["pmi"][1:][found[found >= 0]]
        return table

    def vectors(self, space: str, terms: Sequence[str]) -> Array:
        if space not in self.manifest.spaces:
            raise missing_spaces(self._connection.name, self.manifest, [space])
        dimensions = self.manifest.spaces[space]
        records = self._records.get([f"space.{space}:{term}" for term in terms])
        joined = b"".join(record or bytes(dimensions * VECTOR.itemsize) for record in records)
        return unit_rows(np.frombuffer(joined, VECTOR).reshape(-1, dimensions))

    def verify(self) -> None:
        """Lucene checks its own files; what it cannot know is whether documents were deleted."""
        build = self._build
        for index, expected in (
            (build.articles, build.manifest.articles),
            (build.records, build.record_count),
        ):
            if (found := self._connection.count(index)) != expected:
                raise self._damaged(f"{index} has {found:,} documents, not {expected:,}")

    def _damaged(self, cause: str) -> StoreError:
        return StoreError(
            f"{self._connection.name} is damaged: {cause}. Rebuild it with samesense index."
        )


def _search_body(query: Mapping[str, int]) -> dict[str, Any]:
    clauses = [
        {"term": {"terms": {"value": term, "boost": count}}} for term, count in query.items()
    ]
    return {
        "query": {"bool": {"should": clauses}} if clauses else {"match_none": {}},
        "size": bm25.TOP_CONCEPTS,
        # The sort values are all that we read: loading stored fields is most of a search's cost.
        "sort": [{"_score": "desc"}, {"n": "asc"}],
        "stored_fields": "_none_",
        "track_total_hits": False,
    }
