"""Cleaning new rows against a collection, and adding the kept ones so that a rerun is safe.

The rows that a list adds carry its digest. A rerun sets those aside, so it sees the collection as
the first run did, however far that one got.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from indexer.arrays import Array
from indexer.errors import InputError
from indexer.progress import Progress
from indexer.stores import Address
from indexer.stores.items import Item, Near
from scorer.files.cells import as_json
from scorer.files.lists import Id, TextList
from scorer.matching.collection import StoredList, in_batches, items_of
from scorer.matching.deduplication import Deduplication
from scorer.matching.matcher import Matcher
from scorer.matching.pool import cleaned


class NewRows:
    def __init__(self, stored: StoredList, read: TextList, add: bool, progress: Progress) -> None:
        self.stored, self._progress, self._will_add = stored, progress, add
        self._origin = _digest(read)
        self.ignored = self._origin if add else ""
        """The origin of the items that are not compared."""
        made: list[Id] = [f"{self._origin}-{key}" for key in read.ids]
        self.texts = read if read.id_column else replace(read, ids=made)
        self._items = {item.id: item for item in items_of(self.texts, self._origin)}
        if add:
            stored.items.check_writable()
        self._vectors: dict[str, Array] = {}
        self.near: dict[str, list[Near]] = {}
        """For each text that is not blank, the items that it may be a duplicate of."""
        self._find_neighbours()

    def cleaned(
        self, matcher: Matcher, decisions: Address | None, order: Array | None = None
    ) -> Deduplication:
        holders = self._holders()
        added = {key for key, holder in holders.items() if holder.origin == self._origin}
        found = cleaned(self.stored.engine, matcher, self.texts, decisions, order, spared=added)
        self._refuse_taken([key for key in found.kept if key in holders and key not in added])
        earlier = (
            f"Rows that an earlier run on this same list added to '{self.stored.name}': "
            f"{len(added):,}. They are kept, and are not added twice.",
        )
        return replace(found, warnings=found.warnings + earlier * bool(added))

    def add_kept(self, result: Deduplication) -> Deduplication:
        added, kept = 0, [self._items[key] for key in result.kept if key in self._items]
        for batch in in_batches(kept, "Adding", self._progress):
            entries = [self.stored.entry_of(item, self._vectors[item.text]) for item in batch]
            holders = self.stored.items.put_new(entries)
            added += holders.count(None)
            taken = zip(batch, holders, strict=True)
            self._refuse_taken([i.id for i, held in taken if held and held.origin != self._origin])
        self.stored.items.settle()
        return replace(result, added=added)

    def _find_neighbours(self) -> None:
        known: dict[Id, Item] = {}
        distinct = list(dict.fromkeys(item.text for item in self._items.values()))
        for texts in in_batches(distinct, "Searching the collection", self._progress):
            vectors = self.stored.vectors(texts)
            self._vectors |= zip(texts, vectors, strict=True)
            found = self.stored.neighbours(texts, vectors, self.ignored)
            for text, near in zip(texts, found, strict=True):
                self.near[text] = [Near(known.setdefault(i.id, i), cosine) for i, cosine in near]
        self.near_items = list(known.values())

    def _holders(self) -> dict[Id, Item]:
        """The items that have the ids which the new rows would be added under."""
        ids = list(self._items) if self._will_add else []
        holders = self.stored.items.get(list(map(str, ids)))
        return {key: holder for key, holder in zip(ids, holders, strict=True) if holder}

    def _refuse_taken(self, ids: Sequence[Id]) -> None:
        if taken := set(ids):
            rows = (
                r for key, r in zip(self.texts.ids, self.texts.rows, strict=True) if key in taken
            )
            raise InputError(
                f"{self.texts.table.places(rows)}: '{self.stored.name}' has another row with the "
                f"same id, such as {str(ids[0])[:40]!r}, and adding would replace it. Give these "
                "rows ids of their own, or rename the id column to have ids made. To replace "
                "rows, use collection add."
            )


def _digest(texts: TextList) -> str:
    """Of the file's name and its cells, but not its folder."""
    digest = hashlib.sha256(ascii(Path(texts.table.name).name).encode())
    for row in texts.rows:
        digest.update(as_json(row.cells).encode(errors="surrogatepass"))
    return digest.hexdigest()[:16]
