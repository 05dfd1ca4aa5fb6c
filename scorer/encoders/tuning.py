"""The judge's tuned weights, which ship in the package and lie over the published ones."""

from collections.abc import Mapping
from pathlib import Path

from indexer.arrays import Array
from indexer.errors import ModelError

_WORDS = "embeddings.word_embeddings.weight"


def tuning_path(revision: str) -> Path:
    return Path(__file__).with_name(f"judge-{revision}.safetensors")


def read_tuning(revision: str) -> dict[str, Array]:
    """A matrix of bytes has a step for each row, under its own name and `.steps`."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        stored = load_file(tuning_path(revision))
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"This samesense has no sound copy of the tuned judge {revision}. Upgrade samesense, "
            "or install it again."
        ) from error
    names = [name for name in stored if not name.endswith(".steps")]
    return {name: stored[name] * stored.get(f"{name}.steps", 1) for name in names}


def tuned(published: Mapping[str, Array], tuning: Mapping[str, Array]) -> dict[str, Array]:
    """The word vectors are most of the network, and tuning leaves them as they were."""
    return {_WORDS: published[f"deberta.{_WORDS}"], **tuning}
