"""Getting an encoder's files: downloaded and compiled once, then read from the cache."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from indexer.disk import cache_folder, checksum, replacing
from indexer.errors import ModelError, UnavailableError

_GRAPH_VERSION = 2
"""Part of the cache key: raise it when `graph.py` changes what it writes."""

LABELS = ("contradiction", "entailment", "neutral")
"""What a judge gives a logit for, in this order."""


@dataclass(frozen=True)
class EncoderSpec:
    """A model on the Hugging Face Hub, and the layers that features read: none of a classifier."""

    repository: str
    revision: str
    layers: tuple[int, ...]
    verbatim: bool = False
    """Whether it reads texts as they were written, and not as lower-case words with no accents."""

    @property
    def name(self) -> str:
        return f"{self.repository}@{self.revision[:7]}"


MINILM = EncoderSpec(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", (1, 3, 6)
)
MPNET = EncoderSpec(
    "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130", (12,)
)
MULTILINGUAL = EncoderSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    (3, 6, 9, 12),
    verbatim=True,
)
INFERENCE = EncoderSpec(
    "cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d", ()
)
JUDGE = EncoderSpec(
    "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24", ()
)


@dataclass(frozen=True)
class EncoderFiles:
    graph: Path
    tokenizer: Path


def encoder_files(spec: EncoderSpec) -> EncoderFiles:
    """The compiled encoder. The network is used only if the cache lacks a sound copy."""
    layers = ".".join(map(str, spec.layers))
    name = f"{spec.repository.replace('/', '--')}-{spec.revision[:12]}-{layers}-v{_GRAPH_VERSION}"
    folder = cache_folder() / "encoders" / name
    files = EncoderFiles(folder / "graph.onnx", folder / "tokenizer.json")
    seal = folder / "checksums"
    if _is_sound(files, seal):
        _remove_leftovers(folder)
        return files
    from filelock import FileLock

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):  # so one process compiles, and the others wait for it
            _remove_leftovers(folder)
            if not _is_sound(files, seal):
                _compile(spec, files)
                with replacing(seal) as scratch:
                    scratch.write_bytes(_checksums(files))
    except OSError as error:
        raise UnavailableError(
            f"Could not keep the encoder in {folder}: {error.strerror}. Make room there, or set "
            "SAMESENSE_CACHE to another folder."
        ) from error
    return files


def _remove_leftovers(folder: Path) -> None:
    """The half-written files of a process that was killed while compiling."""
    with suppress(OSError):  # a read-only cache is still good to use
        for leftover in folder.glob(".*.partial"):
            leftover.unlink()


def _is_sound(files: EncoderFiles, seal: Path) -> bool:
    try:
        return seal.read_bytes() == _checksums(files)
    except OSError:
        return False


def _checksums(files: EncoderFiles) -> bytes:
    return f"{checksum(files.graph)} {checksum(files.tokenizer)}".encode()


def _compile(spec: EncoderSpec, files: EncoderFiles) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from scorer.encoders.deberta import deberta_graph
    from scorer.encoders.graph import bert_graph, classifier_graph
    from scorer.encoders.hub import download

    config_file, tokenizer_file, weights_file = (
        download(spec.repository, spec.revision, name)
        for name in ("config.json", "tokenizer.json", "model.safetensors")
    )
    try:
        config, weights = json.loads(config_file.read_bytes()), load_file(weights_file)
    except (SafetensorError, ValueError) as error:
        raise ModelError(
            f"The download of the encoder {spec.repository} is damaged. Delete "
            f"{weights_file.parents[2]} and try again."
        ) from error
    try:
        if spec.layers:
            graph = bert_graph(weights, config, spec.layers)
        elif config["model_type"] == "deberta-v2":
            graph = deberta_graph(weights, config, LABELS)
        else:
            graph = classifier_graph(weights, config)
    except KeyError as error:
        raise ModelError(
            f"{spec.repository} cannot serve as an encoder, since it has no {error}. Choose a "
            "BERT, RoBERTa or MPNet model, and layers that it has."
        ) from error
    with replacing(files.graph) as scratch:
        scratch.write_bytes(graph.SerializeToString())
    with replacing(files.tokenizer) as scratch:
        scratch.write_bytes(tokenizer_file.read_bytes())
