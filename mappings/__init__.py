"""The definitions of the indices that a store keeps on a cluster."""

import json
from importlib.resources import files
from typing import Any

__all__ = ["index_definition"]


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
