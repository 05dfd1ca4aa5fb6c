"""A user's own index, alias or pattern: a snapshot of its documents, and its full-text search."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from indexer.errors import InputError, SamesenseError
from indexer.stores.cluster.clients import Loads
from indexer.stores.cluster.connection import Connection
from indexer.stores.cluster.faults import Fault, require_whole
from indexer.stores.cluster.schema import Schema
from indexer.stores.cluster.settings import ClusterAddress
from indexer.stores.documents import Document, Query

PAGE = 1000
_KEEP_ALIVE = "5m"
_MOST_CLAUSES = 1000
"""A server refuses a query of over 1,024, and makes one of each word in each field."""
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
"""In scripts that have no spaces, each character counts as a word."""


class UserIndex:
    def __init__(self, address: str, query: Query | None, loads: Loads = json.loads) -> None:
        place = ClusterAddress.of_index(address)
        self.name = str(place) if place.is_opensearch else f"elasticsearch+{place}"
        self.target, body = place.prefix, _body_of(query)
        self._query = body.get("query", {"match_all": {}})
        self.listed: list[str] | None = body.get("_source")
        """The fields that the query lists in its `_source`, if it has one."""
        self.connection = Connection(place, self.name, loads)
        with self.explaining("Check the name."):
            self.schema = Schema(self.connection.call("indices.get_mapping", index=self.target))
        if not self.schema.sources:
            raise InputError(f"{self.name} matches no index that you may see. Check the name.")
        for index, source in self.schema.sources.items():
            if source.get("enabled") is False or source.get("mode") == "disabled":
                raise InputError(
                    f"{self.name}: the mapping of {index} disables _source, so its documents "
                    "cannot be read. Give an index that keeps it, or the original data."
                )

    def documents(self, includes: Sequence[str], excludes: Sequence[str]) -> list[Document]:
        """All that the query selects at one moment. If any is missed, the reading starts again.

        A scroll does this alike on both engines. OpenSearch's point in time needs other
        privileges, and only its recent versions have a cheap order to page by.
        """
        body = {
            **_fetching(self._query, includes, excludes, PAGE),
            "sort": ["_doc"],
            "track_total_hits": True,
        }
        with self.explaining():
            return self.connection.retrying(lambda: self._scrolled(body))

    def _scrolled(self, body: dict[str, Any]) -> list[Document]:
        call, found = self.connection.call, dict[object, Document]()
        page = call(
            "search",
            index=self.target,
            body=body,
            scroll=_KEEP_ALIVE,
            allow_partial_search_results=False,
        )
        total, cursor = page["hits"]["total"]["value"], page.get("_scroll_id")
        try:
            while page:
                require_whole(page)
                cursor, before = page.get("_scroll_id", cursor), len(found)
                found |= {its[:3]: its for its in map(Document.of, page["hits"]["hits"])}
                if len(found) == total:
                    return list(found.values())
                if len(found) == before:  # a page came short, or a repeated request skipped one
                    raise Fault(503, f"only {len(found):,} of {total:,} documents came")
                ask = {"scroll_id": cursor, "scroll": _KEEP_ALIVE}
                page = call("scroll", body=ask, unless="search_context_missing")
            raise Fault(503, "the snapshot expired, or a shard that held it was lost")
        finally:
            if cursor:
                self.connection.try_once("clear_scroll", body={"scroll_id": [cursor]})

    def full_text(self, fields: Sequence[str]) -> list[str]:
        """Where to search for the words of these fields."""
        if searched := [form for field in fields for form in self.schema.full_text(field)]:
            return searched
        raise InputError(
            f"{self.name} cannot search {fields[0]!r} for words. Name a field of type text, and "
            "not one inside a field of type nested."
        )

    def matching(
        self,
        texts: Sequence[str],
        searched: Sequence[str],
        where: Mapping[str, Any],
        size: int,
        includes: Sequence[str],
    ) -> list[list[Document]]:
        """For each text, the documents that the index's own search ranks best."""
        filters = [self._query, *(self._any_of(*condition) for condition in where.items())]
        options = {"fields": searched, "type": "most_fields"}
        matches = ({"multi_match": {"query": _cut(t, len(searched)), **options}} for t in texts)
        queries = ({"bool": {"must": match, "filter": filters}} for match in matches)
        bodies = (_fetching(query, includes, [], size) for query in queries)
        with self.explaining():
            found = self.connection.hits_of_each(self.target, bodies)
        return [list(map(Document.of, hits)) for hits in found]

    def _any_of(self, field: str, wanted: Any) -> dict[str, Any]:
        if not (forms := self.schema.exact(field)):
            raise InputError(
                f"{self.name} has no field {field[:40]!r} that holds whole values. Filter by a "
                "keyword, a number or a date, or use --query."
            )
        values = list(wanted) if isinstance(wanted, list | tuple | set) else [wanted]
        return {"bool": {"should": [{"terms": {form: values}} for form in forms]}}

    @contextmanager
    def explaining(self, remedy: str = "Check the query, and the names in it.") -> Iterator[None]:
        """Reword faults that the user's own names or query caused. A store has no such faults."""
        try:
            yield
        except SamesenseError as error:
            if not isinstance(fault := error.__cause__, Fault):
                raise
            if fault.is_missing_index:
                raise InputError(f"{self.name}: {fault.root_cause}. Check the name.") from None
            if fault.mentions("index_closed_exception"):
                raise InputError(f"{self.name} names an index that is closed. Open it.") from None
            if fault.status == 400 and fault.root_cause:
                raise InputError(f"{self.name} refused: {fault.root_cause}. {remedy}") from None
            raise


def _fetching(
    query: object, includes: Sequence[str], excludes: Sequence[str], size: int
) -> dict[str, Any]:
    source = {"includes": list(includes), "excludes": list(excludes)}
    is_whole = "*" in includes and not excludes  # a filter makes OpenSearch shuffle the fields
    return {
        "query": query,
        "_source": is_whole or source,
        "size": size,
        "seq_no_primary_term": True,
    }


def _body_of(query: Query | None) -> dict[str, Any]:
    if query is None:
        return {}
    if isinstance(query, str) and not query.lstrip().startswith("{"):
        return {"query": {"query_string": {"query": query}}}
    try:
        body = dict(json.loads(query) if isinstance(query, str) else query)
    except ValueError as error:
        raise InputError(f"The query is not valid JSON ({error}). Correct it.") from None
    if not body.keys() & {"query", "_source"}:
        return {"query": body}
    fields = body.get("_source", [])
    are_names = isinstance(fields, list) and all(isinstance(name, str) for name in fields)
    if body.keys() - {"query", "_source"} or not are_names:
        raise InputError(
            'The query can hold only a "query", and a "_source" that is a list of fields. '
            "Leave out the rest."
        )
    return body


def _cut(text: str, fields: int) -> str:
    """Shorten a long query to its first distinct words. Rescoring still sees all of it."""
    words, most = _WORD.findall(text), _MOST_CLAUSES // (2 * fields)  # a word may be split in two
    return text if len(words) <= most else " ".join(list(dict.fromkeys(words))[:most])
