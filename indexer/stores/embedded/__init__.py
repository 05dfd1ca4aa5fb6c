"""A store in a local folder: a JSON manifest and memory-mapped arrays."""

from indexer.stores.embedded.store import EmbeddedStore, starter

__all__ = ["EmbeddedStore", "starter"]
