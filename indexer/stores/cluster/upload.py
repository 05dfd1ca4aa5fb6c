"""Copying a finished build to the cluster, in a way that can be taken up again."""

import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import count, islice
from pathlib import Path
from typing import Any

from indexer.disk import replacing
from indexer.errors import StoreError
from indexer.parallel import batches, ordered_map
from indexer.progress import Progress
from indexer.stores.arrays import ArrayFolder
from indexer.stores.cluster.builds import ClusterBuild, is_own_index, new_build_id
from indexer.stores.cluster.connection import Connection, Document, write_alias
from indexer.stores.cluster.faults import LostIndexError
from indexer.stores.cluster.knowledge import ClusterKnowledgeBase
from indexer.stores.cluster.records import count_records, write_records
from indexer.stores.protocols import Build, Layout, Manifest
from mappings import index_definition

BULK_CHARACTERS = 2_000_000
_DOCUMENT_OVERHEAD = 300
_REQUESTS_AT_ONCE = 3


class Upload:
    """Notes beside the local build how many documents the cluster has acknowledged."""

    def __init__(self, connection: Connection, prefix: str, local: Build, layout: Layout) -> None:
        self._connection, self._local, self._layout = connection, local, layout
        self._arrays = ArrayFolder(local.arrays)
        self._notes_file = local.arrays.parent / "upload.json"
        plan = {"fingerprint": local.manifest.fingerprint, **asdict(layout)}
        notes = json.loads(self._notes_file.read_bytes()) if self._notes_file.exists() else {}
        self._notes: dict[str, Any] = (
            notes if notes.get("plan") == plan else {"plan": plan, "id": new_build_id(), "sent": {}}
        )
        records = count_records(self._arrays, local.manifest)
        self.build = ClusterBuild(
            prefix, self._notes["id"], local.manifest, layout.shards or 1, records
        )

    def run(self, progress: Progress) -> None:
        build = self.build
        articles = _articles(self._local.chunks)
        records = write_records(self._arrays, build.manifest)
        self._save_notes()
        try:
            self._fill("articles", build.articles, articles, build.manifest.articles, progress)
            self._fill("records", build.records, records, build.record_count, progress)
            self._check()
        except LostIndexError as error:
            raise StoreError(
                f"An index of {self._connection.name} was deleted during the upload. Run the job "
                "again."
            ) from error

    def _check(self) -> None:
        try:
            ClusterKnowledgeBase(self._connection, self.build).verify()
        except StoreError:
            self._notes_file.unlink()  # so that the next job uploads to new indices
            raise

    def _is_ours(self, index: str) -> bool:
        found = self._connection.describe(index)
        return index in found and is_own_index(self.build.prefix, index, found[index])

    def _fill(
        self, kind: str, index: str, documents: Iterable[Document], total: int, progress: Progress
    ) -> None:
        sent = self._notes["sent"]
        if not self._is_ours(index):
            sent[kind] = 0
            _create_index(self._connection, self.build, kind, self._layout)

        def send(group: list[Document]) -> int:
            # Never a replacement: Lucene would go on counting the old copy in its statistics.
            self._connection.bulk("create", index, group)
            return len(group)

        groups = batches(islice(documents, sent.setdefault(kind, 0), None), _size, BULK_CHARACTERS)
        progress(f"Uploading {kind}", sent[kind], total)
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            for acknowledged in ordered_map(pool, send, groups, ahead=_REQUESTS_AT_ONCE):
                sent[kind] += acknowledged
                self._save_notes()
                progress(f"Uploading {kind}", sent[kind], total)
        self._connection.refresh(index)

    def _save_notes(self) -> None:
        with replacing(self._notes_file) as scratch:
            scratch.write_text(json.dumps(self._notes), encoding="utf-8")


def rehearse(connection: Connection, prefix: str, layout: Layout) -> None:
    """Make and delete one index, so that a cluster that will refuse the upload says so now."""
    trial = ClusterBuild(prefix, "0" * 8, Manifest("", 0, 0, 0, {}), layout.shards or 1, 0)
    _create_index(connection, trial, "articles", layout)
    for index, description in connection.describe(trial.articles).items():
        if is_own_index(prefix, index, description):
            connection.delete_index(index)


def _create_index(connection: Connection, build: ClusterBuild, kind: str, layout: Layout) -> None:
    body = index_definition(kind, shards=build.shards, replicas=layout.replicas)
    body["mappings"]["_meta"] = build.mark()
    index = getattr(build, kind)
    connection.create_index(index, body | {"aliases": {write_alias(index): {}}}, layout)


def _articles(chunks: Sequence[Path]) -> Iterator[Document]:
    """Articles as our own terms, so that no server's analyser can cut them another way."""
    numbers = count()
    for chunk in map(ArrayFolder, chunks):
        terms, tokens, titles = (
            chunk["terms"].astype(object),
            chunk.ragged("tokens"),
            chunk.ragged("titles"),
        )
        for row, number in zip(range(len(tokens)), numbers, strict=False):
            text = b" ".join(terms[tokens[row]]).decode()
            yield str(number), {"n": number, "title": titles.string(row), "terms": text}


def _size(document: Document) -> int:
    return _DOCUMENT_OVERHEAD + sum(len(str(value)) for value in document[1].values())
