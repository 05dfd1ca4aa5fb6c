"""A named list of texts in a store, to add to and to search."""

import hashlib
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from indexer.arrays import Array
from indexer.errors import InputError, StoreError, UnavailableError
from indexer.parallel import batches
from indexer.progress import Progress, counted, silent
from indexer.stores import Store, store_at
from indexer.stores.items import (
    MAX_ID_BYTES,
    Encoded,
    Entry,
    Filter,
    Item,
    Items,
    NoCollectionError,
)
from indexer.text.tokens import is_blank, terms_of
from scorer.encoders import embeddings
from scorer.engine import Engine
from scorer.engine.pickling import EngineRecipe, Reloading
from scorer.files.cells import as_text, plain
from scorer.files.columns import USUAL_COLUMNS, Columns
from scorer.files.lists import Id, TextList, Texts
from scorer.limits import MAX_SEARCH_RESULTS, check_text
from scorer.matching import TOP
from scorer.matching.answers import Answers, Hit, answer_each
from scorer.matching.options import check_threshold

Where = Mapping[str, Any]
"""Column -> the value that it must have, or a list of values. They are compared as text."""

_ROWS_A_WRITE = 2000
_RESCORED = 16
"""The fewest candidates that the scorer sees."""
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


class Collection(Reloading):
    """Get one from `Scorer.collection`. Threads and processes may use it together."""

    def __init__(self, engine: Engine, store: Store, name: str, create: bool) -> None:
        spec = engine.retriever.spec
        own = Encoded(spec.identity, engine.retriever.width)
        self.name, self._engine, self._store, self._encoded = name, engine, store, own
        self._items = store.collection(name, own if create else None)
        self._check_encoder()

    def __len__(self) -> int:
        return self._items.count()

    def add(
        self, texts: Texts, *, columns: Columns = USUAL_COLUMNS, progress: Progress = silent
    ) -> int:
        """Add rows, replacing those with the same ids, and return how many. Blanks are left out."""
        read = TextList.read(texts, columns)
        items = list(_items_of(read))
        if blank := read.blank_rows():
            warnings.warn(f"{blank}: a blank text is not added.", stacklevel=2)
        self._items.check_writable()
        if read.id_column is None:
            _refuse_replacing(self.name, read, items, self._items.get([str(i.id) for i in items]))
        for batch in batches(counted(items, "Adding", progress, len(items)), _one, _ROWS_A_WRITE):
            vectors = embeddings(self._engine.retriever, [item.text for item in batch])
            self._check_encoder()
            entries = [
                Entry(item, terms_of(item.text), _tags(item.columns), vector)
                for item, vector in zip(batch, vectors, strict=True)
            ]
            if read.id_column is None:
                self._put_numbered(read, entries)
            else:
                self._items.put(entries)
        return len(items)

    def remove(self, ids: Iterable[Id]) -> int:
        """Return how many of the ids were there."""
        return remove_ids(self._items, ids)

    def drop(self) -> None:
        self._items.drop()

    def search(
        self,
        query: str,
        top: int = TOP,
        *,
        where: Where | None = None,
        threshold: float | None = None,
    ) -> list[Hit]:
        """The texts that score highest against the query, the best first.

        With a `threshold`, only those that reach it.
        """
        check_threshold(threshold or 0)
        if not 1 <= top <= MAX_SEARCH_RESULTS:
            raise InputError(f"Ask for 1 to {MAX_SEARCH_RESULTS:,} results, not {top:,}.")
        if is_blank(check_text(query, "The query")):
            raise InputError("The query is blank. Give a text to search for.")
        self._check_encoder()
        (vector,) = embeddings(self._engine.retriever, [query])
        items = self._shortlist(query, vector, max(_RESCORED, top + top // 2), _filter(where or {}))
        if not items:
            self._refuse_unknown_columns(vector, where or {})
        results = self._engine.results([(query, item.text) for item in items])
        hits = [
            Hit(item.id, item.text, result.score, result.conflicts, result.warnings, item.columns)
            for item, result in zip(items, results, strict=True)
            if result.score >= (threshold or 0)
        ]
        return sorted(hits, key=lambda hit: (-round(hit.score, 4), str(hit.id)))[:top]

    def search_list(
        self,
        queries: Texts,
        top: int = TOP,
        *,
        where: Where | None = None,
        threshold: float | None = None,
        columns: Columns = USUAL_COLUMNS,
        progress: Progress = silent,
    ) -> Answers:
        """Search for each query in a file, a frame or a list."""
        read = TextList.read(queries, columns, "the queries")
        search = partial(self.search, top=top, where=where, threshold=threshold)
        return answer_each(read, search, threshold, progress)

    def _loader(self) -> Callable[[], Self]:
        return partial(self._from_recipe, EngineRecipe.of(self._engine, self._store), self.name)

    @classmethod
    def _from_recipe(cls, recipe: EngineRecipe, name: str) -> Self:
        return cls(recipe.load(), store_at(recipe.store), name, create=False)

    def _shortlist(self, query: str, vector: Array, size: int, where: Filter) -> list[Item]:
        """Reciprocal rank fusion of the nearest vectors and the best by BM25."""
        terms = list(dict.fromkeys(terms_of(query)))[:_QUERY_TERMS]
        votes, by_id = defaultdict[str, float](float), {}
        for weight, ranked in [
            (1.0, self._items.nearest(vector, size, where)),
            (_BM25_VOTE, self._items.matching(terms, size, where)),
        ]:
            for rank, item in enumerate(ranked):
                votes[str(item.id)] += weight / (_RANK_DAMPING + rank)
                by_id[str(item.id)] = item
        return [by_id[key] for key in sorted(votes, key=lambda key: -votes[key])[:size]]

    def _check_encoder(self) -> None:
        if (stored := self._items.encoded) != self._encoded:
            raise StoreError(
                f"The collection '{self.name}' was made with the encoder {stored.encoder}, and "
                f"this model has {self._encoded.encoder}. Use a model with that encoder, or drop "
                "the collection and add its texts again."
            )

    def _put_numbered(self, read: TextList, entries: Sequence[Entry]) -> None:
        """Write rows that have no ids, whose numbers another writer may be taking just now."""
        # The first goes alone, so that of two lists that race, the loser writes nothing.
        for group in filter(None, (entries[:1], entries[1:])):
            holders = self._items.put_new(group)
            _refuse_replacing(self.name, read, [entry.item for entry in group], holders)
            held = zip(group, holders, strict=True)
            if changed := [entry for entry, holder in held if holder and holder != entry.item]:
                self._items.put(changed)

    def _refuse_unknown_columns(self, vector: Array, where: Where) -> None:
        for column in where:
            if not self._items.nearest(vector, 1, [[_tag(column)]]) and len(self):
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


def _items_of(read: TextList) -> Iterator[Item]:
    for key, text, row in zip(read.ids, read.texts, read.rows, strict=True):
        if not _is_id(str(key)):
            raise InputError(
                f"{read.table.place(row)}: the id is not text of up to {MAX_ID_BYTES} bytes. "
                "Give a shorter one."
            )
        if not is_blank(text):
            others = {
                c: v for c, v in row.cells.items() if c not in (read.text_column, read.id_column)
            }
            yield Item(key, text, plain(others))


def _is_id(key: str) -> bool:
    return not _SURROGATE.search(key) and 0 < len(key.encode()) <= MAX_ID_BYTES


def _one(_: object) -> int:
    return 1


def _tag(*parts: object) -> str:
    """A digest, so that any column and value fit one field of any store."""
    text = json.dumps([as_text(plain(part)) for part in parts])
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _tags(columns: Mapping[str, Any]) -> list[str]:
    return [tag for column, value in columns.items() for tag in (_tag(column), _tag(column, value))]


def _filter(where: Where) -> Filter:
    listed = {c: v if isinstance(v, list | tuple | set) else [v] for c, v in where.items()}
    return [[_tag(column, value) for value in values] for column, values in listed.items()]
