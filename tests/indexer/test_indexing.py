import fcntl
import gzip
import json
import math
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from indexer import InputError, StoreError, UnavailableError, build_index
from indexer.corpus.page import Page
from indexer.job.chunks import invert
from indexer.starter import STARTER_FOLDER, prune
from indexer.stores import store_at
from indexer.stores.embedded import postings
from indexer.stores.workspace import locked_workspace
from indexer.text.language import ENGLISH
from samples import random_texts, titles_for, write_corpus

pytestmark = pytest.mark.slow


@pytest.fixture
def store(small_store, tmp_path):
    return shutil.copytree(small_store, tmp_path / "store")


def test_concepts_are_the_top_1000_under_bm25(tmp_path):
    texts = random_texts(1500)
    build_index(write_corpus(tmp_path / "c.jsonl", texts), tmp_path / "store")
    documents = [Counter(text.split()) for text in texts]
    mean_length = sum(document.total() for document in documents) / len(documents)
    query = ["w0", "w7", "w7", "w150", "unknown"]
    df = {term: sum(term in document for document in documents) for term in query}

    def score(document):
        length = document.total()
        if length >= 24:
            shift = max((length - 24).bit_length() - 4, 0)
            length = 24 + ((length - 24) >> shift << shift)
        norm = 1.2 * (0.25 + 0.75 * length / mean_length)
        return sum(
            math.log(1 + (1500 - df[t] + 0.5) / (df[t] + 0.5)) * document[t] / (document[t] + norm)
            for t in query
        )

    scores = np.array([score(document) for document in documents])
    best = sorted(sorted(range(1500), key=lambda number: (-scores[number], number))[:1000])
    (vector,) = store_at(tmp_path / "store").knowledge_base().concepts([query])
    assert vector.articles.tolist() == best
    assert vector.weights == pytest.approx(scores[best] / np.linalg.norm(scores[best]), rel=1e-4)


def test_a_shortlist_gives_exactly_what_scoring_every_posting_gives(tmp_path, monkeypatch):
    texts = random_texts(400)
    build_index(write_corpus(tmp_path / "c.jsonl", texts + texts[:200]), tmp_path / "store")
    knowledge = store_at(tmp_path / "store").knowledge_base()
    queries = [text.split()[: 1 + at % 40] for at, text in enumerate(texts)]
    queries += [[], ["unknown"], ["unknown", "w3"], ["w0"] * 5000 + ["w150"]]
    monkeypatch.setattr("indexer.stores.bm25.TOP_CONCEPTS", 7)
    monkeypatch.setattr(postings, "_GROUPS", 128)

    def found(long_postings, sorting_cost):
        monkeypatch.setattr(postings, "_LONG_POSTINGS", long_postings)
        monkeypatch.setattr(postings, "_SORTING_COST", sorting_cost)
        return [(v.articles.tolist(), v.weights.tolist()) for v in knowledge.concepts(queries)]

    every = found(math.inf, math.inf)
    assert [len(articles) for articles, _ in every[-4:]] == [0, 0, 7, 7]
    assert found(math.inf, 0) == every
    assert found(0, 0) == every
    knowledge._postings._impacts = None  # as in a store of an earlier release
    assert found(0, 0) == every


def test_a_released_store_has_no_impacts_and_still_shortlists(monkeypatch):
    monkeypatch.setattr(postings, "_LONG_POSTINGS", 0)
    assert titles_for(Path(__file__).parents[1] / "formats" / "1" / "store", "kitten") == ["Cat"]


def test_terms_are_cut_at_any_space_as_they_are_when_scoring():
    text = "Isn't 1,200.5\u00a0km—far?\x1cCafe\u0301s, a_b ½ the\n(dog's)\u2009x² " + "z" * 30
    arrays = invert([Page("Dogs' day", text)], False, ENGLISH).arrays
    terms = [term.decode() for term in arrays["terms"][arrays["tokens.values"]]]
    assert terms == ENGLISH.terms_of(f"Dogs' day {text}")


def test_many_small_chunks_give_the_same_store_as_one(tmp_path, monkeypatch):
    corpus = write_corpus(tmp_path / "c.jsonl", random_texts(200))
    whole = build_index(corpus, tmp_path / "whole")
    monkeypatch.setattr("indexer.job.run.CHUNK_CHARACTERS", 3000)
    monkeypatch.setattr("indexer.job.merge.POSTINGS_AT_ONCE", 1000)
    monkeypatch.setattr("indexer.job.cooccurrence.ROWS_AT_ONCE", 70)
    assert build_index(corpus, tmp_path / "pieces").manifest == whole.manifest
    one, many = (
        json.loads((tmp_path / name / "manifest.json").read_text()) for name in ("whole", "pieces")
    )
    assert one["files"] == many["files"]


def test_pmi_counts_pairs_within_the_window_of_one_article(tmp_path):
    build_index(write_corpus(tmp_path / "c.jsonl", ["b c d1 e f g", "b c"]), tmp_path / "store")
    knowledge = store_at(tmp_path / "store").knowledge_base()
    # 14 pairs in the first article and 1 in the second, each counted both ways: 30 in all.
    # b is in 5 of them and c in 6; they are together twice. b and g are five apart.
    pmi = knowledge.pmi(["b", "unknown"], ["c", "g", "unknown"])
    assert pmi == pytest.approx(np.array([[math.log(2 * 30 / (5 * 6)), 0, 0], [0, 0, 0]]), abs=1e-3)


def test_the_starter_knows_related_words_and_fits_its_budget(starter):
    guitar, violin, tax = starter.vectors("lsa", ["guitar", "violin", "tax"])
    assert guitar @ violin > guitar @ tax + 0.3
    assert "Guitar" in titles_for("starter", "guitar")
    assert sum(path.stat().st_size for path in STARTER_FOLDER.rglob("*")) <= 30e6


def test_pruning_keeps_the_corpus_statistics_and_the_best_postings(tmp_path, monkeypatch):
    build_index(write_corpus(tmp_path / "c.jsonl", random_texts(200)), tmp_path / "full")
    monkeypatch.setattr(prune, "POSTINGS_OF_TERM", 5)
    prune.prune(tmp_path / "full", tmp_path / "pruned")
    full, pruned = (store_at(tmp_path / name).knowledge_base() for name in ("full", "pruned"))
    assert pruned.document_frequencies(["w3"]) == full.document_frequencies(["w3"])
    (every,), (kept,) = full.concepts([["w3"]]), pruned.concepts([["w3"]])
    assert set(kept.articles) == set(every.articles[np.argsort(-every.weights, kind="stable")[:5]])


def test_folders_gzip_and_repeated_sources(corpus, small_store, tmp_path):
    lines = corpus.read_bytes().splitlines(keepends=True)
    (tmp_path / "in" / "deep").mkdir(parents=True)
    (tmp_path / "in" / "a.jsonl").write_bytes(
        b"\xef\xbb\xbf" + b"".join(lines[:3]) + b'\n{"text": " "}'
    )
    (tmp_path / "in" / "deep" / "b.jsonl.gz").write_bytes(gzip.compress(b"".join(lines[3:])))
    stages = set()
    report = build_index(
        [tmp_path / "in", tmp_path / "in" / "a.jsonl"],
        tmp_path / "store",
        progress=lambda stage, *_: stages.add(stage),
    )
    assert report.manifest == store_at(small_store).knowledge_base().manifest
    assert report.skipped == {"empty": 1}
    assert "Reading articles" in stages


def test_a_corpus_of_one_word_indexes(tmp_path):
    build_index(write_corpus(tmp_path / "c.jsonl", ["guitar"]), tmp_path / "store")
    assert titles_for(tmp_path / "store", "guitar") == ["guitar"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"text": "fine"}\n{"text": "cut sh', r"a\.jsonl, line 2: not valid JSON"),
        ("a.jsonl", b'{"title": "no text"}', 'line 1: no "text"'),
        ("a.jsonl", b'{"text": "caf\xe9"}', "line 1: not UTF-8"),
        ("a.jsonl", b"", "No article"),
        (
            "a.jsonl.gz",
            gzip.compress(b'{"text": "fine"}\n' * 50, mtime=0)[:-9],
            "truncated or damaged",
        ),
    ],
)
def test_a_failed_build_names_the_cause_and_leaves_the_store_whole(
    store, tmp_path, name, content, message
):
    before = sorted(store.rglob("*"))
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        build_index(tmp_path / name, store)
    assert sorted(store.rglob("*")) == before
    assert titles_for(store, "kitten") == ["Cat"]


@pytest.mark.parametrize("stage", ["Reading articles", "Merging the index", "Saving"])
def test_a_killed_build_leaves_the_store_whole(store, tmp_path, stage):
    corpus = write_corpus(tmp_path / "new.jsonl", ["kitten toys"])
    program = (
        "import os, sys, indexer\n"
        "die = lambda stage, *_: stage == sys.argv[3] and os.kill(os.getpid(), 9)\n"
        "indexer.build_index(sys.argv[1], sys.argv[2], progress=die)"
    )
    killed = subprocess.run([sys.executable, "-c", program, corpus, store, stage], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert titles_for(store, "kitten") == ["Cat"]
    build_index(corpus, store)
    assert titles_for(store, "kitten") == ["kitten toys"]
    assert len(list(store.iterdir())) == 2


def test_one_job_at_a_time(store, corpus):
    with store_at(store).workspace(), pytest.raises(UnavailableError, match="Another job"):
        build_index(corpus, store)


def test_someone_elses_files_are_left_alone(corpus, tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    (tmp_path / "knowledge-20240101").mkdir()
    with pytest.raises(StoreError, match="not written by"):
        build_index(corpus, tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"manifest.json", "knowledge-20240101"}


def test_a_fault_of_the_system_is_not_blamed_on_the_source(corpus, tmp_path):
    def fail(*_):
        raise OSError(5, "Input/output error")

    with pytest.raises(OSError, match="Input/output"):
        build_index(corpus, tmp_path, progress=fail)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(path.read_bytes()[:-1] + b"\x55"),
    ],
)
def test_damage_to_any_array_is_noticed(store, damage):
    for path in sorted(store.glob("samesense-kb-*/*")):
        content = path.read_bytes()
        damage(path)
        with pytest.raises(StoreError, match=f"damaged: .*{path.name}"):
            store_at(store).knowledge_base()
        path.write_bytes(content)


def test_verify_checks_files_too_large_to_check_on_opening(store, monkeypatch):
    monkeypatch.setattr("indexer.stores.embedded.store._CHECKED_ON_OPENING", 0)
    (path,) = store.glob("samesense-kb-*/postings.counts.npy")
    path.write_bytes(path.read_bytes()[:-1] + b"\x55")
    knowledge = store_at(store).knowledge_base()
    with pytest.raises(StoreError, match="checksum"):
        knowledge.verify()


def test_a_damaged_manifest_is_reported_and_can_be_rebuilt(store, corpus):
    (store / "manifest.json").write_text('{"version": 1, "know')
    with pytest.raises(StoreError, match="damaged"):
        store_at(store).knowledge_base()
    build_index(corpus, store)
    assert titles_for(store, "kitten") == ["Cat"]


def test_a_newer_store_is_neither_read_nor_replaced(store, corpus):
    (store / "manifest.json").write_text('{"version": 99}')
    with pytest.raises(StoreError, match="Upgrade"):
        store_at(store).knowledge_base()
    with pytest.raises(StoreError, match="Upgrade"):
        build_index(corpus, store)


@pytest.mark.parametrize("is_windows", [False, True])
def test_a_workspace_is_removed_in_the_order_that_the_system_allows(
    is_windows, tmp_path, monkeypatch
):
    """Windows cannot delete a held lock's file, and POSIX must not delete any other."""
    lock, was_held = tmp_path / "job" / "lock", []

    def unlink(path, *arguments, real=os.unlink, **options):
        if Path(path).name == lock.name:
            with lock.open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    was_held.append(False)
                except BlockingIOError:
                    was_held.append(True)
        real(path, *arguments, **options)

    monkeypatch.setattr("indexer.stores.workspace._IS_WINDOWS", is_windows)
    with locked_workspace(lock.parent, "store") as work:
        (work / "chunk").touch()
        monkeypatch.setattr(os, "unlink", unlink)
    assert (was_held, lock.parent.exists()) == ([not is_windows], False)
