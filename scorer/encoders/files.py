"""Getting an encoder's files: downloaded and compiled once, then read from the cache."""

import hashlib
import json
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path, PureWindowsPath

from indexer.arrays import Array
from indexer.disk import cache_folder, checksum, replacing
from indexer.errors import ModelError, UnavailableError
from scorer.encoders.modules import Modules
from scorer.encoders.tuning import read_tuning, tuned

_GRAPH_VERSION = 2
"""Part of the cache key: raise it when `graph.py` changes what it writes."""

LABELS = ("contradiction", "entailment", "neutral")
"""What a judge gives a logit for, in this order."""


@dataclass(frozen=True)
class EncoderSpec:
    """A pretrained model, and the layers that features read: none of a classifier."""

    repository: str
    """Its name on the Hugging Face Hub, or the absolute path of its folder."""
    revision: str
    """A commit, or a folder's `content_hash`."""
    layers: tuple[int, ...]
    verbatim: bool = False
    """Whether it reads texts as they were written, and not as lower-case words with no accents."""
    modules: Modules | None = field(default=None, repr=False)
    """Of a user's encoder, which is verbatim and is not rounded to 8 bits."""

    @property
    def is_folder(self) -> bool:
        return bool(PureWindowsPath(self.repository).anchor)  # whichever system saved the model

    @property
    def identity(self) -> str:
        """The same for two encoders whose vectors may be mixed, wherever their folders are."""
        whole = f"{'folder' if self.is_folder else self.repository}@{self.revision}"
        if self.modules in (None, Modules()):
            return whole
        *settings, overruled = astuple(self.modules)
        # Stored collections name a digest that has nothing for an empty `tokenizer`.
        return f"{whole}+{hashlib.sha256(repr((*settings, *overruled)).encode()).hexdigest()[:8]}"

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
    (6, 9, 12),
    verbatim=True,
)
INFERENCE = EncoderSpec(
    "cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d", ()
)
JUDGE = EncoderSpec(
    "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24", ()
)
TUNED_JUDGE = EncoderSpec("samesense/judge", "72d065c1d8c5", ())
"""`JUDGE` with the tuned weights in the package. The revision starts that file's SHA-256.

Saved models name the revision, so another tuning is a new file beside this one.
"""


@dataclass(frozen=True)
class EncoderFiles:
    graph: Path
    tokenizer: Path
    dense: Path | None = None


def encoder_files(spec: EncoderSpec) -> EncoderFiles:
    """The compiled encoder. The network is used only if the cache lacks a sound copy."""
    layers = ".".join(map(str, spec.layers))
    origin = "folder" if spec.is_folder else spec.repository.replace("/", "--")
    name = f"{origin}-{spec.revision[:12]}-{layers}{'-exact' * bool(spec.modules)}"
    folder = cache_folder() / "encoders" / f"{name}-v{_GRAPH_VERSION}"
    dense = folder / "dense.safetensors" if spec.modules else None
    files = EncoderFiles(folder / "graph.onnx", folder / "tokenizer.json", dense)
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


def content_hash(folder: Path, modules: Modules) -> str:
    """Of the files that are compiled. A model keeps the other settings, in `modules`."""
    digest = hashlib.sha256()
    for name in modules.files:
        with (folder / name).open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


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
    return " ".join(str(checksum(path)) for path in astuple(files) if path).encode()


def _originals(spec: EncoderSpec, modules: Modules) -> list[Path]:
    from scorer.encoders.hub import download

    if not spec.is_folder:
        return [download(spec.repository, spec.revision, name) for name in modules.files]
    paths = [Path(spec.repository, name) for name in modules.files]
    is_there = all(path.is_file() for path in paths)
    if not is_there or content_hash(Path(spec.repository), modules) != spec.revision:
        raise ModelError(
            f"The model's encoder was in {spec.repository}, which "
            f"{'has changed since' if is_there else 'no longer has it'}. Train the model again, or "
            "give a copy of that encoder to: samesense download --encoder FOLDER"
        )
    return paths


def _weights(path: Path) -> dict[str, Array]:
    import ml_dtypes  # noqa: F401 (it teaches numpy bfloat16)
    from safetensors.numpy import load_file

    return {name: array.astype("float32", copy=False) for name, array in load_file(path).items()}


def _compile(spec: EncoderSpec, files: EncoderFiles) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save
    from tokenizers import Tokenizer

    from scorer.encoders.deberta import deberta_graph
    from scorer.encoders.graph import ExactGraph, Graph, bert_graph, classifier_graph

    modules, tuning = spec.modules or Modules(), None
    if spec.repository == TUNED_JUDGE.repository:
        spec, tuning = JUDGE, read_tuning(spec.revision)
    config_file, tokenizer_file, weights_file, *dense_files = _originals(spec, modules)
    try:
        config, weights = json.loads(config_file.read_bytes()), _weights(weights_file)
        dense = {
            f"{name}.{key}": array
            for name, file in zip(modules.files[3:], dense_files, strict=True)
            for key, array in _weights(file).items()
        }
        if spec.modules:
            Tokenizer.from_buffer(tokenizer_file.read_bytes())
    except (SafetensorError, ValueError) as error:
        if spec.is_folder:
            raise ModelError(f"A file in {spec.repository} is damaged. Save it again.") from error
        raise ModelError(
            f"The download of the encoder {spec.repository} is damaged. Delete "
            f"{weights_file.parents[2 + bool(modules.root)]} and try again."
        ) from error
    try:
        if tuning:
            graph = deberta_graph(tuned(weights, tuning), config)
        elif spec.layers:
            graph = bert_graph(
                (ExactGraph if spec.modules else Graph)(weights, config), spec.layers
            )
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
    if files.dense:
        with replacing(files.dense) as scratch:
            scratch.write_bytes(save(dense))
