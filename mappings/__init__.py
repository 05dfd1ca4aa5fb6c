"""The definitions of the indices that a store keeps on a cluster, and of two roles."""

import json
from importlib.resources import files
from typing import Any

__all__ = ["for_serverless", "index_definition"]

_LAYOUT_SETTINGS = ("number_of_shards", "number_of_replicas", "auto_expand_replicas")


def index_definition(name: str, *, shards: int = 1, replicas: int | None = None) -> dict[str, Any]:
    """The body that creates an `articles`, `records` or `collection` index.

    Unless `replicas` is given, there is one wherever there is a second node to hold it.
    """
    body: dict[str, Any] = json.loads((files(__name__) / f"{name}.json").read_bytes())
    copies = (
        {"auto_expand_replicas": "0-1"} if replicas is None else {"number_of_replicas": replicas}
    )
    body["settings"] |= {"number_of_shards": shards, **copies}
    return body


def for_serverless(body: dict[str, Any]) -> dict[str, Any]:
    """A definition without what Elastic's Serverless refuses: a layout, and a partial `_source`."""
    settings = {name: v for name, v in body["settings"].items() if name not in _LAYOUT_SETTINGS}
    mappings = {name: value for name, value in body["mappings"].items() if name != "_source"}
    return body | {"settings": settings, "mappings": mappings}
