"""A collection as one index: searched by `knn`, or by a scan where there is no vector type."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from indexer.arrays import Array
from indexer.errors import StoreError
from indexer.parallel import batches
from indexer.stores.cluster.builds import mark_of
from indexer.stores.cluster.connection import Connection
from indexer.stores.items import Encoded, Entry, Filter, Item, NoCollectionError
from indexer.stores.protocols import FORMAT_VERSION, check_format_version
from mappings import index_definition

_BULK_CHARACTERS = 2_000_000
_MOST_CANDIDATES = 10_000
_AS_BYTES = {"type": "binary", "doc_values": True}
_SCAN = """
    def stored = doc['vector'].value;
    byte[] bytes = stored.bytes;
    int at = stored.offset;
    double dot = 0;
    for (double part : params.query) {
        dot += part * Float.intBitsToFloat((bytes[at] & 255) | (bytes[at + 1] & 255) << 8
            | (bytes[at + 2] & 255) << 16 | bytes[at + 3] << 24);
        at += 4;
    }
    return 2 + dot;
"""


def collection_index(prefix: str, name: str) -> str:
    return f"{prefix}-collection-{name}"


class ClusterItems:
    def __init__(self, connection: Connection, prefix: str, name: str) -> None:
        self._connection, self._prefix, self._name = connection, prefix, name
        self._index = collection_index(prefix, name)

    def create(self, encoded: Encoded) -> None:
        """Unless it exists."""
        body = index_definition("collection")
        fields = body["mappings"]["properties"]
        mark = {"version": FORMAT_VERSION, "prefix": self._prefix, "collection": self._name}
        for vector in (fields["vector"] | {"dims": encoded.width}, _AS_BYTES):
            fields["vector"] = vector
            own = mark | asdict(encoded) | {"vectors": vector["type"]}
            body["mappings"]["_meta"] = {"samesense": own}
            expected = "resource_already_exists", "No handler for type [dense_vector]"
            if self._connection.call(
                "indices.create", index=self._index, body=body, unless=expected
            ):
                return

    @property
    def encoded(self) -> Encoded:
        mark = self._mark()
        return Encoded(mark["encoder"], mark["width"])

    def count(self) -> int:
        self._mark()
        return self._connection.count(self._index)

    def get(self, ids: Sequence[str]) -> list[Item | None]:
        self._mark()
        return [_item(found) if found else None for found in self._connection.get(self._index, ids)]

    def put(self, entries: Sequence[Entry]) -> None:
        is_dense = self._mark()["vectors"] == "dense_vector"

        def source(entry: Entry) -> dict[str, Any]:
            vector = entry.vector.astype("<f4")
            return {
                "item": json.dumps(asdict(entry.item)),
                "terms": " ".join(entry.terms),
                "tags": list(entry.tags),
                "vector": vector.tolist() if is_dense else b64encode(vector.tobytes()).decode(),
            }

        documents = ((str(entry.item.id), source(entry)) for entry in entries)
        for group in batches(documents, lambda document: len(str(document)), _BULK_CHARACTERS):
            self._connection.bulk("index", self._index, group)
        self._connection.refresh(self._index)

    def remove(self, ids: Sequence[str]) -> None:
        self._mark()
        for group in batches(ids, len, _BULK_CHARACTERS // 100):
            self._connection.bulk("delete", self._index, [(key, {}) for key in group])
        self._connection.refresh(self._index)

    def nearest(self, vector: Array, count: int, where: Filter) -> list[Item]:
        if self._mark()["vectors"] == "dense_vector":
            return self._search(knn_search(vector, count, where), count)
        script = {"source": _SCAN, "params": {"query": vector.tolist()}}
        scan = {"query": {"bool": {"filter": _clauses(where)}}, "script": script}
        return self._search({"query": {"script_score": scan}}, count)

    def matching(self, terms: Sequence[str], count: int, where: Filter) -> list[Item]:
        query = {"must": {"match": {"terms": " ".join(terms)}}, "filter": _clauses(where)}
        return self._search({"query": {"bool": query}}, count) if terms else []

    def drop(self) -> None:
        self._mark()
        self._connection.call("indices.delete", index=self._index, unless="index_not_found")

    def _search(self, body: dict[str, Any], count: int) -> list[Item]:
        wanted = {"size": count, "_source": ["item"], "track_total_hits": False}
        return list(map(_item, self._connection.sources(self._index, body | wanted)))

    def _mark(self) -> dict[str, Any]:
        """Asked before each use: a write to a dropped index would make it again, unmapped."""
        connection, index = self._connection, self._index
        found = connection.call("indices.get_mapping", index=index, ignore_unavailable=True)
        if not found:
            raise NoCollectionError(connection.name, self._name)
        mark = mark_of(found.get(index, {}))
        if (mark.get("prefix"), mark.get("collection")) != (self._prefix, self._name):
            raise StoreError(
                f"The cluster has an index called {index} that samesense did not make. Choose "
                "another name for the collection."
            )
        check_format_version(index, mark["version"])
        return mark


def knn_search(vector: Array, count: int, where: Filter) -> dict[str, Any]:
    knn = {"field": "vector", "query_vector": vector.tolist(), "k": count}
    knn["num_candidates"] = min(max(4 * count, 200), _MOST_CANDIDATES)
    return {"knn": knn | ({"filter": _clauses(where)} if where else {})}


def _clauses(where: Filter) -> list[dict[str, Any]]:
    return [{"terms": {"tags": list(tags)}} for tags in where]


def _item(source: dict[str, Any]) -> Item:
    return Item(**json.loads(source["item"]))
