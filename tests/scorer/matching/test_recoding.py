"""Encoding a collection again, on every store."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from clusters import call, prefix_of
from indexer.stores import store_at
from indexer.stores.items import RECODED_AT_ONCE, Encoded, Entry, Item
from samples import SENTENCES, pairs_matched_by_time
from scorer import Scorer, StoreError, train

OLD, NEW = Encoded("old@1", 2), Encoded("new@1", 3)
COUNT = RECODED_AT_ONCE + 20
KILLED = """
import os, signal, sys, numpy
from indexer.stores import store_at
from indexer.stores.items import Encoded, RECODED_AT_ONCE

def vectors_of(texts):
    if len(texts) < RECODED_AT_ONCE:
        os.kill(os.getpid(), signal.SIGKILL)
    return numpy.array([[0, text != "seven", text == "seven"] for text in texts], "float32")

store_at(sys.argv[1]).collection("faq").recode(Encoded("new@1", 3), vectors_of)
"""


def new_vectors(texts):
    return np.array([[0, text != "seven", text == "seven"] for text in texts], np.float32)


def entry(key, text):
    vector = np.array([key == 3, key != 3], np.float32)
    return Entry(Item(key, text, {"n": key}), [text], [f"tag{key}"], vector, OLD.encoder)


def nearest(items, vector, where=()):
    return [item.id for item in items.nearest(np.array(vector, np.float32), 1, where)]


@pytest.fixture(params=["embedded", "elasticsearch", "opensearch"])
def address(request, tmp_path):
    if request.param == "embedded":
        return str(tmp_path / "store")
    return request.getfixturevalue("new_cluster_store")(request.param)


@pytest.fixture
def items(address):
    (store := store_at(address)).establish()
    items = store.collection("faq", OLD)
    items.put([entry(key, "seven" if key == 7 else "other") for key in range(COUNT)])
    return items


def test_a_killed_run_loses_nothing_and_the_next_one_finishes(items, address):
    keys = list(map(str, range(COUNT)))
    before = items.get(keys)
    killed = subprocess.run([sys.executable, "-c", KILLED, address], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert (items.encoded, items.get(keys)) == (OLD, before)
    assert nearest(items, [1, 0], [["tag2", "tag3", "tag4"]]) == [3]
    items.recode(NEW, new_vectors)
    assert (items.encoded, items.get(keys), items.count()) == (NEW, before, COUNT)
    assert nearest(items, [0, 0, 1], [["tag6", "tag7", "tag8"]]) == [7]
    assert [item.id for item in items.matching(["seven"], 5, [])] == [7]
    items.recode(NEW, lambda _: pytest.fail("nothing is left to encode"))
    if "://" in address:
        index = f"{prefix_of(address)}-collection-faq"
        old = {"query": {"exists": {"field": "vector"}}}
        assert call(address, "count", index=index, body=old)["count"] == 0


def test_what_is_written_meanwhile_is_encoded_too_and_later_writes_are_refused(items):
    def meddling(texts):
        if items.get(["7"]) != [None]:
            items.remove(["7"])
            items.put([entry(0, "seven"), entry("late", "other")])
        return new_vectors(texts)

    items.recode(NEW, meddling)
    assert items.count() == COUNT
    assert nearest(items, [0, 0, 1], [["tag0", "tag1", "tag7"]]) == [0]
    assert nearest(items, [0, 1, 0], [["tag0", "tag1"]]) == [1]
    assert nearest(items, [0, 1, 0], [["tag0", "taglate"]]) == ["late"]
    with pytest.raises(StoreError, match="encoded again just now"):
        items.put([entry("later", "other")])
    assert items.get(["later"]) == [None]


def test_the_command_moves_a_collection_to_another_model_and_back(tmp_path, run):
    (system := tmp_path / "plain.toml").write_text(
        'features = ["embedding"]\n[learner]\nname = "kernel"'
    )
    tiny, store = Path(__file__).parents[2] / "formats" / "encoders" / "bert", tmp_path / "store"
    train(pairs_matched_by_time(60), tmp_path / "my.model", system=system, encoder=tiny)
    rows = [{"id": at, "text": text, "team": "ab"[at % 2]} for at, text in enumerate(SENTENCES)]
    shipped = Scorer.load(store=store, create=True)
    faq = shipped.collection("faq", create=True)
    faq.add(rows)
    before = faq.search("password", 3, where={"team": "a"})
    done = run("collection", "encode", "faq", "--model", "my.model", "--store", store, "--json")
    assert json.loads(done.stdout) == {"collection": "faq", "encoded": 10, "texts": 10}
    with pytest.raises(StoreError, match="collection encode faq"):
        faq.search("password")
    (hit,) = Scorer.load(tmp_path / "my.model", store).collection("faq").search(SENTENCES[3], 1)
    assert (hit.id, hit.columns) == (3, {"team": "b"})
    assert shipped.encode_collection("faq") == 10
    assert faq.search("password", 3, where={"team": "a"}) == before
