"""A large collection's vectors, sorted into cells, so that a query looks at only a few of them.

The file is a cache beside the collection. Row numbers only rise and are never reused, so it stays
true whatever is written later: newer rows are scanned, and removed ones are not found on reading.
"""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array
from indexer.disk import replacing
from indexer.forks import load_faiss
from indexer.stores.embedded.vectors import STORED

MOST_SCANNED = 10_000
"""With more rows than this outside the cells, it is time to sort them in."""
_PROBES = 32
_ROWS_A_CELL = 40
"""The centres are fitted to this many rows each."""
_OUTGROWN, _STALE = 3, 0.2
"""The cells are fitted again when the collection has grown so many times, or lost such a share."""
_ROWS_A_READ = 10_000


@dataclass(frozen=True)
class _Header:
    edition: int
    last_row: int
    fitted_to: int
    removals: int
    """The collection's count of them, when the cells were fitted."""


class Cells:
    def __init__(self, path: Path) -> None:
        self._path = path

    def nearest(
        self, database: sqlite3.Connection, vectors: Array, count: int, ignored: Array
    ) -> Array:
        """(vector, rank): rows, some of which may since have been removed."""
        faiss, header = load_faiss(), self._header(database)
        best = faiss.ResultHeap(len(vectors), count, keep_max=True)
        if index := header and self._index():
            listed = faiss.IDSelectorBatch(ignored)
            wanted = faiss.IDSelectorNot(listed)
            settings = faiss.SearchParametersIVF(nprobe=_PROBES, sel=wanted)
            best.add_result(*index.search(vectors, count, params=settings))
        for rows, stored in _after(database, header.last_row if header and index else 0):
            if (is_wanted := ~np.isin(rows, ignored)).any():
                most = min(count, int(is_wanted.sum()))
                cosines, at = faiss.knn(
                    vectors, stored[is_wanted], most, faiss.METRIC_INNER_PRODUCT
                )
                best.add_result(cosines, rows[is_wanted][at])
        best.finalize()
        found: Array = best.I
        return found

    def catch_up(self, database: sqlite3.Connection) -> None:
        header = self._header(database)
        query = "SELECT count(*), max(row) FROM items WHERE row > ?"
        outside, last_row = database.execute(query, [header.last_row if header else 0]).fetchone()
        if outside <= MOST_SCANNED:
            return
        index = header and self._index()
        if header and index and index.ntotal + outside <= _OUTGROWN * header.fitted_to:
            start, fitted_to, removals = header.last_row, header.fitted_to, header.removals
        else:
            (index, fitted_to), start, removals = _fitted(database), 0, _about(database)[1]
        for rows, vectors in _after(database, start):
            index.add_with_ids(vectors, rows)
        header = _Header(_about(database)[0], last_row, fitted_to, removals)
        with replacing(self._path) as scratch, scratch.open("wb") as file:
            file.write(json.dumps(asdict(header)).encode() + b"\n")
            load_faiss().write_index(index, load_faiss().PyCallbackIOWriter(file.write))

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)

    def _header(self, database: sqlite3.Connection) -> _Header | None:
        """None if there are no cells, or none that suit the collection as it is now."""
        try:
            with self._path.open("rb") as file:
                header = _Header(**json.loads(file.readline(1000)))
        except (OSError, ValueError, TypeError):
            return None
        edition, removals = _about(database)
        # A file that was restored from an earlier copy lacks the last row.
        has_last = database.execute("SELECT 1 FROM items WHERE row = ?", [header.last_row])
        is_fresh = 0 <= removals - header.removals <= _STALE * header.fitted_to
        return header if edition == header.edition and has_last.fetchall() and is_fresh else None

    def _index(self) -> Any:
        """None if the file is damaged, or has just gone."""
        try:
            with self._path.open("rb") as file:
                file.readline()
                return load_faiss().read_index(load_faiss().PyCallbackIOReader(file.read))
        except (OSError, RuntimeError):
            return None


def _about(database: sqlite3.Connection) -> tuple[int, int]:
    edition, removals = database.execute("SELECT edition, removals FROM about").fetchone()
    return edition, removals


def _fitted(database: sqlite3.Connection) -> tuple[Any, int]:
    """Empty cells, and the number of rows that they are meant for."""
    (count,) = database.execute("SELECT count(*) FROM items").fetchone()
    cells = int(2 * count**0.5)
    step = max(count // (cells * _ROWS_A_CELL), 1)
    sample = np.concatenate([vectors[::step].copy() for _, vectors in _after(database, 0)])
    faiss = load_faiss()
    index = faiss.index_factory(sample.shape[1], f"IVF{cells},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.cp.min_points_per_centroid = 1
    index.train(sample)
    return index, count


def _after(database: sqlite3.Connection, row: int) -> Iterator[tuple[Array, Array]]:
    cursor = database.execute("SELECT row, vector FROM items WHERE row > ?", [row])
    while batch := cursor.fetchmany(_ROWS_A_READ):
        rows, blobs = zip(*batch, strict=True)
        vectors = np.frombuffer(b"".join(blobs), STORED).reshape(len(rows), -1)
        yield np.array(rows), vectors.astype(np.float32)
