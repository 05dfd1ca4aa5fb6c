"""A collection as one SQLite file. Its vectors are searched in memory, by Faiss.

The file is the only record, so no crash can set an index and the texts at odds.
"""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from indexer.arrays import Array
from indexer.errors import StoreError, UnavailableError
from indexer.stores.items import Encoded, Entry, Filter, Item, NoCollectionError
from indexer.stores.protocols import FORMAT_VERSION, check_format_version

_SCHEMA = (
    "CREATE TABLE about (version, encoder, width, edition, removals)",
    "CREATE TABLE items (row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, item, vector)",
    "CREATE TABLE tags (tag, row, PRIMARY KEY (tag, row)) WITHOUT ROWID",
    "CREATE INDEX tags_by_row ON tags (row)",
    "CREATE VIRTUAL TABLE words USING fts5(terms)",
    """CREATE TRIGGER forget AFTER DELETE ON items BEGIN
        DELETE FROM tags WHERE row = old.row;
        DELETE FROM words WHERE rowid = old.row;
        UPDATE about SET removals = removals + 1;
    END""",
)
_TABLES = ("about", "items", "tags", "words")
_WAIT_SECONDS = 120
_STORED = np.dtype("<f2")


class EmbeddedItems:
    def __init__(self, path: Path, store: str) -> None:
        self._path, self._store = path, store
        self._vectors = _Vectors()

    def create(self, encoded: Encoded) -> None:
        """Unless it exists."""
        from filelock import FileLock

        self._path.parent.mkdir(exist_ok=True)
        # SQLite does not wait for its own lock while it changes the journal mode.
        with FileLock(self._path.with_name("lock")), self._connection() as database:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("BEGIN IMMEDIATE")
            if not _is_made(database):
                for statement in _SCHEMA:
                    database.execute(statement)
                about = FORMAT_VERSION, encoded.encoder, encoded.width
                database.execute("INSERT INTO about VALUES (?, ?, ?, random(), 0)", about)

    def exists(self) -> bool:
        if not self._path.is_file():
            return False
        with self._connection() as database:
            return _is_made(database)

    @property
    def encoded(self) -> Encoded:
        with self._transaction() as database:
            return Encoded(*database.execute("SELECT encoder, width FROM about").fetchone())

    def count(self) -> int:
        with self._transaction() as database:
            return int(database.execute("SELECT count(*) FROM items").fetchone()[0])

    def get(self, ids: Sequence[str]) -> list[Item | None]:
        with self._transaction() as database:
            query = "SELECT item FROM items WHERE id = ?"
            found = (database.execute(query, [key]).fetchone() for key in ids)
            return [row and Item(**json.loads(row[0])) for row in found]

    def put(self, entries: Sequence[Entry]) -> None:
        with self._transaction("IMMEDIATE") as database:
            for entry in entries:
                key, vector = str(entry.item.id), entry.vector.astype(_STORED).tobytes()
                database.execute("DELETE FROM items WHERE id = ?", [key])
                values = key, json.dumps(asdict(entry.item)), vector
                row = database.execute("INSERT INTO items VALUES (NULL, ?, ?, ?)", values).lastrowid
                terms = " ".join(entry.terms)
                database.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (row, terms))
                database.executemany(
                    "INSERT INTO tags VALUES (?, ?)", ((t, row) for t in entry.tags)
                )

    def remove(self, ids: Sequence[str]) -> None:
        with self._transaction("IMMEDIATE") as database:
            database.executemany("DELETE FROM items WHERE id = ?", ([key] for key in ids))

    def nearest(self, vector: Array, count: int, where: Filter) -> list[Item]:
        # The lock comes first, so that the index only ever moves to a later state of the file.
        with self._vectors.lock, self._transaction() as database:
            self._vectors.follow(database)
            allowed = _rows(database, *_passing(where)) if where else None
            return _items(database, self._vectors.nearest(vector, count, allowed))

    def matching(self, terms: Sequence[str], count: int, where: Filter) -> list[Item]:
        if not terms:
            return []
        any_term = " OR ".join('"{}"'.format(term.replace('"', "")) for term in terms)
        passing, tags = _passing(where)
        condition = f"AND +rowid IN ({passing})" if where else ""
        query = (
            f"SELECT rowid FROM words WHERE words MATCH ? {condition} ORDER BY bm25(words), rowid"
        )
        with self._transaction() as database:
            return _items(database, _rows(database, f"{query} LIMIT ?", [any_term, *tags, count]))

    def drop(self) -> None:
        """The file stays, empty: deleting it under another process could corrupt its successor."""
        with self._transaction("IMMEDIATE") as database:
            for table in _TABLES:
                database.execute(f"DROP TABLE {table}")
        with self._connection() as database:
            database.execute("VACUUM")

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        if not self._path.is_file():
            raise NoCollectionError(self._store, self._path.stem)
        with self._connection() as database:
            database.execute(f"BEGIN {kind}")
            if not _is_made(database):
                raise NoCollectionError(self._store, self._path.stem)
            (version,) = database.execute("SELECT version FROM about").fetchone()
            check_format_version(str(self._path), version)
            yield database

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            database = sqlite3.connect(self._path, _WAIT_SECONDS, isolation_level=None)
            with closing(database), database:
                database.execute("PRAGMA synchronous = FULL")
                yield database
        except sqlite3.OperationalError as error:
            raise UnavailableError(
                f"{self._path}: {error}. Check the disk's space and permissions, and try again."
            ) from error
        except sqlite3.DatabaseError as error:
            raise StoreError(
                f"{self._path} is damaged ({error}). Restore it from a copy, or delete it and add "
                "the texts again."
            ) from error


class _Vectors:
    """Row numbers only rise, so catching up with the file is reading the rows after the last."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._index: Any = None
        self._edition = self._removals = self._last_row = 0

    def follow(self, database: sqlite3.Connection) -> None:
        import faiss

        about = database.execute("SELECT width, edition, removals FROM about").fetchone()
        width, edition, removals = about
        if self._index is None or edition != self._edition:
            self._index, self._last_row = faiss.IndexIDMap(faiss.IndexFlatIP(width)), 0
        elif removals != self._removals:
            live = faiss.IDSelectorBatch(_rows(database, "SELECT row FROM items", []))
            self._index.remove_ids(faiss.IDSelectorNot(live))
        self._edition, self._removals = edition, removals
        query = "SELECT row, vector FROM items WHERE row > ? ORDER BY row"
        cursor = database.execute(query, [self._last_row])
        while batch := cursor.fetchmany(10_000):
            rows, blobs = zip(*batch, strict=True)
            vectors = np.frombuffer(b"".join(blobs), _STORED).reshape(len(rows), width)
            self._index.add_with_ids(vectors.astype(np.float32), np.array(rows))
            self._last_row = rows[-1]

    def nearest(self, vector: Array, count: int, allowed: Array | None) -> Array:
        import faiss

        selector = None if allowed is None else faiss.IDSelectorBatch(allowed)
        settings = faiss.SearchParameters()
        settings.sel = selector
        cosines, rows = (
            part[0] for part in self._index.search(vector[None], count, params=settings)
        )
        ranked: Array = rows[np.lexsort((rows, -cosines))]
        return ranked[ranked >= 0]


def _is_made(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'about'").fetchall())


def _passing(where: Filter) -> tuple[str, list[str]]:
    """A query for the rows that pass, and its parameters."""
    one = "SELECT row FROM tags WHERE tag IN (SELECT value FROM json_each(?))"
    return " INTERSECT ".join([one] * len(where)), [json.dumps(list(tags)) for tags in where]


def _rows(database: sqlite3.Connection, query: str, parameters: Sequence[object]) -> Array:
    return np.fromiter((row for (row,) in database.execute(query, parameters)), np.int64)


def _items(database: sqlite3.Connection, rows: Array) -> list[Item]:
    found = (
        database.execute("SELECT item FROM items WHERE row = ?", [row]) for row in rows.tolist()
    )
    return [Item(**json.loads(cursor.fetchone()[0])) for cursor in found]
