"""A collection's vectors in memory, where Faiss searches them, kept in step with its file."""

import json
import sqlite3
import threading
from typing import Any

import numpy as np

from indexer.arrays import Array
from indexer.forks import load_faiss

STORED = np.dtype("<f2")
_ROWS_A_READ = 10_000


class Vectors:
    """Within one edition of a collection, a row's number always stands for the same vector.

    So catching up is dropping the rows that the file no longer has, and reading those that are
    new. That also holds when the file has been restored from an earlier copy.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._index: Any = None
        self._edition: int | None = None
        self._state: object = None

    def follow(self, database: sqlite3.Connection, file_stamp: object) -> None:
        faiss = load_faiss()
        query = "SELECT width, edition, removals, (SELECT max(row) FROM items) FROM about"
        width, edition, *changes = database.execute(query).fetchone()
        if (state := (file_stamp, edition, changes)) == self._state:
            return
        if edition != self._edition:
            self._index, self._edition = faiss.IndexIDMap(faiss.IndexFlatIP(width)), edition
        self._state = None  # until we have caught up
        live = np.fromiter((row for (row,) in database.execute("SELECT row FROM items")), np.int64)
        known = faiss.vector_to_array(self._index.id_map)
        if len(gone := np.setdiff1d(known, live, assume_unique=True)):
            self._index.remove_ids(gone)
        new = np.sort(np.setdiff1d(live, known, assume_unique=True))
        query = "SELECT row, vector FROM items WHERE row IN (SELECT value FROM json_each(?))"
        cursor = database.execute(query, [json.dumps(new.tolist())])
        while batch := cursor.fetchmany(_ROWS_A_READ):
            rows, blobs = zip(*batch, strict=True)
            vectors = np.frombuffer(b"".join(blobs), STORED).reshape(len(rows), width)
            self._index.add_with_ids(vectors.astype(np.float32), np.array(rows))
        self._state = state

    def nearest(self, vector: Array, count: int, allowed: Array | None) -> Array:
        """Row numbers, the nearest first."""
        faiss = load_faiss()
        selector = None if allowed is None else faiss.IDSelectorBatch(allowed)
        settings = faiss.SearchParameters()
        settings.sel = selector
        cosines, rows = (
            part[0] for part in self._index.search(vector[None], count, params=settings)
        )
        ranked: Array = rows[np.lexsort((rows, -cosines))]
        return ranked[ranked >= 0]
