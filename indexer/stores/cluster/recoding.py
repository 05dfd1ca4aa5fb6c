"""New vectors for a collection's documents, in a field beside the one that searches still use."""

import hashlib
from collections.abc import Iterable
from typing import Any

from indexer.parallel import batches
from indexer.stores.cluster.connection import Connection
from indexer.stores.items import RECODED_AT_ONCE, Encoded

FIRST_FIELD = "vector"
_BULK_CHARACTERS = 2_000_000

Hit = dict[str, Any]


def field_for(encoded: Encoded) -> str:
    """A field's width is fixed, so each encoder has its own. A later run finds it again."""
    return f"{FIRST_FIELD}-{hashlib.sha256(encoded.encoder.encode()).hexdigest()[:12]}"


def lacking(connection: Connection, index: str, field: str) -> list[Hit]:
    """Some documents that have nothing in the field."""
    return _some(connection, index, {"bool": {"must_not": {"exists": {"field": field}}}})


def holding(connection: Connection, index: str, fields: list[str]) -> list[Hit]:
    any_field = [{"exists": {"field": field}} for field in fields]
    return _some(connection, index, {"bool": {"should": any_field}}) if fields else []


def change(connection: Connection, index: str, hits: list[Hit], parts: Iterable[object]) -> None:
    """A document that was written since we found it is left alone, to be found again."""
    unchanged = {
        hit["_id"]: {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
        for hit in hits
    }
    updates = ((hit["_id"], {"doc": part}) for hit, part in zip(hits, parts, strict=True))
    for group in batches(updates, lambda update: len(str(update)), _BULK_CHARACTERS):
        connection.bulk("update", index, group, unchanged)


def _some(connection: Connection, index: str, query: dict[str, Any]) -> list[Hit]:
    connection.refresh(index)
    wanted = {"size": RECODED_AT_ONCE, "_source": ["item"], "seq_no_primary_term": True}
    return connection.hits_of_each(index, [{"query": query, **wanted}])[0]
