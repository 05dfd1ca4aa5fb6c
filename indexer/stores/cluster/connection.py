"""Requests that either succeed in full or raise a clear error. All are safe to repeat."""

import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError, UnavailableError
from indexer.parallel import batches
from indexer.stores.cluster.clients import Client, Loads, make_client
from indexer.stores.cluster.faults import (
    ROLES_REMEDY,
    UNREACHABLE,
    Fault,
    LostIndexError,
    require_whole,
)
from indexer.stores.cluster.network import uses_proxy
from indexer.stores.cluster.settings import ClusterAddress, Settings
from indexer.stores.protocols import Layout
from mappings import for_serverless

Value = TypeVar("Value")
Document = tuple[str, dict[str, Any]]
"""An id and its source."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0
_CANNOT_BE_ASKED = (400, 403, 404, 405, 410)
"""Answers about privileges from a cluster with security off, or from a proxy in front of one."""
_IDS_A_REQUEST = 1000
_SEARCHES_A_REQUEST = 50
# Without `status`, a filter drops the replies that have no hits, and the rest move up.
_SEARCH_FILTER = ",".join(
    f"responses.{part}" for part in ("status", "error", "timed_out", "_shards", "hits.hits.sort")
)


class Connection:
    def __init__(
        self, address: ClusterAddress, name: str | None = None, loads: Loads = json.loads
    ) -> None:
        self.name = name or str(address)
        self._address, self._settings = address, Settings.from_environment()
        self._make_client = partial(make_client, address, self._settings, loads)
        self._made = os.getpid(), self._make_client()
        self._is_proxied = address.scheme == "https" and any(map(uses_proxy, address.hosts))
        self._has_answered = False
        self._granted: set[tuple[str, str]] = set()

    @property
    def _client(self) -> Client:
        """A forked child makes its own: on the parent's sockets, it would get others' replies."""
        if self._made[0] != os.getpid():
            self._made = os.getpid(), self._make_client()
        return self._made[1]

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

        return self.retrying(attempt)

    def try_once(self, endpoint: str, **arguments: Any) -> None:
        """Failure is ignored. This is for freeing something that expires anyway."""
        with suppress(Fault):
            self._client(endpoint, **arguments)

    def require(self, privileges: Sequence[str], indices: Sequence[str]) -> None:
        """Ask Elasticsearch whether we have these privileges, and name those that we lack."""
        wanted = {(index, privilege) for index in indices for privilege in privileges}
        if self._address.is_opensearch or wanted <= self._granted:
            return

        def attempt() -> dict[str, dict[str, bool]]:
            question = {"index": [{"names": list(indices), "privileges": list(privileges)}]}
            try:
                return dict(self._client("security.has_privileges", body=question)["index"])
            except Fault as fault:
                if fault.status in _CANNOT_BE_ASKED:
                    return {}
                raise

        answers = self.retrying(attempt)
        if denied := [index for index, held in answers.items() if not all(held.values())]:
            lacking = [name for name in privileges if not all(answers[i][name] for i in denied)]
            raise UnavailableError(
                f"{self.name} needs the privilege{'s' * (len(lacking) > 1)} {', '.join(lacking)} "
                f"on {', '.join(sorted(denied))}. {ROLES_REMEDY}"
            )
        self._granted |= wanted

    def describe(self, name: str) -> dict[str, Any]:
        """The mapping of each index that a name, alias or pattern stands for."""
        # Asked so that absence is a 200: the client checks the server's product only on those.
        found = self.call("indices.get_mapping", index=name, ignore_unavailable=True)
        if not found:  # which is also the answer about an index that we may not see
            self.require(["view_index_metadata"], [name])
        return dict(found)

    def create_index(
        self, index: str, body: dict[str, Any], layout: Layout, unless: tuple[str, ...] = ()
    ) -> bool:
        """Return whether it was made. It is no error if it exists, or if `unless` is mentioned."""
        unless = (*unless, "resource_already_exists")
        try:
            return bool(self.call("indices.create", index=index, body=body, unless=unless))
        except UnavailableError as error:
            if not (isinstance(error.__cause__, Fault) and error.__cause__.is_serverless):
                raise
        if layout != Layout():
            raise InputError(
                f"{self.name} is a Serverless project, which chooses its own shards and replicas. "
                "Leave them out."
            )
        body = for_serverless(body)
        return bool(self.call("indices.create", index=index, body=body, unless=unless))

    def delete_index(self, index: str) -> None:
        self.call("indices.delete", index=index, unless="index_not_found")

    def refresh(self, index: str) -> None:
        """Make all that was written searchable, on every copy that is serving."""

        def attempt() -> None:
            if self._client("indices.refresh", index=index)["_shards"]["failed"]:
                raise Fault(503, "a shard failed to refresh")

        self.retrying(attempt)

    def count(self, index: str, body: dict[str, Any] | None = None) -> int:
        def attempt() -> int:
            reply = self._client("count", index=index, body=body)
            require_whole(reply)
            return int(reply["count"])

        return self.retrying(attempt)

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
        found = self._hits(header, bodies, filter_path=_SEARCH_FILTER)
        return [np.array([hit["sort"] for hit in hits]).reshape(-1, 2) for hits in found]

    def sources(self, index: str, body: dict[str, Any]) -> list[dict[str, Any]]:
        """The source of each hit of one search."""

        def attempt() -> list[dict[str, Any]]:
            reply = self._client("search", index=index, body=body)
            require_whole(reply)
            return [hit["_source"] for hit in reply["hits"]["hits"]]

        return self.retrying(attempt)

    def hits_of_each(
        self, index: str, bodies: Iterable[dict[str, Any]]
    ) -> list[list[dict[str, Any]]]:
        """For each search, its hits whole."""
        return self._hits({"index": index}, bodies)

    def _hits(
        self, header: dict[str, Any], bodies: Iterable[dict[str, Any]], **options: str
    ) -> list[list[dict[str, Any]]]:
        header = header | {"allow_partial_search_results": False}

        def attempt(group: list[dict[str, Any]]) -> list[Any]:
            lines = [line for body in group for line in (header, body)]
            replies = self._client("msearch", body=lines, **options)["responses"]
            _require_count(replies, group)
            for reply in replies:
                require_whole(reply)
            return [reply.get("hits", {}).get("hits", []) for reply in replies]

        return self._in_groups(attempt, bodies, _SEARCHES_A_REQUEST)

    def bulk(
        self,
        action: str,
        index: str,
        documents: Sequence[Document],
        conditions: dict[str, Any] | None = None,
    ) -> set[str]:
        """`create` those that are not there yet, `index` them all, `update` or `delete` them.

        Returns the ids that `create` found taken, which after a lost reply include its own. An
        `update` passes over a document that is gone, or fails the `conditions` under its id.
        """
        pending, taken = list(documents), set[str]()

        def attempt() -> None:
            own = conditions or {}
            parts = (({action: {"_id": key, **own.get(key, {})}}, its) for key, its in pending)
            items = self._client(
                "bulk",
                index=write_alias(index),
                body=[line for part in parts for line in part if line],
                require_alias=True,
                filter_path="items.*.status,items.*.error",
            )["items"]
            _require_count(items, pending)
            failed, faults = [], []
            for document, item in zip(pending, items, strict=True):
                result = item[action]
                if (action, result["status"]) == ("create", 409):
                    taken.add(document[0])
                elif "error" in result:
                    fault = Fault(result["status"], result["error"])
                    if not (action == "update" and fault.was_overtaken):
                        failed.append(document)
                        faults.append(fault)
            pending[:] = failed
            if faults:
                raise min(faults, key=lambda fault: fault.waiting_helps)

        try:
            self.retrying(attempt)
        except LostIndexError:
            # The first release made no such alias. If the index itself is gone, this fails too.
            self.call("indices.put_alias", index=index, name=write_alias(index))
            self.retrying(attempt)
        return taken

    def _in_groups(
        self, attempt: Callable[[list[Any]], list[Value]], items: Iterable[Any], size: int
    ) -> list[Value]:
        groups = batches(items, lambda _: 1, size)
        return [value for group in groups for value in self.retrying(partial(attempt, group))]

    def retrying(self, attempt: Callable[[], Value]) -> Value:
        """Repeat an attempt that raises a `Fault`, for as long as waiting may help."""
        deadline, pause, failures = None, _FIRST_PAUSE, 0
        while True:
            try:
                value = attempt()
            except Fault as fault:
                failures += 1
                deadline = deadline or time.monotonic() + self._settings.retry_seconds
                # A server that has never answered is more likely misnamed than restarting.
                is_absent = fault.status == UNREACHABLE and not self._has_answered
                is_late = is_absent or time.monotonic() > deadline
                if not fault.waiting_helps or (is_late and failures > len(self._address.hosts)):
                    raise fault.explain(self.name, is_proxied=self._is_proxied) from fault
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                self._has_answered = True
                return value


def write_alias(index: str) -> str:
    """Writes require this alias, since a write to a deleted index would make it anew, unmapped."""
    return f"{index}.writes"


def _require_count(replies: Sequence[Any], requests: Sequence[Any]) -> None:
    if len(replies) != len(requests):
        raise Fault(502, f"{len(replies)} replies came for {len(requests)} requests")
