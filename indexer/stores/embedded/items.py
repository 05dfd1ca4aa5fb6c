"""A collection as one SQLite file. Its vectors are searched in memory, by Faiss.

The file is the only record, so no crash can set an index and the texts at odds.
"""

import json
import secrets
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from math import log
from pathlib import Path

import numpy as np

from indexer.arrays import Array
from indexer.errors import SamesenseError, UnavailableError
from indexer.stores.embedded.cells import Cells
from indexer.stores.embedded.database import Database, Value
from indexer.stores.embedded.recoding import Recoding
from indexer.stores.embedded.vectors import STORED, Vectors
from indexer.stores.items import (
    COLLECTION_VERSION,
    LOT,
    Encoded,
    Entry,
    Filter,
    Item,
    Near,
    NoCollectionError,
    VectorsOf,
    check_entries,
)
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
_RARE = 200
"""A term in more rows than this is passed over by `matching_each`, which bounds its work."""


class EmbeddedItems:
    def __init__(self, path: Path, store: str) -> None:
        self._path, self._store = path, store
        self._file = Database(path)
        self._vectors = Vectors()
        self._cells = Cells(path.with_suffix(".cells"))

    def create(self, encoded: Encoded) -> None:
        """Unless it exists."""
        if self._path.is_file() and self._path.stat().st_size and self._file.read(_is_made):
            return
        self._file.create()
        with self._file.writing() as database:
            if not _is_made(database):
                for statement in _SCHEMA:
                    database.execute(statement)
                about = FORMAT_VERSION, encoded.encoder, encoded.width
                database.execute("INSERT INTO about VALUES (?, ?, ?, random(), 0)", about)

    def exists(self) -> bool:
        try:
            return self._path.is_file() and self._file.read(_is_made)
        except SamesenseError:
            return True  # whoever opens it is told what is wrong

    @property
    def encoded(self) -> Encoded:
        query = "SELECT encoder, width FROM about"
        return self._read(lambda database: Encoded(*database.execute(query).fetchone()))

    def count(self) -> int:
        query = "SELECT count(*) FROM items"
        return self._read(lambda database: int(database.execute(query).fetchone()[0]))

    def get(self, ids: Sequence[str]) -> list[Item | None]:
        return self._read(lambda database: [_with_id(database, key) for key in ids])

    def check_writable(self) -> None:
        self._file.check_writable()

    def put(self, entries: Sequence[Entry]) -> None:
        with self._writing() as database:
            _write(database, entries)

    def put_new(self, entries: Sequence[Entry]) -> list[Item | None]:
        with self._writing() as database:
            holders = [_with_id(database, str(entry.item.id)) for entry in entries]
            _write(database, [e for e, holder in zip(entries, holders, strict=True) if not holder])
            return holders

    def remove(self, ids: Sequence[str]) -> None:
        with self._writing() as database:
            database.executemany("DELETE FROM items WHERE id = ?", ([key] for key in ids))

    def nearest(self, vector: Array, count: int, where: Filter) -> list[Item]:
        def search(database: sqlite3.Connection) -> list[Item]:
            with self._vectors.lock:
                self._vectors.follow(database, self._file.stamp())
                allowed = _rows(database, *_passing(where)) if where else None
                rows = self._vectors.nearest(vector, count, allowed)
            return _items(database, rows)

        return self._read(search)

    def matching(self, terms: Sequence[str], count: int, where: Filter) -> list[Item]:
        if not terms:
            return []
        any_term = " OR ".join(map(_quoted, terms))
        passing, tags = _passing(where)
        condition = f"AND +rowid IN ({passing})" if where else ""
        query = (
            f"SELECT rowid FROM words WHERE words MATCH ? {condition} "
            "ORDER BY bm25(words), rowid LIMIT ?"
        )
        values = [any_term, *tags, count]
        return self._read(lambda database: _items(database, _rows(database, query, values)))

    def nearest_each(
        self, vectors: Array, terms: Sequence[Sequence[str]], count: int, without: str
    ) -> list[list[Near]]:
        def search(database: sqlite3.Connection) -> list[list[Near]]:
            found = self._cells.nearest(database, vectors, count, _tagged(database, without))
            query = "SELECT item, vector FROM items WHERE row = ?"
            return [
                [
                    Near(Item.from_json(item), float(np.frombuffer(stored, STORED) @ vector))
                    for row in rows
                    for item, stored in database.execute(query, [row])
                ]
                for vector, rows in zip(vectors, found.tolist(), strict=True)
            ]

        self.settle()
        return self._read(search)

    def matching_each(
        self, terms: Sequence[Sequence[str]], count: int, without: str
    ) -> list[list[Item]]:
        def search(database: sqlite3.Connection) -> list[list[Item]]:
            @cache
            def votes_of(term: str) -> dict[int, float]:
                query = "SELECT rowid FROM words WHERE words MATCH ?"
                every = (row for (row,) in database.execute(query, [_quoted(term)]))
                rows = list(islice((row for row in every if row not in ignored), _RARE + 1))
                is_rare = 0 < len(rows) <= _RARE
                return dict.fromkeys(rows, log(10 * _RARE / len(rows))) if is_rare else {}

            ignored, found = set(_tagged(database, without).tolist()), []
            for own in terms:
                votes: Counter[int] = Counter()
                for term in own:
                    votes.update(votes_of(term))
                found.append(_items(database, np.array([r for r, _ in votes.most_common(count)])))
            return found

        return self._read(search)

    def sample(self, count: int, without: str) -> list[Item]:
        query = (
            "SELECT row FROM tags WHERE tag < ? AND row NOT IN "
            "(SELECT row FROM tags WHERE tag = ?) ORDER BY tag LIMIT ?"
        )
        values = [f"{LOT}~", without, count]
        return self._read(lambda database: _items(database, _rows(database, query, values)))

    def settle(self) -> None:
        with suppress(UnavailableError):  # who may not write, scans
            self.check_writable()
            self._read(self._cells.catch_up)

    def recode(self, encoded: Encoded, vectors_of: VectorsOf) -> None:
        if self.encoded == encoded:
            return
        with tempfile.TemporaryFile(dir=self._path.parent) as scratch:
            recoding = Recoding(encoded, vectors_of, scratch)
            while texts := self._read(recoding.pending):
                recoding.encode(texts)
            with self._writing() as database:
                recoding.commit(database)
        self._cells.delete()

    def drop(self) -> None:
        """The file stays, empty: deleting it under another process could corrupt its successor."""
        with self._writing() as database:
            for table in _TABLES:
                database.execute(f"DROP TABLE {table}")
        self._cells.delete()
        self._file.shrink()

    def _read(self, query: Callable[[sqlite3.Connection], Value]) -> Value:
        def checked(database: sqlite3.Connection) -> Value:
            self._require_collection(database)
            return query(database)

        self._require_file()
        return self._file.read(checked)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        self._require_file()
        with self._file.writing() as database:
            self._require_collection(database)
            yield database

    def _require_file(self) -> None:
        if not self._path.is_file():
            raise NoCollectionError(self._store, self._path.stem)

    def _require_collection(self, database: sqlite3.Connection) -> None:
        if not _is_made(database):
            raise NoCollectionError(self._store, self._path.stem)
        (version,) = database.execute("SELECT version FROM about").fetchone()
        check_format_version(str(self._path), version, COLLECTION_VERSION)


def _write(database: sqlite3.Connection, entries: Sequence[Entry]) -> None:
    check_entries(entries, *database.execute("SELECT encoder FROM about").fetchone())
    # Numbers rise by a random step, so that a file restored from a copy does not give out again
    # the numbers that a running reader knows as other texts.
    (last,) = database.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()
    for row, entry in enumerate(entries, last + 1 + secrets.randbits(30)):
        key, vector = str(entry.item.id), entry.vector.astype(STORED).tobytes()
        database.execute("DELETE FROM items WHERE id = ?", [key])
        values = row, key, entry.item.to_json(), vector
        database.execute("INSERT INTO items VALUES (?, ?, ?, ?)", values)
        terms = " ".join(entry.terms)
        database.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (row, terms))
        database.executemany("INSERT INTO tags VALUES (?, ?)", ((tag, row) for tag in entry.tags))
    version = max((entry.item.version for entry in entries), default=1)
    database.execute("UPDATE about SET version = ? WHERE version < ?", [version, version])


def _quoted(term: str) -> str:
    return '"{}"'.format(term.replace('"', ""))


def _tagged(database: sqlite3.Connection, tag: str) -> Array:
    return _rows(database, "SELECT row FROM tags WHERE tag = ?", [tag])


def _with_id(database: sqlite3.Connection, key: str) -> Item | None:
    found = database.execute("SELECT item FROM items WHERE id = ?", [key]).fetchone()
    return Item.from_json(found[0]) if found else None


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
    return [Item.from_json(cursor.fetchone()[0]) for cursor in found]
