"""A collection as one index: searched by `knn`, or by a scan where there is no vector type."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from indexer.arrays import Array
from indexer.errors import StoreError
from indexer.parallel import batches
from indexer.stores.cluster import recoding
from indexer.stores.cluster.builds import mark_of
from indexer.stores.cluster.connection import Connection, Document, write_alias
from indexer.stores.cluster.faults import LostIndexError
from indexer.stores.items import (
    COLLECTION_VERSION,
    Encoded,
    Entry,
    Filter,
    Item,
    Near,
    NoCollectionError,
    VectorsOf,
    check_entries,
)
from indexer.stores.protocols import FORMAT_VERSION, Layout, check_format_version
from mappings import index_definition

_BULK_CHARACTERS = 2_000_000
_MOST_CANDIDATES = 10_000
_SCANNED = 1000
"""With no vector type, `nearest_each` looks at only so many items a shard, the best by BM25."""
_ONLY_ITEMS = {"_source": ["item"], "track_total_hits": False}
_AS_BYTES = {"type": "binary", "doc_values": True}
_SCAN = """
    if (doc[params.field].size() == 0) { return 1; }
    def stored = doc[params.field].value;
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
        self._written_names = self._index, write_alias(self._index)

    def create(self, encoded: Encoded) -> None:
        """Unless it exists."""
        if self._connection.describe(self._index):
            return
        self._connection.require(["read", "write", "manage"], self._written_names)
        body = index_definition("collection")
        body["aliases"] = {write_alias(self._index): {}}
        fields = body["mappings"]["properties"]
        mark = {"version": FORMAT_VERSION, "prefix": self._prefix, "collection": self._name}
        for vector in (fields["vector"] | {"dims": encoded.width}, _AS_BYTES):
            fields["vector"] = vector
            own = mark | asdict(encoded) | {"vectors": vector["type"]}
            body["mappings"]["_meta"] = {"samesense": own}
            no_vector_type = ("No handler for type [dense_vector]",)
            if self._connection.create_index(self._index, body, Layout(), no_vector_type):
                return

    @property
    def encoded(self) -> Encoded:
        with self._marked() as mark:
            return Encoded(mark["encoder"], mark["width"])

    def count(self) -> int:
        with self._marked():
            return self._connection.count(self._index)

    def get(self, ids: Sequence[str]) -> list[Item | None]:
        with self._marked():
            sources = self._connection.get(self._index, ids)
        return [_item(source) if source else None for source in sources]

    def check_writable(self) -> None:
        self._connection.require(["write", "maintenance"], self._written_names)

    def put(self, entries: Sequence[Entry]) -> None:
        with self._writing() as mark:
            self._send("index", entries, mark)

    def put_new(self, entries: Sequence[Entry]) -> list[Item | None]:
        holders: dict[str, Item] = {}
        pending = list(entries)
        with self._writing() as mark:
            while pending:  # again for an id whose holder was removed before we could read it
                taken = list(self._send("create", pending, mark))
                sources = zip(taken, self._connection.get(self._index, taken), strict=True)
                holders |= {key: _item(source) for key, source in sources if source}
                unsettled = set(taken) - holders.keys()
                pending = [entry for entry in pending if str(entry.item.id) in unsettled]
        return [holders.get(str(entry.item.id)) for entry in entries]

    def remove(self, ids: Sequence[str]) -> None:
        with self._writing():
            for group in batches(ids, len, _BULK_CHARACTERS // 100):
                self._connection.bulk("delete", self._index, [(key, {}) for key in group])

    def nearest(self, vector: Array, count: int, where: Filter) -> list[Item]:
        with self._marked() as mark:
            if _is_dense(mark):
                return self._search(knn_search(vector, count, where, _field(mark)), count)
            script = _scan(vector, mark)
            scan = {"query": {"bool": {"filter": _clauses(where)}}, "script": script}
            return self._search({"query": {"script_score": scan}}, count)

    def matching(self, terms: Sequence[str], count: int, where: Filter) -> list[Item]:
        query = {"must": _with_any(terms), "filter": _clauses(where)}
        with self._reporting_a_drop():
            return self._search({"query": {"bool": query}}, count) if terms else []

    def nearest_each(
        self, vectors: Array, terms: Sequence[Sequence[str]], count: int, without: str
    ) -> list[list[Near]]:
        def by_graph(vector: Array, _: Sequence[str]) -> dict[str, Any]:
            knn = knn_search(vector, count, [], _field(mark))["knn"]
            return {"knn": knn | {"filter": _lacking(without)}}

        def by_scan(vector: Array, own: Sequence[str]) -> dict[str, Any]:
            script = _scan(vector, mark)
            scan = {"script_score": {"query": {"match_all": {}}, "script": script}}
            return {
                "query": {"bool": {"should": _with_any(own), "filter": _lacking(without)}},
                "rescore": {
                    "window_size": max(_SCANNED, count),
                    "query": {"rescore_query": scan, "query_weight": 0},
                },
            }

        with self._marked() as mark:
            is_dense = _is_dense(mark)
            found = self._each(map(by_graph if is_dense else by_scan, vectors, terms), count)
        slope, offset = (2, -1) if is_dense else (1, -2)  # from a score back to a cosine
        return [
            [Near(_item(hit["_source"]), slope * hit["_score"] + offset) for hit in hits]
            for hits in found
        ]

    def matching_each(
        self, terms: Sequence[Sequence[str]], count: int, without: str
    ) -> list[list[Item]]:
        queries = ({"bool": {"must": _with_any(own), "filter": _lacking(without)}} for own in terms)
        with self._marked():
            found = self._each(({"query": query} for query in queries), count)
        return [[_item(hit["_source"]) for hit in hits] for hits in found]

    def sample(self, count: int, without: str) -> list[Item]:
        with self._marked():
            first = self._search({"query": _lacking(without), "sort": ["tags"]}, count)
        return [item for item in first if item.fields]  # only records draw lots

    def settle(self) -> None:
        """The server keeps its own index up to date."""

    def recode(self, encoded: Encoded, vectors_of: VectorsOf) -> None:
        """Each step can be repeated, so a run that was stopped carries on where it was."""
        with self._writing() as mark:
            field = _field(mark)
            if self.encoded != encoded:
                field = recoding.field_for(encoded)
                dense = index_definition("collection")["mappings"]["properties"]["vector"]
                kind = dense | {"dims": encoded.width} if _is_dense(mark) else _AS_BYTES
                self._change_mapping({"properties": {field: kind}})
                self._fill(field, vectors_of, mark)
                own = asdict(encoded) | {"version": COLLECTION_VERSION, "field": field}
                self._change_mapping({"_meta": {"samesense": mark | own}})
            self._fill(field, vectors_of, mark)  # what was written during the change
            self._clear_all_but(field)

    def drop(self) -> None:
        with self._marked():
            self._connection.delete_index(self._index)

    def _fill(self, field: str, vectors_of: VectorsOf, mark: dict[str, Any]) -> None:
        while found := recoding.lacking(self._connection, self._index, field):
            vectors = vectors_of([_item(hit["_source"]).text for hit in found])
            parts = ({field: _packed(vector, mark)} for vector in vectors)
            recoding.change(self._connection, self._index, found, parts)

    def _clear_all_but(self, field: str) -> None:
        fields = self._connection.describe(self._index)[self._index]["mappings"]["properties"]
        unused = [its for its in fields if its.startswith(recoding.FIRST_FIELD) and its != field]
        while found := recoding.holding(self._connection, self._index, unused):
            with self._marked() as mark:
                if _field(mark) != field:
                    raise StoreError(
                        f"Another run has encoded '{self._name}' meanwhile. Wait for it to end, "
                        "then encode it again for the model that you want."
                    )
            emptied = [dict.fromkeys(unused)] * len(found)
            recoding.change(self._connection, self._index, found, emptied)

    def _change_mapping(self, body: dict[str, Any]) -> None:
        self._connection.call("indices.put_mapping", index=self._index, body=body)

    def _send(self, action: str, entries: Sequence[Entry], mark: dict[str, Any]) -> set[str]:
        check_entries(entries, mark["encoder"])
        if (version := max((e.item.version for e in entries), default=1)) > mark["version"]:
            self._change_mapping({"_meta": {"samesense": mark | {"version": version}}})
        documents = ((str(entry.item.id), _source(entry, mark)) for entry in entries)
        groups = batches(documents, _size, _BULK_CHARACTERS)
        taken = {key for its in groups for key in self._connection.bulk(action, self._index, its)}
        check_entries(entries, self.encoded.encoder)  # it may have changed while we wrote
        return taken

    def _search(self, body: dict[str, Any], count: int) -> list[Item]:
        wanted = _ONLY_ITEMS | {"size": count}
        return list(map(_item, self._connection.sources(self._index, body | wanted)))

    def _each(self, bodies: Iterable[dict[str, Any]], count: int) -> list[list[dict[str, Any]]]:
        wanted = _ONLY_ITEMS | {"size": count}
        return self._connection.hits_of_each(self._index, (body | wanted for body in bodies))

    @contextmanager
    def _writing(self) -> Iterator[dict[str, Any]]:
        with self._marked() as mark:
            self.check_writable()
            yield mark
            self._connection.refresh(self._index)

    @contextmanager
    def _marked(self) -> Iterator[dict[str, Any]]:
        """The index's mark. It is read for each use, since another may have replaced the index."""
        index = self._index
        with self._reporting_a_drop():
            if not (found := self._connection.describe(index)):
                raise NoCollectionError(self._connection.name, self._name)
            mark = mark_of(found.get(index, {}))
            if (mark.get("prefix"), mark.get("collection")) != (self._prefix, self._name):
                raise StoreError(
                    f"The cluster has an index called {index} that samesense did not make. "
                    "Choose another name for the collection."
                )
            check_format_version(index, mark["version"], COLLECTION_VERSION)
            yield mark

    @contextmanager
    def _reporting_a_drop(self) -> Iterator[None]:
        try:
            yield
        except LostIndexError as error:
            raise NoCollectionError(self._connection.name, self._name) from error


def knn_search(
    vector: Array, count: int, where: Filter, field: str = recoding.FIRST_FIELD
) -> dict[str, Any]:
    knn = {"field": field, "query_vector": vector.tolist(), "k": count}
    knn["num_candidates"] = min(max(4 * count, 200), _MOST_CANDIDATES)
    return {"knn": knn | ({"filter": _clauses(where)} if where else {})}


def _clauses(where: Filter) -> list[dict[str, Any]]:
    return [{"terms": {"tags": list(tags)}} for tags in where]


def _lacking(tag: str) -> dict[str, Any]:
    return {"bool": {"must_not": {"term": {"tags": tag}}}}


def _with_any(terms: Sequence[str]) -> dict[str, Any]:
    return {"match": {"terms": " ".join(terms)}}


def _is_dense(mark: dict[str, Any]) -> bool:
    return bool(mark["vectors"] == "dense_vector")


def _field(mark: dict[str, Any]) -> str:
    return str(mark.get("field", recoding.FIRST_FIELD))


def _scan(vector: Array, mark: dict[str, Any]) -> dict[str, Any]:
    return {"source": _SCAN, "params": {"query": vector.tolist(), "field": _field(mark)}}


def _packed(vector: Array, mark: dict[str, Any]) -> object:
    numbers = vector.astype("<f4")
    return numbers.tolist() if _is_dense(mark) else b64encode(numbers.tobytes()).decode()


def _source(entry: Entry, mark: dict[str, Any]) -> dict[str, Any]:
    return {
        "item": entry.item.to_json(),
        "terms": " ".join(entry.terms),
        "tags": list(entry.tags),
        _field(mark): _packed(entry.vector, mark),
    }


def _size(document: Document) -> int:
    item, terms, tags, vector = document[1].values()
    characters_a_number = 20 if isinstance(vector, list) else 1
    return sum(map(len, [item, terms, *tags])) + characters_a_number * len(vector)


def _item(source: dict[str, Any]) -> Item:
    return Item.from_json(source["item"])
