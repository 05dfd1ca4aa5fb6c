"""What every encoder promises. A table of vectors stands beside the transformer."""

from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest

from samples import SENTENCES, long_text
from scorer import train
from scorer.encoders import MINILM, STATIC, RememberingEncoder, open_encoder


@pytest.fixture(scope="module", params=["transformer", "verbatim", "table"])
def encoder(request):
    if request.param == "table":
        return open_encoder(STATIC)
    return open_encoder(replace(MINILM, verbatim=request.param == "verbatim"))


def encode(encoder, texts):
    tokens = [encoder.split(text) for text in texts]
    return encoder.start(tokens, [range(len(text)) for text in tokens])()


def test_each_wanted_token_gets_a_unit_state_and_each_text_a_vector(encoder):
    texts = [encoder.split("a zzxqj barks"), encoder.split("rain")]
    found = encoder.start(texts, [[1, 2], [0]])()
    assert found.states.shape == (3, len(encoder.spec.layers), encoder.width)
    assert np.linalg.norm(found.states, axis=2) == pytest.approx(1, abs=1e-3)
    assert found.salience.shape == (3,)
    assert found.embeddings.shape == (2, encoder.width)
    bare = encoder.start(texts)()
    assert len(bare.states) == 0
    assert np.array_equal(bare.embeddings, found.embeddings)


def test_the_end_of_a_long_text_counts(encoder):
    first, second = encode(
        encoder, [f"{long_text(900)} {end}" for end in ("tea", "war")]
    ).embeddings
    assert not np.array_equal(first, second)


def test_a_batch_changes_no_bit_of_a_texts_encoding(encoder):
    texts = [long_text(words, seed) for words in (8, 9, 700) for seed in range(4)]
    together = encode(encoder, texts)
    alone = [encode(encoder, [text]) for text in texts]
    assert np.array_equal(together.embeddings, np.concatenate([e.embeddings for e in alone]))
    assert np.array_equal(together.states, np.concatenate([e.states for e in alone]))


@pytest.mark.parametrize(("most_bytes", "forgotten"), [(10**9, 0), (0, len(SENTENCES))])
def test_remembered_encodings_are_the_same_to_the_bit(encoder, most_bytes, forgotten):
    remembering = RememberingEncoder(encoder, most_bytes)
    encode(remembering, SENTENCES)
    texts = ["Something new", *reversed(SENTENCES)]
    expected = encode(encoder, texts)
    with patch.object(encoder, "start", wraps=encoder.start) as start:
        found = encode(remembering, texts)
    assert len(start.call_args.args[0]) == 1 + forgotten
    for part, values in vars(expected).items():
        assert np.array_equal(getattr(found, part), values), part


def test_the_layers_above_train_score_and_mine_with_it(encoder, tmp_path):
    system = tmp_path / "mine.toml"
    system.write_text('features = ["embedding", "alignment"]\nlearner = { name = "kernel" }')
    pairs = [(a, b) for a, other in pairwise(SENTENCES) for b in (a, other)]
    rows = [(a, f"{b} {end}", 5 * (a == b)) for a, b in pairs for end in ("again", "too")]
    with patch("scorer.engine.extraction.open_encoder", return_value=encoder):
        scorer = train(rows, system=system).scorer
    texts = [*SENTENCES[2:5], f"{SENTENCES[2]} again"]
    (match,) = scorer.pairs(texts)
    assert (match.left, match.right) == (1, 4)
    assert scorer.explain(match.text1, match.text2).alignment
