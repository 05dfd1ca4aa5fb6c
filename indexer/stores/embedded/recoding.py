"""New vectors for a collection's rows, kept in a scratch file until one transaction takes them."""

import sqlite3
from typing import IO

from indexer.errors import StoreError
from indexer.stores.embedded.vectors import STORED
from indexer.stores.items import RECODED_AT_ONCE, Encoded, Item, VectorsOf


class Recoding:
    """A row that is added or replaced meanwhile gets a higher number, and so is still to come."""

    def __init__(self, encoded: Encoded, vectors_of: VectorsOf, scratch: IO[bytes]) -> None:
        self._encoded, self._vectors_of, self._scratch = encoded, vectors_of, scratch
        self._rows: list[int] = []

    def pending(self, database: sqlite3.Connection) -> dict[int, str]:
        """The next rows, with their texts."""
        query = "SELECT row, item FROM items WHERE row > ? ORDER BY row LIMIT ?"
        found = database.execute(query, [self._rows[-1] if self._rows else 0, RECODED_AT_ONCE])
        return {row: Item.from_json(item).text for row, item in found}

    def encode(self, texts: dict[int, str]) -> None:
        self._scratch.write(self._vectors_of(list(texts.values())).astype(STORED).tobytes())
        self._rows += texts

    def commit(self, database: sqlite3.Connection) -> None:
        """With other writers locked out."""
        while texts := self.pending(database):
            self.encode(texts)
        self._scratch.seek(0)
        size = self._encoded.width * STORED.itemsize
        vectors = ((self._scratch.read(size), row) for row in self._rows)
        changed = database.executemany("UPDATE items SET vector = ? WHERE row = ?", vectors)
        (count,) = database.execute("SELECT count(*) FROM items").fetchone()
        if changed.rowcount != count:
            raise StoreError(
                "The collection was replaced while it was being encoded. Run it again."
            )
        about = self._encoded.encoder, self._encoded.width
        database.execute("UPDATE about SET encoder = ?, width = ?, edition = random()", about)
