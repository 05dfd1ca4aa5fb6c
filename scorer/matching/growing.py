"""Cleaning new rows against a collection, and adding the kept ones so that a rerun is safe.

The rows that a list adds carry its digest, and until the last is added, the first is marked as
unfinished. A rerun that finds the mark sets those rows aside, so it sees the collection as the
first run did, however far that one got.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from indexer.arrays import Array
from indexer.errors import InputError
from indexer.progress import Progress
from indexer.stores import Address
from indexer.stores.items import Entry, Item, Near
from scorer.files.cells import as_json
from scorer.files.lists import Id, TextList
from scorer.matching.collection import UNFINISHED, StoredList, in_batches, items_of
from scorer.matching.deduplication import Deduplication
from scorer.matching.matcher import Matcher
from scorer.matching.pool import cleaned


class NewRows:
    def __init__(self, stored: StoredList, read: TextList, add: bool, progress: Progress) -> None:
        self.stored, self._progress = stored, progress
        self._origin = _digest(read)
        made: list[Id] = [f"{self._origin}-{key}" for key in read.ids]
        self.texts = read if read.has_own_ids else replace(read, ids=made)
        self._items = {item.id: item for item in items_of(self.texts, self._origin)}
        if add:
            stored.items.check_writable()
        ids = list(self._items) if add else []
        holders = zip(ids, stored.items.get(list(map(str, ids))), strict=True)
        self._holders = {key: holder for key, holder in holders if holder}
        """The items that have the ids which the new rows would be added under."""
        self._marked = [i for i in self._holders.values() if i.origin == self._origin + UNFINISHED]
        self.ignored = self._origin if self._marked else ""
        """The origin of the items that are not compared."""
        self._vectors: dict[str, Array] = {}
        self.near: dict[str, list[Near]] = {}
        """For each text that is not blank, the items that it may be a duplicate of."""
        self._find_neighbours()

    def cleaned(self, matcher: Matcher, decisions: Address | None, order: Array) -> Deduplication:
        name, holders = self.stored.name, self._holders
        added = {key for key, holder in holders.items() if self._is_ours(holder)}
        spared = added if self._marked else ()
        found = cleaned(self.stored.engine, matcher, self.texts, name, decisions, order, spared)
        self._refuse_taken([key for key in found.kept if key in holders and key not in added])
        earlier = (
            f"Rows that an unfinished run on this same list added to '{name}': {len(added):,}. "
            "They are kept, and are not added twice."
            if self._marked
            else f"This same list was added to '{name}' before, so its rows are already there."
        )
        return replace(found, warnings=found.warnings + (earlier,) * bool(added))

    def add_kept(self, result: Deduplication) -> Deduplication:
        wanted = set(result.kept) - self._holders.keys()
        kept = [i for i in items_of(result._filled_texts()[0], self._origin) if i.id in wanted]
        marked, added = self._marked, 0
        if kept and not marked:  # it goes alone, so that no row is ever there before the mark
            marked = [replace(kept.pop(0), origin=self._origin + UNFINISHED)]
            added += self._put_new(marked)
        added += sum(map(self._put_new, in_batches(kept, "Adding", self._progress)))
        self.stored.items.settle()
        if marked:  # last of all, since a rerun drops every row once the mark is gone
            self.stored.items.put(self._entries([replace(i, origin=self._origin) for i in marked]))
        return replace(result, added=added)

    def _put_new(self, items: Sequence[Item]) -> int:
        holders = self.stored.items.put_new(self._entries(items))
        taken = zip(items, holders, strict=True)
        self._refuse_taken([item.id for item, held in taken if held and not self._is_ours(held)])
        return holders.count(None)

    def _entries(self, items: Sequence[Item]) -> list[Entry]:
        if filled := [item.text for item in items if item.text not in self._vectors]:
            self._vectors |= zip(filled, self.stored.vectors(filled), strict=True)
        return [self.stored.entry_of(item, self._vectors[item.text]) for item in items]

    def _is_ours(self, item: Item) -> bool:
        return item.origin.removesuffix(UNFINISHED) == self._origin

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
