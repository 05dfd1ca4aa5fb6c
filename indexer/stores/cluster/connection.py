"""Requests that either succeed in full or raise a clear error. All are safe to repeat."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from indexer.arrays import Array
from indexer.parallel import batches
from indexer.stores.cluster.clients import make_client
from indexer.stores.cluster.faults import UNREACHABLE, Fault, require_whole
from indexer.stores.cluster.settings import ClusterAddress, Settings

Value = TypeVar("Value")
Document = tuple[str, dict[str, Any]]
"""An id and its source."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0
_IDS_A_REQUEST = 1000
_SEARCHES_A_REQUEST = 50
# Without `status`, a filter drops the replies that have no hits, and the rest move up.
_SEARCH_FILTER = ",".join(
    f"responses.{part}" for part in ("status", "error", "timed_out", "_shards", "hits.hits.sort")
)


class Connection:
    def __init__(self, address: ClusterAddress) -> None:
        self.name = str(address)
        settings = Settings.from_environment()
        self._client = make_client(address, settings)
        self._retry_seconds = settings.retry_seconds
        self._hosts = len(address.hosts)
        self._has_answered = False

    def call(self, endpoint: str, *, unless: str | tuple[str, ...] = (), **arguments: Any) -> Any:
        """The reply; or None if it is an error that mentions any of `unless`."""
        expected = (unless,) if isinstance(unless, str) else unless

        def attempt() -> Any:
            try:
                return self._client(endpoint, **arguments)
            except Fault as fault:
                if fault.mentions(*expected):
                    return None
                raise

        return self._retrying(attempt)

    def refresh(self, index: str) -> None:
        """Make all that was written searchable, on every copy that is serving."""

        def attempt() -> None:
            if self._client("indices.refresh", index=index)["_shards"]["failed"]:
                raise Fault(503, "a shard failed to refresh")

        self._retrying(attempt)

    def count(self, index: str) -> int:
        def attempt() -> int:
            reply = self._client("count", index=index)
            require_whole(reply)
            return int(reply["count"])

        return self._retrying(attempt)

    def get(self, index: str, ids: Sequence[str]) -> list[dict[str, Any] | None]:
        """Each document's source. None means that the server said there is no such document."""

        def attempt(group: list[str]) -> list[dict[str, Any] | None]:
            documents = self._client("mget", index=index, body={"ids": group})["docs"]
            _require_count(documents, group)
            for document in documents:
                if "found" not in document:
                    raise Fault(503, document.get("error", "a document's reply was empty"))
            return [document["_source"] if document["found"] else None for document in documents]

        return self._in_groups(attempt, ids, _IDS_A_REQUEST)

    def search(self, header: dict[str, Any], bodies: Sequence[dict[str, Any]]) -> list[Array]:
        """For each search, a row for each hit, of its two sort values."""
        header = header | {"allow_partial_search_results": False}

        def attempt(group: list[dict[str, Any]]) -> list[Any]:
            lines = [line for body in group for line in (header, body)]
            replies = self._client("msearch", body=lines, filter_path=_SEARCH_FILTER)["responses"]
            _require_count(replies, group)
            for reply in replies:
                require_whole(reply)
            hits = (reply.get("hits", {}).get("hits", []) for reply in replies)
            return [np.array([hit["sort"] for hit in found]).reshape(-1, 2) for found in hits]

        return self._in_groups(attempt, bodies, _SEARCHES_A_REQUEST)

    def sources(self, index: str, body: dict[str, Any]) -> list[dict[str, Any]]:
        """The source of each hit of one search."""

        def attempt() -> list[dict[str, Any]]:
            reply = self._client("search", index=index, body=body)
            require_whole(reply)
            return [hit["_source"] for hit in reply["hits"]["hits"]]

        return self._retrying(attempt)

    def bulk(self, action: str, index: str, documents: Sequence[Document]) -> None:
        """`create` those that are not there yet, `index` them all, or `delete` them."""
        pending = list(documents)

        def attempt() -> None:
            parts = (({action: {"_id": key}}, source) for key, source in pending)
            lines = [line for part in parts for line in part if line]
            kept = "items.*.status,items.*.error"
            items = self._client("bulk", index=index, body=lines, filter_path=kept)["items"]
            _require_count(items, pending)
            results = zip(pending, (item[action] for item in items), strict=True)
            failed = [(document, r) for document, r in results if not _is_done(action, r)]
            pending[:] = [document for document, _ in failed]
            faults = [Fault(result["status"], result.get("error")) for _, result in failed]
            if faults:
                raise min(faults, key=lambda fault: fault.waiting_helps)

        self._retrying(attempt)

    def _in_groups(
        self, attempt: Callable[[list[Any]], list[Value]], items: Iterable[Any], size: int
    ) -> list[Value]:
        groups = batches(items, lambda _: 1, size)
        return [value for group in groups for value in self._retrying(partial(attempt, group))]

    def _retrying(self, attempt: Callable[[], Value]) -> Value:
        deadline, pause, failures = None, _FIRST_PAUSE, 0
        while True:
            try:
                value = attempt()
            except Fault as fault:
                failures += 1
                deadline = deadline or time.monotonic() + self._retry_seconds
                # A server that has never answered is more likely misnamed than restarting.
                is_absent = fault.status == UNREACHABLE and not self._has_answered
                is_late = is_absent or time.monotonic() > deadline
                if not fault.waiting_helps or (is_late and failures > self._hosts):
                    raise fault.explain(self.name) from fault
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                self._has_answered = True
                return value


def _is_done(action: str, result: dict[str, Any]) -> bool:
    return "error" not in result or (action, result["status"]) == ("create", 409)


def _require_count(replies: Sequence[Any], requests: Sequence[Any]) -> None:
    if len(replies) != len(requests):
        raise Fault(502, f"{len(replies)} replies came for {len(requests)} requests")
