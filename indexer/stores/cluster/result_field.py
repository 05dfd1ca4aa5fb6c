"""The one field of a user's documents that we write."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from indexer.errors import InputError
from indexer.parallel import batches
from indexer.progress import Progress, counted
from indexer.stores.cluster.faults import Fault
from indexer.stores.cluster.schema import as_ours, is_ours
from indexer.stores.cluster.user_index import PAGE, UserIndex
from indexer.stores.documents import Document

_Change = tuple[Document, Any]

_NAME = re.compile(r"(?!_)[\w@-]+(?:\.[\w@-]+)*")
_REMEDY = "Name a new field, or write a file with --output."
_NEVER = (2**62, 1)
"""A version that no document has."""


class ResultField:
    def __init__(self, index: UserIndex, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name[:40]!r} cannot name a field to write to. Use letters, digits, - and _, "
                "with no _ at the start."
            )
        self._index, self._name, self._call = index, name, index.connection.call
        self._definitions = index.schema.definitions(name)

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
        self._index.connection.require(["read", "index"], list(self._definitions))
        # Only a write finds a block on an index, or a lack of rights on OpenSearch.
        trials = [Document(index, "samesense", "trial", _NEVER, {}) for index in self._definitions]
        with self._index.explaining(_REMEDY):
            self._index.connection.retrying(lambda: self._update([(its, {}) for its in trials]))

    def claim(self, documents: Sequence[Document]) -> None:
        """Map the field and mark it as ours, unless it holds the user's own values."""
        filled = {its.index_name for its in documents if its.fields.get(self._name) is not None}
        for index, its in self._definitions.items():
            if is_ours(its):
                continue
            if index in filled:
                self._refuse(f"in {index} it has values, and is not marked as samesense's")
            # A field that the user fills in other documents stays the user's.
            holding = {"query": {"exists": {"field": self._name}}}
            if not (its and self._index.connection.count(index, holding)):
                body = {"properties": {self._name: as_ours(its)}}
                with self._index.explaining(_REMEDY):
                    self._call("indices.put_mapping", index=index, body=body)

    def write(self, changes: Sequence[_Change], progress: Progress) -> list[int]:
        """Return the places of the documents that were left, since they had changed or gone."""
        pages = batches(counted(changes, "Writing back", progress, len(changes)), lambda _: 1, PAGE)
        retrying = self._index.connection.retrying
        with self._index.explaining(_REMEDY):
            held = [holds for page in pages for holds in retrying(partial(self._write, page))]
        return [at for at, holds in enumerate(held) if not holds]

    def _write(self, changes: Sequence[_Change]) -> list[bool]:
        """Whether each document was not skipped. Looking first makes this safe to repeat."""
        body, root = {"docs": [its.locator for its, _ in changes]}, self._name.partition(".")[0]
        replies = self._call("mget", body=body, _source_includes=root)["docs"]
        held, updates = [], []
        for (read, value), reply in zip(changes, replies, strict=True):
            if "found" not in reply:
                raise Fault(503, reply.get("error", "a document's reply was empty"))
            now = Document.of(reply) if reply["found"] else None
            is_there = now is not None and now.fields.get(self._name) == value
            is_unchanged = now is not None and now.version == read.version
            is_our_change = is_there and read.fields.get(self._name) != value
            held.append(is_unchanged or is_our_change)
            if is_unchanged and not is_there:
                updates.append((read, _setting(reply.get("_source", {}), self._name, value)))
        if updates and not self._update(updates):
            raise Fault(503, "documents kept changing")
        return held

    def _update(self, updates: Sequence[_Change]) -> bool:
        """False if one of the documents is no longer at the version that was read."""
        lines = []
        for document, part in updates:
            condition = dict(zip(("if_seq_no", "if_primary_term"), document.version, strict=True))
            lines += [{"update": document.locator | condition}, {"doc": part}]
        items = self._call(
            "bulk", body=lines, refresh="true", filter_path="items.*.status,items.*.error"
        )["items"]
        results = [item["update"] for item in items]
        faults = [Fault(its["status"], its["error"]) for its in results if "error" in its]
        if real := [fault for fault in faults if not fault.was_overtaken]:
            raise min(real, key=lambda fault: fault.waiting_helps)
        return not faults and len(results) == len(updates)

    def _refuse(self, reason: str) -> None:
        raise InputError(
            f"{self._index.name}: {self._name!r} cannot be written, since {reason}. {_REMEDY}"
        )


def _setting(source: dict[str, Any], field: str, value: Any) -> dict[str, Any]:
    """An update merges objects but would replace an array, so beside one the name stays dotted."""
    head, dot, rest = field.partition(".")
    if dot and field not in source and isinstance(inner := source.get(head, {}), dict):
        return {head: _setting(inner, rest, value)}
    return {field: value}
