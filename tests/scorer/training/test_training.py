import json
import random

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from samples import pairs_matched_by_time, write_tsv
from scorer import InputError, KnowledgeBaseWarning, ModelError, Scorer, info, train
from scorer.evaluation.metrics import auc
from scorer.files.sources import DataSet
from scorer.training.labels import to_targets

pytestmark = pytest.mark.slow

ROWS = pairs_matched_by_time(200)
UNSEEN = pairs_matched_by_time(100, seed=1)


def scores(scorer):
    return np.array([result.score for result in scorer.score_pairs(UNSEEN)])


def unseen_auc(scorer):
    return auc(scores(scorer), np.array([label for *_, label in UNSEEN]))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "time.model"
    return train(ROWS, path), path


def test_a_few_hundred_labels_teach_a_new_rule(trained, scorer):
    result, _ = trained
    assert result.held_out.helped
    assert result.held_out.metric == "auc"
    assert result.held_out.after > result.held_out.before
    assert unseen_auc(result.scorer) > unseen_auc(scorer) + 0.05


def test_a_saved_model_gives_the_same_scores(trained):
    result, path = trained
    loaded = Scorer.load(path)
    assert scores(loaded).tolist() == scores(result.scorer).tolist()
    assert loaded.signature == result.scorer.signature
    assert loaded.score("Same text", "Same text").score == 5


def test_training_can_build_on_a_users_model(trained, tmp_path):
    train(UNSEEN, tmp_path / "again.model", model=trained[1])
    assert info(tmp_path / "again.model").training_pairs[1:] == (200, 100)


def test_from_scratch_needs_no_shipped_model_and_records_its_store(
    small_store, tmp_path, monkeypatch
):
    monkeypatch.setattr("scorer.systems.model.SHIPPED", {})
    frame = pd.DataFrame(ROWS, columns=["question1", "question2", "is_duplicate"])
    result = train(frame, tmp_path / "own.model", from_scratch=True, store=small_store)
    assert result.held_out.baseline == "cosine"
    assert unseen_auc(result.scorer) > 0.9
    with pytest.warns(KnowledgeBaseWarning):
        assert info(tmp_path / "own.model").training_pairs == (200,)


def test_random_labels_do_not_help_even_when_pairs_repeat():
    chance = random.Random(0)
    noise = [(a, b, chance.uniform(0, 5)) for a, b, _ in ROWS[:80]]
    assert not train(noise + [(b, a, label) for a, b, label in noise]).held_out.helped


def test_distances_for_labels_get_a_warning():
    near = [(a, f"Well, {a}", 0) for a, _, _ in ROWS[:30]]
    assert "backwards" in train([*near, *((a, b, 1) for a, b, _ in ROWS[30:60])]).warnings[0]


@pytest.mark.parametrize(
    ("labels", "scale", "expected"),
    [
        ([0, 1], None, [0, 5]),
        ([1.2, 4.6], None, [1.2, 4.6]),
        ([0.4, 1.5, 2.6], None, [0.4, 1.5, 2.6]),
        ([0, 1, 2], None, [0, 2.5, 5]),
        ([1, 4, 7], None, [0, 2.5, 5]),
        ([-1, 0, 1], None, [0, 2.5, 5]),
        ([20, 80], (0, 100), [1, 4]),
        ([0.2, 1], (1, 0), [4, 0]),
    ],
)
def test_labels_on_any_scale(labels, scale, expected):
    data = DataSet("x", [row[:2] for row in ROWS[:60]], np.resize(labels, 60).astype(float))
    (targets,), _ = to_targets([data], scale)
    assert targets.labels[: len(labels)] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(a, b, 5) for a, b, _ in ROWS[:30]], "same label"),
        ([(a, b, int(n < 2)) for n, (a, b, _) in enumerate(ROWS)], "all but 2"),
        (ROWS[:8], "too few"),
        ([*ROWS[:40], ("a", "b", 11)], "row 41: the label 11 is far from the others"),
        (ROWS[:4] * 20, "4 different pairs"),
        ([*ROWS[:2], ("a", "b", "high")], "row 3: the label 'high' is not a number"),
        ([*ROWS[:2], ("a", "b", "nan")], "row 3"),
    ],
)
def test_labels_that_teach_nothing_are_refused(rows, message, tmp_path):
    with pytest.raises(InputError, match=rf"pairs\.tsv.*{message}"):
        train(write_tsv(tmp_path / "pairs.tsv", rows), tmp_path / "out.model")
    assert not (tmp_path / "out.model").exists()


def test_the_model_cannot_replace_the_training_file(tmp_path):
    path = write_tsv(tmp_path / "pairs.txt", ROWS)
    with pytest.raises(InputError, match="table"):
        train(path, path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:-1] + bytes([content[-1] ^ 1]),
        lambda content: content.replace(b"esa.cosine", b"esa.cosina"),
    ],
)
def test_a_damaged_model_is_refused(trained, tmp_path, damage):
    (tmp_path / "bad.model").write_bytes(damage(trained[1].read_bytes()))
    with pytest.raises(ModelError, match=r"bad\.model is damaged"):
        Scorer.load(tmp_path / "bad.model")


def test_a_newer_model_asks_for_an_upgrade(trained, tmp_path):
    with safe_open(trained[1], "numpy") as file:
        header = json.loads(file.metadata()["samesense"]) | {"version": 99}
    save_file(load_file(trained[1]), tmp_path / "new.model", {"samesense": json.dumps(header)})
    with pytest.raises(ModelError, match="Upgrade"):
        Scorer.load(tmp_path / "new.model")


def test_an_interrupted_save_leaves_the_old_model(trained, tmp_path, monkeypatch):
    def fail(path):
        raise KeyboardInterrupt

    (tmp_path / "old.model").write_bytes(b"the old one")
    monkeypatch.setattr("indexer.disk.flush_to_disk", fail)
    with pytest.raises(KeyboardInterrupt):
        trained[0].scorer.save(tmp_path / "old.model")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"the old one"]
