"""What every kind of store provides for a collection of users' texts."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Protocol, Self

from indexer.arrays import Array
from indexer.errors import InputError, StoreError

COLLECTION_VERSION = 2
"""A collection stays at version 1, which the first release reads, until an item needs more."""
MAX_ID_BYTES = 500
RECODED_AT_ONCE = 500
LOT = "!"
"""A tag that starts so sorts before any other, and is the item's place in a draw of lots."""
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")

Filter = Sequence[Sequence[str]]
"""An item passes if it has one tag of each list."""
VectorsOf = Callable[[Sequence[str]], Array]


@dataclass(frozen=True)
class Item:
    id: str | int
    """Its text is the key, so 7 and "7" are one id."""
    text: str
    columns: dict[str, Any]
    """The user's other columns, in JSON's types."""
    fields: tuple[str, ...] = ()
    """For a record, the columns that it is compared on. Its text joins their cells."""
    origin: str = ""
    """A digest of the list that it came from, if it was added for not being a duplicate."""

    @property
    def version(self) -> int:
        return 2 if self.fields or self.origin else 1

    def to_json(self) -> str:
        later = () if self.version > 1 else ("fields", "origin")
        return json.dumps({key: value for key, value in asdict(self).items() if key not in later})

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = dict(json.loads(text))
        stored["fields"] = tuple(stored.get("fields", ()))
        return cls(**stored)


class Near(NamedTuple):
    item: Item
    cosine: float


@dataclass(frozen=True)
class Entry:
    """An item with what it is found by."""

    item: Item
    terms: Sequence[str]
    tags: Sequence[str]
    vector: Array
    encoder: str | None = None
    """Which one made the vector. If that is not the collection's, a write is refused."""


@dataclass(frozen=True)
class Encoded:
    """Which encoder made a collection's vectors."""

    encoder: str
    width: int


class Items(Protocol):
    """One collection. Calls may come from several threads and processes at once."""

    @property
    def encoded(self) -> Encoded: ...

    def count(self) -> int: ...

    def get(self, ids: Sequence[str]) -> list[Item | None]: ...

    def check_writable(self) -> None:
        """Raise now if `put` would be refused for want of permission."""

    def put(self, entries: Sequence[Entry]) -> None:
        """Add or replace by id. On return they are durable, and every search sees them."""

    def put_new(self, entries: Sequence[Entry]) -> list[Item | None]:
        """Like `put`, but nothing is replaced, not even what another writer is adding just now.

        For each entry, this returns the item that already had its id, or None if it was free.
        """

    def remove(self, ids: Sequence[str]) -> None: ...

    def nearest(self, vector: Array, count: int, where: Filter) -> list[Item]:
        """By cosine, the nearest first."""

    def matching(self, terms: Sequence[str], count: int, where: Filter) -> list[Item]:
        """By BM25, the best first."""

    def nearest_each(
        self, vectors: Array, terms: Sequence[Sequence[str]], count: int, without: str
    ) -> list[list[Near]]:
        """For each of many texts, the nearest items that lack the tag `without`.

        This call and the next may miss a few, so that their time hardly grows with the collection.
        """

    def matching_each(
        self, terms: Sequence[Sequence[str]], count: int, without: str
    ) -> list[list[Item]]:
        """Likewise, the items that share the most telling terms."""

    def sample(self, count: int, without: str) -> list[Item]:
        """The items that have the lowest lots."""

    def settle(self) -> None:
        """After many writes, do now the work that would slow the next `nearest_each`."""

    def recode(self, encoded: Encoded, vectors_of: VectorsOf) -> None:
        """Give every item a vector from another encoder, which then is the collection's.

        Until all have one, and if this fails, the collection works with the encoder that it had.
        """

    def drop(self) -> None: ...


def check_entries(entries: Iterable[Entry], encoder: str) -> None:
    if any(entry.encoder not in (None, encoder) for entry in entries):
        raise StoreError(
            f"The collection was encoded again just now, with {encoder}. Add these texts again "
            "with a model that has that encoder."
        )


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise InputError(
            f"{'An address' if '@' in name else repr(name[:70])} cannot name a collection. Use up "
            "to 64 lower-case letters, digits, - and _."
        )


class NoCollectionError(StoreError):
    def __init__(self, store: str, name: str) -> None:
        super().__init__(
            f"{store} has no collection called '{name}'. See its collections with samesense "
            f"collection list, or make it with: samesense collection add {name} FILE"
        )
        self._arguments = store, name

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments, vars(self)
