"""Users' own encoders. scripts/tools/tiny_encoders.py made these, and the vectors to expect."""

import json
import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from samples import SENTENCES, pairs_matched_by_time
from scorer import InputError, ModelError, Scorer, UnavailableError, download, train
from scorer.encoders import MINILM, MULTILINGUAL, embeddings, open_encoder
from scorer.encoders.published import describe_encoder
from scorer.systems import Model

pytestmark = pytest.mark.slow

TINY = Path(__file__).parents[2] / "formats" / "encoders"
EXPECTED = json.loads((TINY / "expected.json").read_bytes())
LABELLED = pairs_matched_by_time(60)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMESENSE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(TINY / "bert", tmp_path / "mine")


@pytest.fixture
def system(tmp_path):
    (path := tmp_path / "plain.toml").write_text(
        'features = ["embedding", "alignment", "difference"]\n[learner]\nname = "kernel"'
    )
    return path


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | settings))


def encode(encoder, texts):
    tokens = list(map(encoder.split, texts))
    return encoder.start(tokens, [range(len(its)) for its in tokens])()


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_vectors_agree_with_sentence_transformers(family):
    encoder = open_encoder(describe_encoder(TINY / family))
    texts, vectors = zip(*EXPECTED[family].items(), strict=True)
    found = encode(encoder, texts).embeddings
    assert found == pytest.approx(np.array(vectors), abs=2e-3)
    assert encoder.width == found.shape[1]
    assert encode(encoder, texts[1:2]).embeddings[0] == pytest.approx(found[1], abs=1e-5)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_nothing_past_the_window_is_cut(family):
    encoder = open_encoder(describe_encoder(TINY / family))
    found = encode(encoder, [f"{'the cat is ' * 50}{end}" for end in ("the", "cat")])
    assert len(found.states) == 2 * 151
    assert np.abs(found.embeddings[0] - found.embeddings[1]).max() > 1e-4


def test_words_keep_their_own_states_after_a_prompt():
    prompted, plain = (open_encoder(describe_encoder(TINY / "bert", p)) for p in ("is: ", None))
    assert encode(prompted, ["the cat sat"]).states == pytest.approx(
        encode(plain, ["is: the cat sat"]).states[2:], abs=1e-3
    )


@pytest.mark.parametrize(
    ("family", "settings", "text", "read_as"),
    [
        ("bert", {"do_lower_case": True}, "The Cat", "the cat"),
        ("bert", {"strip_accents": True}, "thé cät", "the cat"),
        ("mpnet", {"strip_accents": False}, "the cät", "the \u2603"),  # both are unknown
        (
            "bert",
            {"do_lower_case": True, "tokenizer_class": "PreTrainedTokenizerFast"},
            "Cat",
            "Cat",
        ),
    ],
)
def test_the_tokenizers_config_overrules_its_file(
    tmp_path, system, family, settings, text, read_as
):
    folder = shutil.copytree(TINY / family, tmp_path / "changed")
    change(folder / "tokenizer_config.json", **settings)
    spec, usual = describe_encoder(folder), describe_encoder(TINY / family)
    expected = embeddings(open_encoder(usual), [read_as])
    assert embeddings(open_encoder(spec), [text]) == pytest.approx(expected, abs=1e-5)
    assert (spec.identity == usual.identity) == ("tokenizer_class" in settings)
    train(LABELLED, tmp_path / "my.model", system=system, encoder=folder)
    assert Model.load(tmp_path / "my.model").system.encoder == spec


def test_a_prompt_is_chosen_by_name_or_given():
    specs = [describe_encoder(TINY / "roberta", prompt) for prompt in (None, "other", "the ", "")]
    assert [spec.modules.prompt for spec in specs] == ["query: ", "is:", "the ", ""]
    assert len({spec.identity for spec in specs}) == 4
    assert embeddings(open_encoder(specs[0]), ["", "\u200b"]).shape == (2, 16)
    with pytest.raises(InputError, match="shorter"):
        open_encoder(describe_encoder(TINY / "roberta", "z" * 60))
    with pytest.raises(InputError, match="--encoder"):
        train(LABELLED, prompt="query: ")


def test_weights_in_half_precision_and_under_older_names_are_read(folder):
    older = {
        f"bert.{name}".replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): its
        for name, its in load_file(folder / "model.safetensors").items()
    }
    save_file(
        {n: a.astype(ml_dtypes.bfloat16) for n, a in older.items()}, folder / "model.safetensors"
    )
    texts, vectors = zip(*EXPECTED["bert"].items(), strict=True)
    found = embeddings(open_encoder(describe_encoder(folder)), texts)
    assert found == pytest.approx(np.array(vectors), abs=0.02)


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [
        ("config.json", {"model_type": "t5"}, r"architecture is t5.*Choose .* BERT, RoBERTa"),
        ("config.json", {"auto_map": {"AutoModel": "own.Bert"}}, r"own code \(own.Bert\)"),
        ("config.json", {"position_embedding_type": "alibi"}, "position_embedding_type alibi"),
        ("config.json", {"hidden_act": "relu"}, "hidden_act relu"),
        ("1_Pooling/config.json", {"pooling_mode": "median"}, "pools by median"),
        ("2_Dense/config.json", {"activation_function": "torch.nn.Mish"}, "activation Mish"),
        ("2_Dense/config.json", {"module_input_name": "token_embeddings"}, "the text's vector"),
    ],
)
def test_what_we_cannot_compute_is_refused_before_anything_is_read(folder, file, settings, message):
    change(folder / file, **settings)
    with pytest.raises(ModelError, match=message):
        train("no such table.csv", encoder=folder)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("modules.json", '[{"type": "own.Module", "path": ""}]', "own code"),
        ("modules.json", '[{"type": "sentence_transformers.models.LSTM", "path": ""}]', "LSTM"),
        ("modules.json", "[{", "damaged"),
        ("model.safetensors", None, "no model.safetensors.*never read"),
        ("model.safetensors", "cut short", "damaged"),
        ("tokenizer.json", "{}", "damaged"),
        ("config.json", None, "no config.json"),
    ],
)
def test_a_folder_that_is_not_whole_is_explained(folder, file, content, message):
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    with pytest.raises(ModelError, match=message):
        download(encoder=folder)


def test_a_saved_model_holds_to_the_encoder_that_it_was_trained_with(folder, system, cache):
    path, pair = folder.with_name("my.model"), SENTENCES[:2]
    training = train(LABELLED, path, system=system, encoder=folder)
    assert training.held_out.baseline == "cosine"
    assert len(Model.load(path).system.encoder.revision) == 64
    score = training.scorer.explain(*pair).score
    assert training.scorer.vectors(pair).matrix.shape == (2, 12)
    copy = shutil.copytree(folder, folder.with_name("copy"))
    change(folder / "config.json", layer_norm_eps=0.1)
    assert Scorer.load(path).score(*pair).score == pytest.approx(score)
    shutil.rmtree(cache)
    with pytest.raises(ModelError, match=r"has changed since.*download --encoder"):
        Scorer.load(path)
    download(encoder=copy)
    assert Scorer.load(path).score(*pair).score == pytest.approx(score)
    for encoder, stages in [(copy, 2), (folder, 1)]:
        train(LABELLED, again := path.with_name("again.model"), model=path, encoder=encoder)
        assert len(Model.load(again).stages) == stages


def test_train_says_when_the_model_does_not_beat_the_cosine(folder, system):
    pairs = [(a, b) for a in SENTENCES for b in SENTENCES if a < b]
    first, second = (
        embeddings(open_encoder(describe_encoder(folder)), t) for t in zip(*pairs, strict=True)
    )
    rows = [
        (*pair, label)
        for pair, label in zip(pairs, (first * second).sum(axis=1).tolist(), strict=True)
    ]
    (warning,) = train(rows, system=system, encoder=folder, scale=(-1, 1)).warnings
    assert "does not beat the plain cosine" in warning
    with pytest.raises(InputError, match="runs no network"):
        train(rows, model="fast", encoder=folder)


def test_a_name_on_the_hub_is_pinned_to_its_commit():
    try:
        spec = describe_encoder(f"all-MiniLM-L6-v2@{MINILM.revision}")
    except UnavailableError:
        pytest.skip("needs the hub")
    assert (spec.repository, spec.revision, spec.layers) == (
        MINILM.repository,
        MINILM.revision,
        (1, 3, 6),
    )
    assert (spec.modules.window, spec.modules.head) == (256, (("Normalize", ""),))
    assert spec.identity != MINILM.identity == f"{MINILM.repository}@{MINILM.revision}"
    shipped = describe_encoder(f"{MULTILINGUAL.repository}@{MULTILINGUAL.revision}")
    assert shipped.identity == MULTILINGUAL.identity
