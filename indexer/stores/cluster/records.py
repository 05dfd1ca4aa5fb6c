"""The `records` index, which holds all but the articles as bytes under keys."""

import threading
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence

import numpy as np
from cachetools import LRUCache

from indexer.forks import without_forking
from indexer.stores.arrays import ArrayFolder
from indexer.stores.cluster.connection import Connection, Document
from indexer.stores.protocols import Manifest
from indexer.text.language import ENGLISH

CACHE_BYTES = 32 << 20
_ENTRY_OVERHEAD = 250  # the key and the cache's own bookkeeping

FREQUENCY, VECTOR = np.dtype("<u4"), np.dtype("<f2")
NEIGHBOUR = np.dtype([("term", "<u4"), ("pmi", "<f2")])
"""A `pmi` record is an array of these: first the term's own number, then its neighbours."""


def count_records(arrays: ArrayFolder, manifest: Manifest) -> int:
    keyed = ["terms", "common_terms", *(f"space.{space}.terms" for space in manifest.spaces)]
    return len(_whole(manifest)) + sum(len(arrays[name]) for name in keyed)


def write_records(arrays: ArrayFolder, manifest: Manifest) -> Iterator[Document]:
    for key, data in _records(arrays, manifest):
        yield key, {"data": b64encode(data).decode()}


def _whole(manifest: Manifest) -> list[str]:
    """The arrays that are one record each."""
    return ["lexicon"] if manifest.language == ENGLISH.code else ["lexicon", "stop_words"]


def _records(arrays: ArrayFolder, manifest: Manifest) -> Iterator[tuple[str, bytes]]:
    for name in _whole(manifest):
        yield name, arrays[name].tobytes()
    for term, frequency in zip(arrays["terms"], arrays["document_frequencies"], strict=True):
        yield f"df:{term.decode()}", int(frequency).to_bytes(FREQUENCY.itemsize, "little")
    neighbours, pmi = arrays.ragged("pmi", "terms"), arrays.ragged("pmi")
    for row, term in enumerate(arrays["common_terms"]):
        record = np.zeros(1 + len(pmi[row]), dtype=NEIGHBOUR)
        record["term"][0], record["term"][1:], record["pmi"][1:] = row, neighbours[row], pmi[row]
        yield f"pmi:{term.decode()}", record.tobytes()
    for space in manifest.spaces:
        terms, vectors = arrays[f"space.{space}.terms"], arrays[f"space.{space}.vectors"]
        for term, vector in zip(terms, vectors, strict=True):
            yield f"space.{space}:{term.decode()}", vector.astype(VECTOR).tobytes()


class RecordReader:
    """Fetches in batches, and remembers the recent answers, absences included."""

    def __init__(self, connection: Connection, index: str) -> None:
        self._connection = connection
        self._index = index
        self._cache: LRUCache[str, bytes] = LRUCache(
            CACHE_BYTES, lambda data: len(data) + _ENTRY_OVERHEAD
        )
        self._lock = threading.Lock()

    def get(self, keys: Sequence[str]) -> list[bytes]:
        """Each key's bytes; empty where there is no record."""
        with without_forking(), self._lock:
            known = {key: self._cache[key] for key in keys if key in self._cache}
        missing = [key for key in dict.fromkeys(keys) if key not in known]
        sources = self._connection.get(self._index, missing)
        fetched = {
            key: b64decode(s["data"]) if s else b"" for key, s in zip(missing, sources, strict=True)
        }
        with without_forking(), self._lock:
            self._cache.update(fetched)
        known |= fetched
        return [known[key] for key in keys]
