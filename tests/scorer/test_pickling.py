"""Pickles, copies, processes and threads."""

import copy
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from indexer import build_index
from samples import SENTENCES, pairs_matched_by_time
from scorer import (
    Featurizer,
    InputError,
    KnowledgeBaseWarning,
    ModelError,
    PairRegressor,
    Scorer,
    info,
    train,
)

pytestmark = pytest.mark.slow

PAIR = ("Ship 12 crates on 3 May", "Do not ship twelve crates on May 8th")
LABELLED = pairs_matched_by_time(40, 0)
SMALL = 2000


def unpickled(value):
    return pickle.loads(pickle.dumps(value))


TWINS = [unpickled, copy.copy, copy.deepcopy]


@pytest.fixture(scope="module")
def training():
    return train(LABELLED)


@pytest.mark.parametrize("twin", TWINS)
def test_a_scorers_twin_scores_the_same(shipped, twin):
    other = twin(twin(shipped))
    assert other is not shipped
    assert (other.signature, other.score(*PAIR)) == (shipped.signature, shipped.score(*PAIR))
    assert len(pickle.dumps(other)) < SMALL
    assert not hasattr(other, "scoer")


def test_a_pickle_depends_on_neither_the_working_folder_nor_the_environment(
    training, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    copy.deepcopy(training.scorer._engine.model).save(tmp_path / "my.model")
    original = Scorer.load("my.model", "mine", create=True)
    faq = original.collection("faq", create=True)
    faq.add(SENTENCES)
    monkeypatch.chdir("/")
    monkeypatch.setenv("SAMESENSE_MODEL", "precise")
    monkeypatch.setenv("SAMESENSE_STORE", "elsewhere")
    assert len(pickle.dumps((original, faq))) < SMALL
    assert unpickled(original).score(*PAIR) == original.score(*PAIR)
    assert [found.texts for found in unpickled(original).collections()] == [len(SENTENCES)]
    assert unpickled(faq).search(SENTENCES[3])[0].text == SENTENCES[3]


def test_a_model_that_no_file_holds_travels_whole(training):
    other = unpickled(training)
    assert other.scorer.score(*PAIR) == training.scorer.score(*PAIR)
    assert other.held_out == training.held_out


def test_a_pickle_never_scores_with_another_model(scorer, tmp_path):
    trained = train(LABELLED, path := tmp_path / "my.model").scorer
    earlier = pickle.dumps(trained)
    assert len(earlier) < SMALL
    scorer.save(path)
    assert unpickled(trained).score(*PAIR) == trained.score(*PAIR) != scorer.score(*PAIR)
    stale = pickle.loads(earlier)  # an error here would hang a pool
    with pytest.raises(ModelError, match="is now another model"):
        stale.score(*PAIR)


@pytest.mark.filterwarnings("ignore:The model was trained with another")
def test_a_pickle_says_when_its_store_was_rebuilt(small_store, corpus, tmp_path):
    store = shutil.copytree(small_store, tmp_path / "store")
    other = unpickled(Scorer.load(store=store))
    (fewer := tmp_path / "fewer.jsonl").write_text(corpus.read_text().split("\n", 1)[1])
    build_index(fewer, store)
    with pytest.warns(KnowledgeBaseWarning, match="rebuilt"):
        other.score(*PAIR)


def test_feature_tables_and_estimators_survive():
    featurizer = Featurizer.load()
    assert len(pickle.dumps(featurizer)) < SMALL
    pairs = [row[:2] for row in LABELLED]
    regressor = PairRegressor().fit(pairs, [row[2] for row in LABELLED])
    expected = regressor.predict([PAIR])
    for twin in TWINS:
        assert twin(featurizer).features([PAIR]).equals(featurizer.features([PAIR]))
        assert twin(regressor).predict([PAIR]) == expected


def test_every_result_can_be_pickled_and_copied(scorer, tmp_path):
    faq = Scorer.load(store=tmp_path, create=True).collection("faq", create=True)
    faq.add(SENTENCES)
    with pytest.raises(InputError) as refusal:
        scorer.score(1, 2)
    results = [
        scorer.score(*PAIR),
        scorer.explain(*PAIR),
        scorer.evaluate(LABELLED),
        scorer.threshold(LABELLED, 0.5),
        faq.search("owls"),
        info(),
    ]
    for twin in TWINS:
        assert twin(results) == results
        assert twin(results[1]).to_html() == results[1].to_html()
        assert repr(twin(refusal.value)) == repr(refusal.value)


@pytest.mark.parametrize("kind", ["frame", "csv", "jsonl", "parquet", "xlsx"])
def test_the_twin_of_a_mined_list_still_has_its_rows(scorer, kind, tmp_path):
    source = frame = pd.DataFrame({"text": ["oak desk", "Oak desk", "owls"], "stock": [1, 2, 3]})
    if kind != "frame":
        source = tmp_path / f"list.{kind}"
        writers = {"csv": frame.to_csv, "parquet": frame.to_parquet, "xlsx": frame.to_excel}
        if kind in writers:
            writers[kind](source, index=False)
        else:
            frame.to_json(source, orient="records", lines=True)
    matches, cleaned = scorer.pairs(source), scorer.dedupe(source)
    ids = [0, 1] if kind == "frame" else [1, 2]  # a frame's rows are known by its index
    for twin in TWINS:
        assert twin(matches).to_frame()[["left", "right"]].to_numpy().tolist() == [ids]
        twin(cleaned).save(tmp_path / "clean.xlsx")
        assert pd.read_excel(tmp_path / "clean.xlsx")["stock"].tolist() == [1, 3]


def test_threads_share_a_scorer_that_has_yet_to_load(scorer):
    other = unpickled(scorer)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(other.score, SENTENCES, SENTENCES[::-1]))
    assert found == list(map(scorer.score, SENTENCES, SENTENCES[::-1]))


_PROGRAM = """
import multiprocessing, sys, threading
from functools import partial
import joblib
from scorer import Scorer, StoreError, train

def work(scorer, faq, number):
    texts = ["oak desk", "desk, oak", f"{number} owls hunt at dusk"]
    labelled = [(f"{n} owls", f"{n % 3} owls", n % 5) for n in range(20)]
    return (
        scorer.explain(*texts[1:]).score,
        [(match.left, match.right) for match in scorer.pairs(texts, threshold=3)],
        faq.search(texts[2])[0].text,
        number or round(train(labelled).scorer.score(*texts[1:]).score, 2),
    )

def keep_busy():
    while not is_over.is_set():
        task(9)

if __name__ == "__main__":
    scorer = Scorer.load(store="mine", create=True)
    faq = scorer.collection("faq", create=True)
    faq.add(["pine shelf", "Owls hunt at night"])
    task, is_over = partial(work, scorer, faq), threading.Event()
    expected = list(map(task, range(4)))
    (busy := threading.Thread(target=keep_busy, daemon=True)).start()
    for method, tasks_each in [("fork", 1), ("spawn", None)]:
        with multiprocessing.get_context(method).Pool(2, maxtasksperchild=tasks_each) as pool:
            assert pool.map_async(task, range(4), 1).get(200) == expected
            try:
                pool.apply_async(scorer.collection, ["absent"]).get(200)
            except StoreError as error:
                print(method, type(error).__name__)
        is_over.set()
    busy.join()
    for backend in ("loky", "threading"):
        run = joblib.Parallel(2, backend=backend, timeout=200)
        print(backend, run(joblib.delayed(task)(n) for n in range(1, 4)) == expected[1:])
"""


def test_workers_of_every_kind_agree_with_a_parent_that_has_done_it_all(scorer, tmp_path):
    (tmp_path / "program.py").write_text(_PROGRAM)
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "program.py"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert finished.stderr == ""
    assert finished.stdout.splitlines() == [
        "fork NoCollectionError",
        "spawn NoCollectionError",
        "loky True",
        "threading True",
    ]
