"""One suite for every store: embedded, on Elasticsearch and on OpenSearch."""

import json
from itertools import pairwise

import numpy as np
import pytest

from indexer import StoreError, build_index
from indexer.stores import store_at
from samples import (
    ARTICLES,
    SENTENCES,
    pairs_matched_by_time,
    random_texts,
    titles_for,
    write_corpus,
)
from scorer import Featurizer, Scorer, train

pytestmark = pytest.mark.filterwarnings("ignore::scorer.KnowledgeBaseWarning")

KINDS = ["embedded", "elasticsearch", "opensearch"]
TERMS = ["guitar", "w0", "w17", "w299", "unknown", "", "字", "a/b?c", "x" * 600]
PAIRS = [*pairwise(SENTENCES), ("w1 w2 w2 dog", "w3 cat"), ("?", "the")]


@pytest.fixture(scope="module")
def new_store(request, tmp_path_factory):
    def address(kind):
        if kind == "embedded":
            return str(tmp_path_factory.mktemp("contract") / "store")
        return request.getfixturevalue("new_cluster_store")(kind)

    return address


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """Over 1,000 articles match the common terms, and many tie at the cut."""
    odd = ['字 naïve "quoted" 1,200.5 \\ \ud800 o\'clock']
    path = tmp_path_factory.mktemp("contract") / "texts.jsonl"
    return write_corpus(path, [*ARTICLES.values(), *odd, *random_texts(1500), *["w0 w1"] * 1100])


@pytest.fixture(scope="module")
def reference(new_store, texts):
    build_index(texts, address := new_store("embedded"))
    return address


@pytest.fixture(
    scope="module",
    params=[("embedded", None), *((kind, shards) for kind in KINDS[1:] for shards in (1, 3))],
    ids=str,
)
def built(request, new_store, texts):
    kind, shards = request.param
    build_index(texts, address := new_store(kind), shards=shards)
    return address


@pytest.fixture
def both(built, reference):
    return store_at(built).knowledge_base(), store_at(reference).knowledge_base()


@pytest.fixture(params=KINDS)
def empty(request, new_store):
    return new_store(request.param)


def test_one_corpus_has_one_manifest(both):
    assert both[0].manifest == both[1].manifest
    assert both[0].manifest.articles == len(ARTICLES) + 2601


def test_the_same_top_concepts(both):
    many = [f"w{number}" for number in range(1500)]
    queries = [[], ["unknown"], ["w0"], ["字", "1,200.5"], ["w1", "w9", "w9"], many]
    queries += [text.split() for text in random_texts(60, seed=1)]
    found, expected = (knowledge.concepts(queries) for knowledge in both)
    assert [len(vector.articles) for vector in found[:4]] == [0, 0, 1000, 1]
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.articles.tolist() == theirs.articles.tolist()
        assert np.allclose(ours.weights, theirs.weights, atol=1e-6)


def test_the_same_statistics_and_vectors(both):
    for ask in (
        lambda knowledge: knowledge.document_frequencies(TERMS),
        lambda knowledge: knowledge.vectors("lsa", TERMS),
        lambda knowledge: knowledge.pmi(TERMS, ["string", *TERMS]),
    ):
        assert ask(both[0]).any()
        assert np.array_equal(ask(both[0]), ask(both[1]))


def test_empty_batches(both):
    knowledge = both[0]
    assert knowledge.concepts([]) == knowledge.titles([]) == []
    assert knowledge.document_frequencies([]).shape == (0,)
    assert knowledge.vectors("lsa", []).shape == (0, knowledge.manifest.spaces["lsa"])


def test_titles_and_lexicon(both):
    assert both[0].titles([8, 0, 7]) == both[1].titles([8, 0, 7])
    assert both[0].lexicon.antonyms("hot") == {"cold"}


def test_a_missing_space_names_the_command_that_builds_it(both):
    with pytest.raises(StoreError, match="--spaces ri,lsa"):
        both[0].vectors("ri", ["dog"])


@pytest.mark.slow
def test_the_same_features_and_scores(built, reference):
    ours, theirs = (Featurizer.load(store=store).features(PAIRS) for store in (built, reference))
    assert np.abs(ours - theirs).to_numpy().max() < 0.001
    ours, theirs = (
        list(map(float, Scorer.load(store=s).score_pairs(PAIRS))) for s in (built, reference)
    )
    assert ours == pytest.approx(theirs, abs=0.01)


def test_the_papers_systems_score_the_same_from_any_store(empty, corpus, full_store, tmp_path):
    build_index(corpus, empty, spaces=["all"])
    for system in ("uniba-stacking", "nuig-m5all3"):
        train(pairs_matched_by_time(40), tmp_path / "model", system=system, store=full_store)
        ours, theirs = (
            list(map(float, Scorer.load(tmp_path / "model", store).score_pairs(PAIRS)))
            for store in (empty, full_store)
        )
        assert ours == pytest.approx(theirs, abs=0.01)


def test_a_store_that_was_never_built_is_an_error(empty):
    with pytest.raises(StoreError, match="is not a store"):
        store_at(empty).knowledge_base()


def test_an_open_knowledge_base_stays_one_build(empty, corpus, tmp_path):
    build_index(corpus, empty)
    old = store_at(empty).knowledge_base()
    build_index(write_corpus(tmp_path / "new.jsonl", ["kitten toys", "kitten food"]), empty)
    assert old.titles(old.concepts([["kitten"]])[0].articles) == ["Cat"]
    assert old.document_frequencies(["kitten", "toy"]).tolist() == [1, 0]
    assert titles_for(empty, "kitten") == ["kitten toys", "kitten food"]


@pytest.mark.slow
def test_a_job_interrupted_again_and_again_loses_and_doubles_nothing(
    empty, corpus, new_store, tmp_path, monkeypatch
):
    files = [write_corpus(tmp_path / f"{n}.jsonl", [*random_texts(60, n), " "]) for n in range(2)]
    clean = build_index(files, reference := new_store("embedded"))
    build_index(corpus, empty)
    monkeypatch.setattr("indexer.job.run.CHUNK_CHARACTERS", 1500)
    monkeypatch.setattr("indexer.job.run.usable_cores", lambda: 2)
    monkeypatch.setattr("indexer.stores.cluster.upload.BULK_CHARACTERS", 8000)
    stops = [("Reading articles", 0.8), ("Weighing neighbours", 0)]
    stops += (
        [("Uploading articles", 0.3), ("Uploading records", 0.5), ("Going live", 0)]
        if "://" in empty
        else [("Saving", 0.5)]
    )
    for stop, share in stops:

        def interrupt(stage, done, total, stop=stop, share=share):
            if stage == stop and done >= share * total:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            build_index(files, empty, progress=interrupt)
        assert titles_for(empty, "kitten") == ["Cat"]

    stages = set()
    report = build_index(files, empty, progress=lambda stage, *_: stages.add(stage))
    assert report.resumed
    assert stages.isdisjoint({"Reading articles", "Merging the index"})
    assert (report.manifest, report.skipped) == (clean.manifest, {"empty": 2})
    ours, theirs = (
        store_at(s).knowledge_base().concepts([["w1", "w50"]])[0] for s in (empty, reference)
    )
    assert np.allclose(ours.weights, theirs.weights, atol=1e-6)


def test_changed_sources_start_the_job_afresh(empty, tmp_path):
    def interrupt(stage, *_):
        if stage == "Merging the index":
            raise KeyboardInterrupt

    source = write_corpus(tmp_path / "a.jsonl", ["old kitten"])
    with pytest.raises(KeyboardInterrupt):
        build_index(source, empty, progress=interrupt)
    source.write_text(json.dumps({"text": "newer kitten"}))
    assert not build_index(source, empty).resumed
    assert titles_for(empty, "kitten") == ["newer kitten"]
