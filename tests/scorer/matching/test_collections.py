"""One suite for collections on every store, then what is particular to each."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from clusters import call
from indexer import build_index
from indexer.stores import store_at
from indexer.stores.cluster.items import knn_search
from indexer.stores.items import Encoded, Entry, Item
from samples import SENTENCES
from scorer import InputError, Scorer, StoreError, info

ROWS = [
    {"id": f"t{at}", "text": text, "team": "ab"[at % 2], "year": 2020 + at}
    for at, text in enumerate(SENTENCES)
]


@pytest.fixture(params=["embedded", "elasticsearch", "opensearch"])
def address(request, tmp_path):
    if request.param == "embedded":
        return str(tmp_path / "store")
    return request.getfixturevalue("new_cluster_store")(request.param)


@pytest.fixture
def faq(address):
    collection = Scorer.load(store=address, create=True).collection("faq", create=True)
    assert collection.add(ROWS) == len(ROWS)
    return collection


def ids(hits):
    return [hit.id for hit in hits]


def test_search_gives_our_scores_and_follows_changes(faq, scorer):
    query = "I forgot my password"
    hits = faq.search(query, 3)
    assert (hits[0].id, hits[0].columns) == ("t4", {"team": "a", "year": 2024})
    every = sorted((scorer.score(query, text).score for text in SENTENCES), reverse=True)
    assert [hit.score for hit in hits] == pytest.approx(every[:3], abs=1e-3)

    faq.add([{"id": "t4", "text": "Owls hunt at dusk"}, {"id": 10, "text": query}])
    faq.add([{"id": "a/b?c", "text": "???"}, {"id": "odd", "text": '"OR* (\ud800 NEAR'}])
    assert (len(faq), ids(faq.search(query, 1)), ids(faq.search("???", 1))) == (13, [10], ["a/b?c"])
    assert faq.search("owls", 1)[0].text == "Owls hunt at dusk"
    assert faq.remove(["10", "a/b?c", "absent"]) == 2
    assert len(faq.search(query, 100)) == len(faq) == 11


def test_filters_apply_before_the_shortlist(faq):
    faq.add({"id": n, "text": f"Reset password {n}", "team": "c"} for n in range(40))
    assert set(ids(faq.search("password", where={"team": "b"}))) == {"t1", "t3", "t5", "t7", "t9"}
    assert ids(faq.search("password", where={"team": "a", "year": ["2024", 2025]})) == ["t4"]
    assert faq.search("password", where={"team": "z"}) == []
    with pytest.raises(InputError, match="column called 'Team'"):
        faq.search("password", where={"Team": "a"})


def test_a_store_for_collections_names_the_starter_until_it_is_indexed(faq, address, corpus):
    assert info(store=address).articles == info().articles
    build_index(corpus, address)
    assert store_at(address).knowledge_base().manifest.articles == 7
    assert store_at(address).collections() == ["faq"]
    faq.drop()
    assert store_at(address).collections() == []
    with pytest.raises(StoreError, match="no collection called 'faq'"):
        faq.add(ROWS)


def test_another_encoder_is_refused_with_the_remedy(address):
    store = store_at(address)
    store.establish()
    store.collection("old", Encoded("someone/other@1", 8))
    with pytest.raises(StoreError, match=r"someone/other@1.*add its texts again"):
        Scorer.load(store=address).collection("old")


def test_nearest_is_exact_and_matching_ranks_by_bm25(address):
    store = store_at(address)
    store.establish()
    items = store.collection("plain", Encoded("none", 8))
    vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 8)))[0].astype(np.float32)
    terms = [["common", *["rare"] * (at == 5)] for at in range(8)]
    items.put([Entry(Item(at, "", {}), terms[at], [], vectors[at]) for at in range(8)])
    query = np.array([0.8, 0.48, 0.36], np.float32) @ vectors[[6, 2, 4]]
    assert ids(items.nearest(query, 3, [])) == [6, 2, 4]
    assert ids(items.matching(["common", "rare"], 1, [])) == [5]


def test_rows_without_ids_never_replace_other_texts(tmp_path):
    collection = Scorer.load(store=tmp_path, create=True).collection("faq", create=True)
    collection.add(SENTENCES[:2])
    collection.add(SENTENCES[:3])
    with pytest.raises(InputError, match="Add an id column"):
        collection.add(SENTENCES[5:])
    assert len(collection) == 3


_WRITER = """
import itertools, sys, numpy
from indexer.stores import store_at
from indexer.stores.items import Entry, Item
items = store_at(sys.argv[1]).collection("live")
for batch in itertools.count(1):
    items.put([Entry(Item(f"{batch}-{n}", "", {}), ["a"], [], numpy.ones(4)) for n in range(50)])
    print(batch, flush=True)
"""


def test_a_reader_runs_beside_a_writer_whose_kill_loses_nothing_acknowledged(tmp_path):
    store = store_at(tmp_path)
    store.establish()
    items = store.collection("live", Encoded("none", 4))
    command = [sys.executable, "-c", _WRITER, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        try:
            for _ in range(10):
                acknowledged = int(writer.stdout.readline())
                assert len(items.nearest(np.ones(4, "f"), 50, [])) == 50
        finally:
            writer.kill()
        acknowledged = max([acknowledged, *map(int, writer.stdout.read().split())])
    assert items.count() in (50 * acknowledged, 50 * (acknowledged + 1))
    assert len(items.matching(["a"], 10**6, [])) == items.count()


def test_several_may_make_and_fill_one_collection_at_once(tmp_path):
    def fill(number):
        store = store_at(tmp_path / "new")
        store.establish()
        entry = Entry(Item(number, "", {}), [], [], np.ones(4))
        store.collection("shared", Encoded("none", 4)).put([entry])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(fill, range(6)))
    assert store_at(tmp_path / "new").collection("shared").count() == 6


def test_a_damaged_collection_is_named(tmp_path):
    store_at(tmp_path).establish()
    items = store_at(tmp_path).collection("faq", Encoded("none", 4))
    (tmp_path / "collections" / "faq.sqlite").write_bytes(b"scribble" * 1000)
    with pytest.raises(StoreError, match=r"faq\.sqlite is damaged"):
        items.count()


def test_an_index_that_is_not_ours_is_neither_listed_nor_dropped(new_cluster_store):
    store = store_at(address := new_cluster_store("elasticsearch"))
    store.establish()
    call(address, "indices.create", index=f"{address.rpartition('/')[2]}-collection-theirs")
    assert store.collections() == []
    with pytest.raises(StoreError, match="did not make"):
        store.collection("theirs").drop()


def test_the_knn_request_is_within_elasticsearchs_documented_bounds():
    knn = knn_search(np.ones(2), 1500, [["a", "b"]])["knn"]
    assert knn["k"] == 1500 <= knn["num_candidates"] <= 10_000
    assert knn["filter"] == [{"terms": {"tags": ["a", "b"]}}]
