import shutil
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

from indexer.arrays import unit_rows
from indexer.disk import cache_folder
from indexer.text.tokens import folded_tokens
from samples import SENTENCES
from scorer.encoders import open_encoder
from scorer.encoders.files import encoder_files
from scorer.systems import System

SPEC = System.named("default").encoder


@pytest.fixture(scope="module")
def encoder():
    return open_encoder(SPEC)


def encode(encoder, texts):
    tokens = [folded_tokens(text) for text in texts]
    return encoder.start(tokens, [range(len(text)) for text in tokens])()


def reference_embeddings(texts):
    """BERT in full precision, from the published weights and the tokenizer on whole texts."""
    weights, tokenizer = (
        hf_hub_download(SPEC.repository, name, revision=SPEC.revision)
        for name in ("model.safetensors", "tokenizer.json")
    )
    w, tokenizer = load_file(weights), Tokenizer.from_file(tokenizer)
    tokenizer.no_padding()

    def linear(x, name):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    for text in texts:
        ids = tokenizer.encode(text).ids
        x = w["embeddings.word_embeddings.weight"][ids]
        x = x + w["embeddings.position_embeddings.weight"][: len(ids)]
        x = norm(x + w["embeddings.token_type_embeddings.weight"][0], "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(6)):
            q, k, v = (
                linear(x, f"{layer}.attention.self.{part}").reshape(-1, 12, 32).swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            mixed = (
                (softmax(q @ k.swapaxes(1, 2) / 32**0.5, -1) @ v).swapaxes(0, 1).reshape(x.shape)
            )
            x = norm(
                x + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output"
            )
            wide = linear(x, f"{layer}.intermediate.dense")
            wide = wide * (1 + erf(wide / 2**0.5)) / 2
            x = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        yield x.mean(0)


def test_the_8_bit_graph_agrees_with_full_precision(encoder):
    ours = unit_rows(encode(encoder, SENTENCES).embeddings)
    reference = unit_rows(np.array(list(reference_embeddings(SENTENCES))))
    assert (ours * reference).sum(axis=1).min() > 0.985


def test_a_damaged_cache_is_compiled_again(tmp_path, monkeypatch):
    sound = encoder_files(SPEC).graph
    shutil.copytree(sound.parent, tmp_path / "encoders" / sound.parent.name)
    monkeypatch.setenv("SAMESENSE_CACHE", str(tmp_path))
    encoder_files(SPEC).graph.write_bytes(b"cut short")
    assert encoder_files(SPEC).graph.read_bytes() == sound.read_bytes()


def test_a_killed_compile_leaves_nothing_behind_for_good(encoder, tmp_path, monkeypatch):
    sound = encoder_files(SPEC).graph.parent
    monkeypatch.setenv("SAMESENSE_CACHE", str(tmp_path))
    program = (
        "import os; from scorer.encoders.files import *; os.fsync = lambda _: os._exit(9); "
        f"encoder_files({SPEC!r})"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    assert list(tmp_path.rglob("*.partial"))
    assert encoder_files(SPEC).graph.read_bytes() == (sound / "graph.onnx").read_bytes()
    assert not list(tmp_path.rglob("*.partial"))


def test_onnx_runtime_keeps_no_telemetry(encoder, run, tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    places = {"XDG_CACHE_HOME": str(tmp_path), "SAMESENSE_CACHE": str(cache_folder())}
    assert run("score", "a dog", "a cat", **places).returncode == 0
    assert not list(tmp_path.iterdir())
