"""Where knowledge bases are kept. Only this package knows one kind of store from another."""

import os
from pathlib import Path

from indexer.errors import InputError
from indexer.starter import STARTER_FOLDER
from indexer.stores.embedded import EmbeddedStore
from indexer.stores.protocols import Build, ConceptVector, KnowledgeBase, Manifest, Store

__all__ = [
    "STARTER",
    "Address",
    "Build",
    "ConceptVector",
    "KnowledgeBase",
    "Manifest",
    "Store",
    "store_at",
]

Address = str | os.PathLike[str]

STARTER = "starter"
"""The address of the knowledge base in the package."""


def store_at(address: Address) -> Store:
    """The store at an address. Nothing is read yet."""
    if address == STARTER:
        return EmbeddedStore(STARTER_FOLDER, name=STARTER)
    if "://" in str(address):
        raise InputError("A store is a local folder, not a URL. Give the folder's path.")
    return EmbeddedStore(Path(address).expanduser())
