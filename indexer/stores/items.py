"""What every kind of store provides for a collection of users' texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from indexer.arrays import Array
from indexer.errors import InputError, StoreError

MAX_ID_BYTES = 500
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")

Filter = Sequence[Sequence[str]]
"""An item passes if it has one tag of each list."""


@dataclass(frozen=True)
class Item:
    id: str | int
    """Its text is the key, so 7 and "7" are one id."""
    text: str
    columns: dict[str, Any]
    """The user's other columns, in JSON's types."""


@dataclass(frozen=True)
class Entry:
    """An item with what it is found by."""

    item: Item
    terms: Sequence[str]
    tags: Sequence[str]
    vector: Array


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

    def drop(self) -> None: ...


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise InputError(
            f"{name[:70]!r} cannot name a collection. Use up to 64 lower-case letters, digits, "
            "- and _."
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
