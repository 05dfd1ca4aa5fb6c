"""Bringing the header of an older model file up to the current format."""

from typing import Any

# What format 1 read without naming it. These record the past, so they never change.
_MPNET = {
    "repository": "sentence-transformers/all-mpnet-base-v2",
    "revision": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "layers": [12],
}
_JUDGE = {
    "repository": "cross-encoder/nli-MiniLM2-L6-H768",
    "revision": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "layers": [],
}
_PARSER = {"parser": "en_core_web_sm 3.8"}
_RESOURCES_OF_GROUP = {
    "jacana": {"jacana": "3d5e671e"} | _PARSER,
    "bilstm": {"bilstm": "0ae16aed", "starter": "0a020e90d956"},
    **dict.fromkeys(["annotations", "heads", "lemma_overlap", "sultan"], _PARSER),
}


def migrated(header: dict[str, Any]) -> dict[str, Any]:
    return _from_format_1(header) if header["version"] == 1 else header


def _from_format_1(header: dict[str, Any]) -> dict[str, Any]:
    groups = header["system"]["features"]
    named = {
        "large_encoder": _MPNET if "large_embedding" in groups else None,
        "judge": _JUDGE if "inference" in groups else None,
        "resources": {
            name: edition
            for group in groups
            for name, edition in _RESOURCES_OF_GROUP.get(group, {}).items()
        },
    }
    return header | {"version": 2, "system": header["system"] | named}
