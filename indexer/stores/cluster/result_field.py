"""The one field of a user's documents that we write."""

import json
import re
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

from indexer.errors import InputError
from indexer.parallel import batches
from indexer.progress import Progress, counted
from indexer.stores.cluster import exact_json
from indexer.stores.cluster.faults import Fault
from indexer.stores.cluster.schema import as_ours, is_ours
from indexer.stores.cluster.user_index import PAGE, UserIndex
from indexer.stores.documents import Document, Outcome
from indexer.threads import cached_property

_Change = tuple[Document, Any]

_NAME = re.compile(r"(?!_)[\w@-]+(?:\.[\w@-]+)*")
_REMEDY = "Name a new field, or write a file with --output."
_BULK_CHARACTERS = 5_000_000
_FINAL = "index.final_pipeline"
"""No request can turn this pipeline off, but a partial update does not run it."""
_NEVER = (2**62, 1)
"""A version that no document has."""


class ResultField:
    def __init__(self, address: str, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name[:40]!r} cannot name a field to write to. Use letters, digits, - and _, "
                "with no _ at the start."
            )
        self._index, self._name = UserIndex(address, None, exact_json.loads), name
        self._connection = self._index.connection
        self._definitions = self._index.schema.definitions(name)

    def check(self) -> None:
        """Refuse now what would fail, or do harm, once the results are there."""
        for index, its in self._definitions.items():
            if its and its.get("type") != "keyword":
                self._refuse(f"{index} maps it as {its.get('type', 'object')}, and not as keyword")
            if "copy_to" in its or its.get("doc_values") is False:
                self._refuse(f"{index} copies it to another field, or keeps no doc values of it")
            if self._index.schema.is_enclosed(index, self._name):
                self._refuse(f"in {index} it is inside a nested or a disabled field")
            if self._index.schema.sources[index].keys() & {"includes", "excludes"}:
                raise InputError(
                    f"{self._index.name}: {index} leaves some fields out of _source, and any "
                    "update of a document would lose them. Write a file with --output instead."
                )
        self._connection.require(["read", "index"], list(self._definitions))
        # Only a write finds a block on an index, or a lack of rights on OpenSearch. This one must
        # be an update: servers refuse those to a role that hides fields, which we would lose.
        trials = [Document(index, "samesense", "trial", _NEVER, {}) for index in self._definitions]
        actions = [_lines("update", trial, {"doc": {}}) for trial in trials]
        with self._index.explaining(_REMEDY):
            self._connection.retrying(partial(self._send, actions))

    def claim(self, documents: Sequence[Document]) -> None:
        """Map the field and mark it as ours, unless it holds the user's own values."""
        filled = {its.index_name for its in documents if its.fields.get(self._name) is not None}
        for index, its in self._definitions.items():
            if is_ours(its):
                continue
            if index in filled:
                self._refuse(f"in {index} it has values, and is not marked as samesense's")
            # If documents outside the query have values, the field is the user's: no mark.
            holding = {"query": {"exists": {"field": self._name}}}
            if not (its and self._connection.count(index, holding)):
                body = {"properties": {self._name: as_ours(its)}}
                with self._index.explaining(_REMEDY):
                    self._connection.call("indices.put_mapping", index=index, body=body)

    def write(self, changes: Sequence[_Change], progress: Progress) -> list[Outcome]:
        pages = batches(counted(changes, "Writing back", progress, len(changes)), lambda _: 1, PAGE)
        with self._index.explaining(_REMEDY):
            attempts = (partial(self._write, page) for page in pages)
            return list(chain.from_iterable(map(self._connection.retrying, attempts)))

    def _write(self, changes: Sequence[_Change]) -> list[Outcome]:
        """Each document is fetched first, so this is safe to repeat after a lost reply."""
        asked = [
            read.locator | {"_source": read.fields.get(self._name) != value}
            for read, value in changes
        ]
        replies = self._connection.call("mget", body={"docs": asked})["docs"]
        outcomes, actions = list[Outcome](), []
        for (read, value), reply in zip(changes, replies, strict=True):
            if "found" not in reply:
                raise Fault(503, reply.get("error", "a document's reply was empty"))
            if read.index_name not in self._definitions:  # the alias has been moved
                outcomes.append("changed")
            elif (reply.get("_seq_no"), reply.get("_primary_term")) != read.version:
                # The change may be our own, from an earlier attempt.
                is_there = "_source" in reply and Document.of(reply).fields.get(self._name) == value
                outcomes.append("written" if is_there else "changed")
            elif read.fields.get(self._name) == value:
                outcomes.append("written")
            elif action := self._action(reply, value):
                actions.append(action)
                outcomes.append("written")
            else:
                outcomes.append("inexact")
        if False in [self._send(batch) for batch in batches(actions, len, _BULK_CHARACTERS)]:
            raise Fault(503, "documents kept changing")
        return outcomes

    def _action(self, reply: dict[str, Any], value: Any) -> str | None:
        """Lines for a bulk request that keep every other value, or None if there are none.

        A partial update passes each decimal through a double, so the whole source is sent instead
        wherever that is safe.
        """
        document, source = Document.of(reply), reply["_source"]
        part = _setting(source, self._name, value)
        if document.index_name in self._rewritable:
            return _lines("index", document, _merged(source, part))
        for name, its in document.fields.items():
            if (numbers := exact_json.decimals(its)) and (
                self._index.schema.indexes_as_text(document.index_name, name)
                or not all(map(exact_json.fits_a_double, numbers))
            ):
                return None
        return _lines("update", document, {"doc": part})

    @cached_property
    def _rewritable(self) -> set[str]:
        """The indices in which a document stays as it is when its source is indexed again."""
        settings = self._connection.call(
            "indices.get_settings", index=self._index.target, name=_FINAL, flat_settings=True
        )
        return {
            index
            for index in self._definitions
            if settings.get(index, {}).get("settings", {}).get(_FINAL, "_none") == "_none"
            if not self._index.schema.has_vectors(index)
        }

    def _send(self, actions: Sequence[str]) -> bool:
        """False if one of the documents is no longer at the version that was read."""
        items = self._connection.call(
            "bulk",
            body="".join(actions),
            pipeline="_none",
            refresh="true",
            filter_path="items.*.status,items.*.error",
        )["items"]
        results = [result for item in items for result in item.values()]
        faults = [Fault(its["status"], its["error"]) for its in results if "error" in its]
        if real := [fault for fault in faults if not fault.was_overtaken]:
            raise min(real, key=lambda fault: fault.waiting_helps)
        return not faults and len(results) == len(actions)

    def _refuse(self, reason: str) -> None:
        raise InputError(
            f"{self._index.name}: {self._name!r} cannot be written, since {reason}. {_REMEDY}"
        )


def _setting(source: dict[str, Any], field: str, value: Any) -> dict[str, Any]:
    """The part to merge into the source. An array cannot take a key, so there the dot stays."""
    head, dot, rest = field.partition(".")
    if dot and field not in source and isinstance(inner := source.get(head, {}), dict):
        return {head: _setting(inner, rest, value)}
    return {field: value}


def _merged(source: dict[str, Any], part: dict[str, Any]) -> dict[str, Any]:
    ((key, its),) = part.items()
    return source | {key: _merged(source.get(key, {}), its) if isinstance(its, dict) else its}


def _lines(action: str, read: Document, body: dict[str, Any]) -> str:
    condition = dict(zip(("if_seq_no", "if_primary_term"), read.version, strict=True))
    return f"{json.dumps({action: read.locator | condition})}\n{exact_json.dumps(body)}\n"
