"""Writing the rows of a list to a store, and finding those that are near a text."""

import hashlib
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from indexer.arrays import Array
from indexer.errors import InputError, StoreError, UnavailableError
from indexer.parallel import batches
from indexer.progress import Progress, counted
from indexer.stores import Store
from indexer.stores.items import (
    LOT,
    MAX_ID_BYTES,
    Encoded,
    Entry,
    Filter,
    Item,
    Items,
    Near,
    NoCollectionError,
)
from indexer.text.tokens import is_blank, terms_of
from scorer.encoders import embeddings
from scorer.engine import Engine
from scorer.files.cells import as_text, plain
from scorer.files.lists import Id, TextList

Where = Mapping[str, Any]
"""Column -> the value that it must have, or a list of values. They are compared as text."""
Value = TypeVar("Value")

UNFINISHED = "-unfinished"
"""Ends the origin of one row of a list, for as long as the list is being added."""

_ROWS_A_WRITE = 2000
_NEAREST, _MATCHING = 16, 4
_QUERY_TERMS = 64
_RANK_DAMPING = 10
_BM25_VOTE = 0.5
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class CollectionInfo:
    name: str
    texts: int
    encoder: str
    error: str | None = None
    """Why the collection cannot be read, if it cannot. It then shows no texts and no encoder."""


def described(store: Store) -> list[CollectionInfo]:
    found = []
    for name in store.collections():
        try:
            items = store.collection(name)
            found.append(CollectionInfo(name, items.count(), items.encoded.encoder))
        except NoCollectionError:
            continue  # it was dropped just now
        except (StoreError, UnavailableError) as error:
            warnings.warn(f"The collection '{name}' cannot be read: {error}", stacklevel=3)
            found.append(CollectionInfo(name, 0, "", str(error)))
    return found


def remove_ids(items: Items, ids: Iterable[Id]) -> int:
    if isinstance(ids, str):
        raise InputError(f"The ids are one text. Pass a list, as in [{ids[:40]!r}].")
    keys = [key for key in dict.fromkeys(map(str, ids)) if _is_id(key)]
    present = [key for key, item in zip(keys, items.get(keys), strict=True) if item]
    items.remove(present)
    return len(present)


class StoredList:
    """A collection's items, with the encoder that writes and finds them."""

    def __init__(self, engine: Engine, store: Store, name: str, create: bool) -> None:
        spec = engine.retriever.spec
        own = Encoded(spec.identity, engine.retriever.width)
        self.name, self.engine, self._encoded = name, engine, own
        self.items = store.collection(name, own if create else None)
        self._check_encoder()

    def add(self, read: TextList, progress: Progress) -> int:
        items = list(items_of(read))
        if blank := read.blank_rows():
            warnings.warn(f"{blank}: a blank text is not added.", stacklevel=3)
        self.items.check_writable()
        if not read.has_own_ids:
            _refuse_replacing(self.name, read, items, self.items.get([str(i.id) for i in items]))
        for batch in in_batches(items, "Adding", progress):
            entries = list(map(self.entry_of, batch, self.vectors([item.text for item in batch])))
            if not read.has_own_ids:
                self._put_numbered(read, entries)
            else:
                self.items.put(entries)
        self.items.settle()
        return len(items)

    def vectors(self, texts: Sequence[str]) -> Array:
        vectors = embeddings(self.engine.retriever, texts)
        self._check_encoder()
        return vectors

    def entry_of(self, item: Item, vector: Array) -> Entry:
        tags = [tag for c, value in item.columns.items() for tag in (_tag(c), _tag(c, value))]
        tags += [LOT + _tag(item.text)] if item.fields else []
        tags += [origin_tag(item.origin)] if item.origin else []
        return Entry(item, terms_of(item.text), tags, vector, self._encoded.encoder)

    def shortlist(self, query: str, size: int, where: Where) -> list[Item]:
        (vector,) = self.vectors([query])
        items = self._fused(query, vector, size, _filter(where))
        if not items:
            self._refuse_unknown_columns(vector, where)
        return items

    def neighbours(self, texts: Sequence[str], vectors: Array, origin: str) -> list[list[Near]]:
        """For each text, the items that may be duplicates of it, but for those of that origin.

        An item that was found only by its terms has a cosine of 0.
        """
        terms, without = list(map(_query_terms, texts)), origin_tag(origin)
        nearest = self.items.nearest_each(vectors, terms, _NEAREST, without)
        matching = self.items.matching_each(terms, _MATCHING, without)
        return [
            list({str(n.item.id): n for n in [*(Near(i, 0) for i in items), *near]}.values())
            for near, items in zip(nearest, matching, strict=True)
        ]

    def _fused(self, query: str, vector: Array, size: int, where: Filter) -> list[Item]:
        """Reciprocal rank fusion of the nearest vectors and the best by BM25."""
        votes, by_id = defaultdict[str, float](float), {}
        for weight, ranked in [
            (1.0, self.items.nearest(vector, size, where)),
            (_BM25_VOTE, self.items.matching(_query_terms(query), size, where)),
        ]:
            for rank, item in enumerate(ranked):
                votes[str(item.id)] += weight / (_RANK_DAMPING + rank)
                by_id[str(item.id)] = item
        return [by_id[key] for key in sorted(votes, key=lambda key: -votes[key])[:size]]

    def _check_encoder(self) -> None:
        if (stored := self.items.encoded) != self._encoded:
            raise StoreError(
                f"The collection '{self.name}' was made with the encoder {stored.encoder}, and "
                f"this model has {self._encoded.encoder}. Use a model with that encoder, or "
                f"encode it again with: samesense collection encode {self.name} --model MODEL"
            )

    def _put_numbered(self, read: TextList, entries: Sequence[Entry]) -> None:
        """Write rows that have no ids, whose numbers another writer may be taking just now."""
        # The first goes alone, so that of two lists that race, the loser writes nothing.
        for group in filter(None, (entries[:1], entries[1:])):
            holders = self.items.put_new(group)
            _refuse_replacing(self.name, read, [entry.item for entry in group], holders)
            held = zip(group, holders, strict=True)
            if changed := [entry for entry, holder in held if holder and holder != entry.item]:
                self.items.put(changed)

    def _refuse_unknown_columns(self, vector: Array, where: Where) -> None:
        for column in where:
            if not self.items.nearest(vector, 1, [[_tag(column)]]) and self.items.count():
                raise InputError(
                    f"No text of '{self.name}' has a column called {column[:40]!r}. Check its "
                    "spelling and case."
                )


def _refuse_replacing(
    collection: str, read: TextList, items: Sequence[Item], holders: Sequence[Item | None]
) -> None:
    for item, holder in zip(items, holders, strict=True):
        if holder and holder.text != item.text:
            raise InputError(
                f"{read.table.name}: with no ids, rows are known by their numbers, and "
                f"'{collection}' already has another text as {item.id}. Add an id column, or "
                "give --id."
            )


def origin_tag(origin: str) -> str:
    return f"origin:{origin.removesuffix(UNFINISHED)}"


def in_batches(values: Sequence[Value], task: str, progress: Progress) -> Iterator[list[Value]]:
    return batches(counted(values, task, progress, len(values)), lambda _: 1, _ROWS_A_WRITE)


def items_of(read: TextList, origin: str = "") -> Iterator[Item]:
    fields = () if read.text_column else tuple(read.text_columns)
    for key, text, row in zip(read.ids, read.texts, read.rows, strict=True):
        if not _is_id(str(key)):
            raise InputError(
                f"{read.table.place(row)}: the id is not text of up to {MAX_ID_BYTES} bytes. "
                "Give a shorter one."
            )
        if not is_blank(text):
            others = {
                c: v
                for c, v in row.cells.items()
                if c in fields or c not in (read.text_column, read.id_column)
            }
            yield Item(key, text, plain(others), fields, origin)


def _is_id(key: str) -> bool:
    return not _SURROGATE.search(key) and 0 < len(key.encode()) <= MAX_ID_BYTES


def _query_terms(text: str) -> list[str]:
    return list(dict.fromkeys(terms_of(text)))[:_QUERY_TERMS]


def _tag(*parts: object) -> str:
    """A digest, so that any column and value fit one field of any store."""
    text = json.dumps([as_text(plain(part)) for part in parts])
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _filter(where: Where) -> Filter:
    listed = {c: v if isinstance(v, list | tuple | set) else [v] for c, v in where.items()}
    return [[_tag(column, value) for value in values] for column, values in listed.items()]
