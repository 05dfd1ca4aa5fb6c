"""A model names all that its features read, so that new shipped weights cannot move its scores."""

import itertools
import json
import shutil
from pathlib import Path

import pytest
from safetensors import safe_open

from samples import SENTENCES, pairs_matched_by_time
from scorer import ModelError, Scorer, train
from scorer.aligners import editions
from scorer.encoders import INFERENCE, JUDGE, MINILM, MPNET, TUNED_JUDGE, EncoderSpec
from scorer.systems import Model, system

FORMAT_1 = Path(__file__).parents[2] / "formats" / "22076a9"
PAIRS = list(itertools.pairwise(SENTENCES))


def scores(scorer):
    return [result.score for result in scorer.score_pairs(PAIRS)]


@pytest.fixture
def weights_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(editions, "FOLDER", shutil.copytree(editions.FOLDER, tmp_path / "weights"))
    editions.load_edition.cache_clear()
    return editions.FOLDER


def test_format_1_gets_the_encoders_of_its_time_and_is_saved_whole(tmp_path, monkeypatch):
    newer = EncoderSpec("someone/newer", "0" * 40, (1, 2))
    for key, (need, _) in system._ENCODERS.items():
        monkeypatch.setitem(system._ENCODERS, key, (need, newer))
    old = Model.load(FORMAT_1 / "from-scratch-precise.model")
    assert old.system.encoders == [MINILM, MPNET, INFERENCE]
    old.save(tmp_path / "again.model")
    with safe_open(tmp_path / "again.model", "numpy") as file:
        header = json.loads(file.metadata()["samesense"])
    assert (header["version"], header["system"]["judge"]["revision"]) == (2, INFERENCE.revision)
    assert Model.load(tmp_path / "again.model").fingerprint == old.fingerprint


def test_the_signature_names_every_encoder(precise):
    assert all(spec.name in precise.signature for spec in (MINILM, TUNED_JUDGE))
    released = Scorer.load(FORMAT_1.with_name("5a1511e") / "from-precise.model")
    assert all(spec.name in released.signature for spec in (MINILM, MPNET, JUDGE))


def test_new_aligner_weights_reach_new_models_only(weights_folder, monkeypatch):
    before = Scorer.load(FORMAT_1 / "nuig-m5all3.model")
    expected = scores(before)
    for aligner, edition in editions.NEWEST.items():
        changed = {name: -array for name, array in editions.load_edition(aligner, edition).items()}
        monkeypatch.setitem(editions.NEWEST, aligner, editions.add_edition(aligner, changed))
    after = Scorer.load(FORMAT_1 / "nuig-m5all3.model")
    assert (scores(after), after.signature) == (expected, before.signature)
    new = train(pairs_matched_by_time(30), system="nuig-m5all3").scorer
    assert f"jacana:{editions.NEWEST['jacana']}" in new.signature.split("|")
    assert system.System.named("nuig-m5dom2").resources["bilstm"] == editions.NEWEST["bilstm"]


def test_changed_weights_are_refused(weights_folder):
    for path in weights_folder.glob("jacana-*"):
        path.write_bytes(path.read_bytes()[:-1] + b"!")
    with pytest.raises(ModelError, match=r"needs the weights jacana-\w+.safetensors"):
        scores(Scorer.load(FORMAT_1 / "nuig-m5all3.model"))


def test_the_starter_is_the_one_that_the_released_bilstm_was_fitted_to(starter):
    old = Model.load(FORMAT_1.with_name("1") / "nuig-m5dom2.model")
    assert old.system.resources["starter"] == starter.manifest.fingerprint


def test_training_builds_on_an_old_model_though_its_system_has_changed(tmp_path, monkeypatch):
    (changed := tmp_path / "default.toml").write_text(
        'features = ["embedding"]\nlearner = { name = "linear" }'
    )
    monkeypatch.setitem(system.BUILT_IN, "default", changed)
    old = FORMAT_1 / "from-scratch.model"
    training = train(pairs_matched_by_time(30), model=old, system="default")
    assert training.held_out.baseline == "model"
