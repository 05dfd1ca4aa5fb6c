"""The documents of a user's own index, and their fields under dotted names."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, Self

Query = str | Mapping[str, Any]
"""A query string; or a clause of the query language or a search's body, perhaps as JSON."""

Outcome = Literal["written", "changed", "inexact"]
"""A document holds its result; or it was changed or deleted; or a write would alter a number."""


class Document(NamedTuple):
    index_name: str
    id: str
    routing: str | None
    version: tuple[int, int]
    """Its sequence number and primary term, which any write changes."""
    fields: dict[str, Any]

    @classmethod
    def of(cls, hit: Mapping[str, Any]) -> Self:
        version, fields = (hit["_seq_no"], hit["_primary_term"]), dict[str, Any]()
        for name, value in _leaves(hit.get("_source", {}), ""):
            if name in fields:  # in an array of objects
                fields[name] = fields[name] if isinstance(fields[name], list) else [fields[name]]
                fields[name] += value if isinstance(value, list) else [value]
            else:
                fields[name] = value.copy() if isinstance(value, list) else value
        return cls(hit["_index"], hit["_id"], hit.get("_routing"), version, fields)

    @property
    def locator(self) -> dict[str, str]:
        routing = {} if self.routing is None else {"routing": self.routing}
        return {"_index": self.index_name, "_id": self.id, **routing}


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            yield from _leaves(item, path)
    else:
        yield path, value
