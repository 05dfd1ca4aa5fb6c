"""Getting an encoder's files: downloaded and compiled once, then read from the cache."""

import json
from dataclasses import dataclass
from pathlib import Path

from indexer.disk import cache_folder, checksum, replacing
from indexer.errors import UnavailableError

_GRAPH_VERSION = 2
"""Part of the cache key: raise it when `graph.py` changes what it writes."""


@dataclass(frozen=True)
class EncoderSpec:
    """A model on the Hugging Face Hub, and the layers that features read: none of a classifier."""

    repository: str
    revision: str
    layers: tuple[int, ...]

    @property
    def name(self) -> str:
        return f"{self.repository}@{self.revision[:7]}"


MINILM = EncoderSpec(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", (1, 3, 6)
)
MPNET = EncoderSpec(
    "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130", (12,)
)
INFERENCE = EncoderSpec(
    "cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d", ()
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
    try:
        if seal.read_bytes() == _checksums(files):
            return files
    except FileNotFoundError:
        pass
    folder.mkdir(parents=True, exist_ok=True)
    _compile(spec, files)
    with replacing(seal) as scratch:
        scratch.write_bytes(_checksums(files))
    return files


def _checksums(files: EncoderFiles) -> bytes:
    return f"{checksum(files.graph)} {checksum(files.tokenizer)}".encode()


def _compile(spec: EncoderSpec, files: EncoderFiles) -> None:
    from safetensors.numpy import load_file

    from scorer.encoders.graph import bert_graph, classifier_graph

    config = json.loads(_download(spec, "config.json").read_bytes())
    weights = load_file(_download(spec, "model.safetensors"))
    graph = (
        bert_graph(weights, config, spec.layers)
        if spec.layers
        else classifier_graph(weights, config)
    )
    with replacing(files.graph) as scratch:
        scratch.write_bytes(graph.SerializeToString())
    with replacing(files.tokenizer) as scratch:
        scratch.write_bytes(_download(spec, "tokenizer.json").read_bytes())


def _download(spec: EncoderSpec, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(spec.repository, name, revision=spec.revision))
    except Exception as error:  # the hub client's errors share no narrower base
        raise UnavailableError(
            f"Could not download {name} of the encoder {spec.repository} from huggingface.co "
            f"({type(error).__name__}). The first use needs the network: connect and try again, "
            f"or copy {cache_folder()} from a machine that has run: samesense download"
        ) from error
