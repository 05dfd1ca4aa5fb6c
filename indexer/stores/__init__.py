"""Where knowledge bases are kept. Only this package knows one kind of store from another."""

import os
import re

from indexer.disk import local_path
from indexer.errors import InputError
from indexer.stores.cloud import address_of_cloud_id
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

__all__ = [
    "STARTER",
    "Address",
    "Build",
    "ConceptVector",
    "KnowledgeBase",
    "Layout",
    "Manifest",
    "Store",
    "store_at",
]

Address = str | os.PathLike[str]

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
