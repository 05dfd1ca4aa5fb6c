"""One suite for collections on every store, then what is particular to each."""

import copy
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

from clusters import call
from indexer import SamesenseError, build_index
from indexer.stores import store_at
from indexer.stores.cluster.faults import Fault
from indexer.stores.items import Encoded, Entry, Item, NoCollectionError
from samples import SENTENCES
from scorer import InputError, Scorer, StoreError, info
from scorer.limits import MAX_SEARCH_RESULTS

ROWS = [
    {"id": f"t{at}", "text": text, "team": "ab"[at % 2], "year": 2020 + at}
    for at, text in enumerate(SENTENCES)
]
WITH_REAL_WRITERS = pytest.mark.parametrize("address", ["embedded", "elasticsearch"], indirect=True)
"""Processes that load a model are slow to start, and OpenSearch is written to by the same code."""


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


def start(stack, program, *arguments):
    """A real process, killed when the stack closes."""
    command, pipe = [sys.executable, "-c", program, *arguments], subprocess.PIPE
    process = stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
    stack.callback(process.kill)
    return process


def ids(hits):
    return [hit.id for hit in hits]


def test_search_gives_our_scores_and_follows_changes(faq, scorer):
    query = "I need to reset my password"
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
    with pytest.raises(StoreError, match=r"someone/other@1.*collection encode old"):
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


def test_rows_without_ids_never_replace_other_texts(address):
    collection = Scorer.load(store=address, create=True).collection("faq", create=True)
    collection.add(SENTENCES[:2])
    collection.add(SENTENCES[:3])
    with pytest.raises(InputError, match="Add an id column"):
        collection.add(SENTENCES[5:])
    collection.add([{"text": SENTENCES[0], "team": "new"}])
    assert len(collection) == 3
    assert collection.search(SENTENCES[0], 1)[0].columns == {"team": "new"}


_ADDER = """
import sys
from scorer import InputError, Scorer
collection = Scorer.load(store=sys.argv[1], create=True).collection(sys.argv[2], create=True)
print("ready", flush=True)
for line in sys.stdin:
    try:
        print(collection.add(line.split()), flush=True)
    except InputError:
        print(0, flush=True)
"""


@pytest.mark.slow
@WITH_REAL_WRITERS
def test_whatever_concurrent_writers_were_told_was_added_is_there(address):
    """Lists with no ids, added at the same instant: they may be equal, differ, or part midway."""
    chance = random.Random(0)
    with ExitStack() as stack:
        writers = [start(stack, _ADDER, address, "race") for _ in range(3)]
        assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 3
        items = store_at(address).collection("race")
        for shared in (0, 0, 0, 1, 5, 20, 40):
            lists = [
                [f"w{n}" if n < shared else f"w{n}by{who}" for n in range(chance.randint(30, 40))]
                for who in range(3)
            ]
            for writer, texts in zip(writers, lists, strict=True):
                print(*texts, file=writer.stdin, flush=True)
            told = [int(writer.stdout.readline()) for writer in writers]
            stored = [item and item.text for item in items.get([str(n + 1) for n in range(40)])]
            for added, texts in zip(told, lists, strict=True):
                assert stored[:added] == texts[:added]
            if not shared:
                assert sorted(told) == [0, 0, items.count()] != [0, 0, 0]
            items.remove([str(n + 1) for n in range(40)])


def test_of_writers_racing_for_an_id_exactly_one_gets_it(address):
    (store := store_at(address)).establish()
    items = store.collection("race", Encoded("none", 4))

    def claim(who):
        entries = [Entry(Item(n, f"by {who}", {}), [], [], np.ones(4)) for n in range(100)]
        holders = items.put_new(entries)
        return [holder or entry.item for entry, holder in zip(entries, holders, strict=True)]

    with ThreadPoolExecutor(4) as pool:
        beliefs = list(pool.map(claim, range(4)))
    assert beliefs == [items.get([str(n) for n in range(100)])] * 4


_KILLED_ADDER = """
import sys
from scorer import Scorer
from scorer.matching import collection
collection._ROWS_A_WRITE = 50
rows = [{"id": n, "text": f"note {n}"} for n in range(5000)]
live = Scorer.load(store=sys.argv[1]).collection("live")
live.add(rows, progress=lambda _, done, total: print(done, flush=True))
"""


@pytest.mark.slow
@WITH_REAL_WRITERS
def test_a_killed_add_keeps_its_finished_batches_while_a_reader_runs(address):
    live = Scorer.load(store=address, create=True).collection("live", create=True)
    with ExitStack() as stack:
        writer = start(stack, _KILLED_ADDER, address)
        while (read := int(writer.stdout.readline())) <= 200:
            if read % 50 == 25:
                assert len(live.search("note", 5)) == 5 or read < 50
    # By the time that a row is read, the batches before its own are finished.
    finished = [str(n) for n in range((read - 1) // 50 * 50)]
    assert all(store_at(address).collection("live").get(finished))
    assert len(finished) <= len(live) < 5000
    assert live.add([{"id": "after", "text": "Owls hunt at dusk"}]) == 1
    assert ids(live.search("owls", 1)) == ["after"]


_FORKER = """
import multiprocessing, sys, threading, numpy
from indexer.forks import load_faiss
from indexer.stores import store_at
from indexer.stores.items import Encoded, Entry, Item

store = store_at(sys.argv[1])
knowledge, items = store.knowledge_base(), store.collection("forks", Encoded("none", 64))
axes = numpy.eye(64, dtype="f")

def work(number):
    items.put([Entry(Item(number, "", {}), [], [], axes[number])])
    assert items.nearest(axes[number], 1, [])[0].id == number
    assert knowledge.titles(knowledge.concepts([["kitten"]])[0].articles) == ["Cat"]
    index = load_faiss().IndexFlatIP(64)
    index.add(numpy.tile(axes, (50, 1)))
    index.search(axes, 5)  # enough for OpenMP to start its threads
    return number

def keep_busy():
    while not is_over.is_set():
        done.append(work(0))

load_faiss().omp_set_num_threads(2)
is_over, done = threading.Event(), [work(0)]
(busy := threading.Thread(target=keep_busy, daemon=True)).start()
with multiprocessing.get_context("fork").Pool(3, maxtasksperchild=1) as pool:
    assert pool.map_async(work, range(1, 13), 1).get(120) == list(range(1, 13))
assert busy.is_alive()
is_over.set()
busy.join()
print(items.count())
"""


def test_forked_children_use_a_store_that_the_parents_threads_are_using(address, corpus):
    build_index(corpus, address)
    with ExitStack() as stack:
        assert start(stack, _FORKER, address).stdout.read() == "13\n"


def test_every_error_can_be_pickled_and_copied():
    arguments = {NoCollectionError: ("wiki", "faq"), Fault: (429, {"error": {"type": "busy"}})}
    kinds, pending = set(), [SamesenseError, Fault]
    while pending:
        kinds.add(kind := pending.pop())
        pending += [sub for sub in kind.__subclasses__() if sub.__module__.startswith("indexer")]
    for kind in kinds:
        error = kind(*arguments.get(kind, ["a message"]))
        for twin in (pickle.loads(pickle.dumps(error)), copy.copy(error), copy.deepcopy(error)):
            assert (type(twin), str(twin), vars(twin)) == (kind, str(error), vars(error))


def test_a_long_cell_and_the_most_results_fit(faq):
    long = {"id": "long", "text": "Owls hunt at dusk", "notes": "é" * 40_000}
    faq.add([long])
    hits = faq.search("owls", MAX_SEARCH_RESULTS)
    assert (len(hits), hits[0].columns) == (len(ROWS) + 1, {"notes": long["notes"]})


def test_several_may_make_and_fill_one_collection_at_once(tmp_path):
    def fill(number):
        store = store_at(tmp_path / "new")
        store.establish()
        entry = Entry(Item(number, "", {}), [], [], np.ones(4))
        store.collection("shared", Encoded("none", 4)).put([entry])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(fill, range(6)))
    assert store_at(tmp_path / "new").collection("shared").count() == 6


def test_an_index_that_is_not_ours_is_neither_listed_nor_dropped(new_cluster_store):
    store = store_at(address := new_cluster_store("elasticsearch"))
    store.establish()
    call(address, "indices.create", index=f"{address.rpartition('/')[2]}-collection-theirs")
    assert store.collections() == []
    with pytest.raises(StoreError, match="did not make"):
        store.collection("theirs").drop()
