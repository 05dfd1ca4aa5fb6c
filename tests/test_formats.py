"""What each released format wrote must still open. Add a folder for a new version; change none."""

import json
import shutil
from pathlib import Path

import pytest

from samples import ARTICLES, SENTENCES, titles_for
from scorer import Columns, Scorer, info
from scorer.systems import Model

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).with_name("formats")
TRAINED = sorted(m for s in RELEASED.glob("*/scores.jsonl") for m in s.parent.glob("*.model"))


@pytest.fixture(params=["1"])
def saved(request, tmp_path):
    return shutil.copytree(RELEASED / request.param, tmp_path / "saved")


def test_the_store_opens(saved):
    assert info(saved / "default.model", saved / "store", verify=True).articles == len(ARTICLES)
    assert titles_for(saved / "store", "kitten") == ["Cat"]


@pytest.mark.filterwarnings("ignore::scorer.SmallInputWarning")
def test_the_models_give_the_scores_that_they_gave(saved):
    expected = json.loads((saved / "expected.json").read_bytes())
    for model, scores in expected["scores"].items():
        results = Scorer.load(saved / model, saved / "store").score_pairs(expected["pairs"])
        assert [result.score for result in results] == pytest.approx(scores, abs=0.05), model


def test_a_model_with_its_own_encoder_still_suits_its_collections():
    spec = Model.load(RELEASED / "model-3" / "own-encoder.model").system.encoder
    assert spec.identity == (
        "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41+24f27ec2"
    )


def test_the_collection_is_whole_and_takes_more(saved):
    faq = Scorer.load(saved / "default.model", saved / "store").collection("faq")
    assert {hit.text for hit in faq.search("password", top=20)} == set(SENTENCES)
    faq.add([{"id": "new", "text": "Owls hunt at dusk", "team": "b"}])
    found = faq.search("password", where={"team": "b"})
    assert {hit.id for hit in found} == {"t1", "t3", "t5", "t7", "t9", "new"}
    assert faq.dedupe([SENTENCES[0], "Bees make honey"], add=True).added == 1


def test_a_collection_of_records_knows_its_columns_and_its_lists(tmp_path):
    saved = shutil.copytree(RELEASED / "collection-2", tmp_path / "saved")
    shops = Scorer.load(store=saved / "store").collection("shops")
    (hit,) = shops.search({"name": "Zinc Bar", "town": "York"}, 1)
    assert (hit.agreed, hit.columns["team"]) == (("name", "town"), "b")
    again = shops.dedupe(saved / "shops.csv", add=True, columns=Columns(text=["name", "town"]))
    assert (len(again.kept), again.added, len(shops)) == (0, 0, 3)


@pytest.mark.filterwarnings("ignore::scorer.SmallInputWarning")
@pytest.mark.parametrize("model", TRAINED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_model_that_a_user_trained_keeps_its_scores(model):
    lines = model.with_name("scores.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    results = Scorer.load(model).score_pairs([(row["text1"], row["text2"]) for row in rows])
    expected = [row["scores"][model.name] for row in rows]
    moves = [abs(result.score - score) for result, score in zip(results, expected, strict=True)]
    # Features keep their meanings but not their code, so a corrected reading may move a few scores.
    assert sum(move > 0.05 for move in moves) <= 0.05 * len(moves), moves


def test_a_released_file_of_decisions_is_obeyed(scorer):
    saved = RELEASED / "5a1511e"
    columns, decisions = Columns(all_columns=True), saved / "decisions.csv"
    result = scorer.dedupe(saved / "customers.csv", columns=columns, decisions=decisions)
    assert result.kept == ("1", "2", "4", "5")


def test_a_file_of_decisions_gives_columns_their_roles(scorer):
    saved = RELEASED / "decisions-2"
    columns, decisions = Columns(all_columns=True), saved / "decisions.csv"
    result = scorer.dedupe(saved / "customers.csv", columns=columns, decisions=decisions)
    assert result.kept == ("1", "3", "4", "5", "6")
    assert (result.cut.roles["town"], result.cut.roles["joined"]) == ("must agree", "may differ")
    assert "source" not in result.cut.roles


@pytest.mark.parametrize(("name", "judges_all"), [("close-pairs", False), ("all-pairs", True)])
def test_a_model_names_its_tuned_judge_and_the_pairs_that_it_reads(name, judges_all):
    model = Model.load(RELEASED / "tuned-judge" / f"{name}.model")
    judge = model.system.judge
    assert (judge.repository, judge.revision) == ("samesense/judge", "72d065c1d8c5")
    assert model.system.judges_all == judges_all
    assert [stage.learner for stage in model.stages] == ["kernel", "verdict"]
    assert model.calibration is not None


def test_an_add_that_was_killed_is_finished(tmp_path):
    saved = shutil.copytree(RELEASED / "collection-2-unfinished", tmp_path / "saved")
    seen = Scorer.load(store=saved / "store").collection("seen")
    result = seen.dedupe(saved / "new.txt", add=True)
    assert (len(result.kept), result.added, len(seen)) == (3, 2, 3)


def test_a_decision_finds_long_texts_by_their_digests(fast):
    saved = RELEASED / "decisions-2-long"
    leaks, dry, drips = (saved / "notes.txt").read_text().splitlines()
    result = fast.dedupe([dry, leaks, drips], decisions=saved / "decisions.csv", threshold=5)
    assert [(row.id, row.kept) for row in result.dropped] == [(3, 2)]
