"""The shipped weights that features read. Saved models name an edition, so every one is kept."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from safetensors.numpy import load, save

from indexer.arrays import Array
from indexer.errors import ModelError

FOLDER = Path(__file__).with_name("weights")
NEWEST = {"jacana": "3d5e671e", "bilstm": "0ae16aed"}
"""The edition that a new model gets. An edition is the start of its file's SHA-256."""


@cache
def load_edition(aligner: str, edition: str) -> dict[str, Array]:
    path = FOLDER / f"{aligner}-{edition}.safetensors"
    if not path.is_file() or _edition_of(content := path.read_bytes()) != edition:
        raise ModelError(
            f"The model needs the weights {path.name}, which are missing from this samesense or "
            "damaged. Install its newest release again."
        )
    return load(content)


def add_edition(aligner: str, weights: Mapping[str, Array]) -> str:
    """Write weights beside the earlier editions, and return the name to put in `NEWEST`."""
    edition = _edition_of(content := save(dict(weights)))
    (FOLDER / f"{aligner}-{edition}.safetensors").write_bytes(content)
    return edition


def _edition_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
