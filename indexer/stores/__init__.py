"""Stores of knowledge bases, and users' own indices. Only this package tells their kinds apart."""

import os
import re
from typing import TYPE_CHECKING

from indexer.disk import local_path
from indexer.errors import InputError
from indexer.stores.cloud import address_of_cloud_id
from indexer.stores.documents import Query
from indexer.stores.embedded import EmbeddedStore, starter
from indexer.stores.protocols import (
    STARTER,
    Build,
    ConceptVector,
    KnowledgeBase,
    Layout,
    Manifest,
    Store,
)

if TYPE_CHECKING:  # a cluster's client is slow to import
    from indexer.stores.cluster.result_field import ResultField
    from indexer.stores.cluster.user_index import UserIndex

__all__ = [
    "STARTER",
    "Address",
    "Build",
    "ConceptVector",
    "KnowledgeBase",
    "Layout",
    "Manifest",
    "Store",
    "index_at",
    "is_index",
    "result_field",
    "store_at",
]

Address = str | os.PathLike[str]

_INDEX = re.compile(r"(?:elasticsearch|opensearch)(?:\+\w+)?:[/\\]")
_HOST_AND_PORT = re.compile(r"(?:.+@)?[\w.-]+:\d+(?:[/,].*)?|[^/\\]+:[^/\\]+@.+")


def store_at(address: Address, layout: Layout | None = None) -> Store:
    """The store at an address. Nothing is read yet."""
    if address == STARTER:
        return starter()
    if isinstance(address, str):
        address = address_of_cloud_id(address) or address
    if isinstance(address, str) and "://" in address:
        from indexer.stores.cluster import ClusterStore

        return ClusterStore(address, layout or Layout())
    if address == "" or (isinstance(address, str) and _HOST_AND_PORT.fullmatch(address)):
        raise InputError("The store must be a folder's path, or an address that starts with http.")
    if layout not in (None, Layout()):
        raise InputError(f"{address} is a folder, which has no shards or replicas. Leave them out.")
    return EmbeddedStore(local_path(address))


def is_index(address: Address) -> bool:
    """Whether a table's address names a user's own index, and not a file."""
    return bool(_INDEX.match(os.fspath(address)))


def index_at(address: str, query: Query | None = None) -> "UserIndex":
    """The documents that a query selects from an index. Only the mapping is read yet."""
    from indexer.stores.cluster.user_index import UserIndex

    return UserIndex(address, query)


def result_field(address: str, name: str) -> "ResultField":
    """The field of an index that results are written to."""
    from indexer.stores.cluster.result_field import ResultField

    return ResultField(address, name)
