"""Collections of records, and cleaning new rows against a collection, on every store."""

import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from indexer.stores import store_at
from indexer.stores.embedded import cells
from indexer.stores.items import Encoded, Entry, Item
from people import people, with_typos
from scorer import Columns, InputError, Scorer
from tables import read_table, write_table

ALL = Columns(all_columns=True)
MONDAY = ["I forgot my password", "The printer on floor 2 is jammed", "猫头鹰在夜里捕猎 A"]
TUESDAY = [
    "I can't remember my password",
    "The printer on floor 3 is jammed",
    "The match has been cancelled.",
    "The game was called off.",
    "猫头鹰在夜里捕猎  a",
    " ",
]


@pytest.fixture(params=["embedded", "elasticsearch", "opensearch"])
def address(request, tmp_path):
    if request.param == "embedded":
        return str(tmp_path / "store")
    return request.getfixturevalue("new_cluster_store")(request.param)


def collection_at(address):
    return Scorer.load(store=address, create=True).collection("seen", create=True)


@pytest.fixture
def seen(tmp_path):
    return collection_at(tmp_path / "store")


def test_texts_are_dropped_for_stored_ones_and_for_each_other(address):
    seen = collection_at(address)
    first = seen.dedupe(MONDAY, add=True)
    second = seen.dedupe(TUESDAY, add=True)
    assert [(d.text, d.kept, d.in_collection) for d in second.dropped] == [
        (TUESDAY[0], first.kept[0], True),
        (TUESDAY[3], second.kept[1], False),
        (TUESDAY[4], first.kept[2], True),
    ]
    assert (len({*first.kept, *second.kept}), second.added, len(seen)) == (6, 2, 5)

    again = seen.dedupe(TUESDAY, add=True)
    assert (again.kept_frame().text.tolist(), again.known, again.added) == ([" "], 5, 0)
    assert "was added to 'seen' before" in again.warnings[-1]
    assert list(seen.dedupe(TUESDAY).kept_frame().text) == [" "]
    assert len(seen) == 5


@pytest.mark.slow
def test_records_are_searched_and_cleaned_by_column(address):
    seen, everyone = collection_at(address), people(90)
    seen.add(everyone[:60], columns=ALL)
    query = {"dob": everyone[7]["dob"], "last": everyone[7]["last"], "town": "Nowhere"}
    best, other = seen.search(query | {"first": everyone[7]["first"]}, 2)
    assert (best.id, set(best.agreed), best.differed) == ("p7", {"first", "last", "dob"}, ("town",))
    assert other.decision == "different"
    (best,) = seen.search(f"{everyone[8]['last']}, {everyone[8]['first']}", 1)
    assert (best.id, best.agreed) == ("p8", ("first", "last"))

    theirs = [
        {"id": f"n{p['id']}", "who": f"{p['last']}, {p['first']}", "born": f"{p['dob']:%d %b %Y}"}
        | {"where": f"{p['street']}, {p['town']}"}
        for p in with_typos(everyone[40:80])
    ]
    answers = seen.search_list(theirs, 1, columns=ALL)
    expected = {(f"np{n}", f"p{n}") for n in range(40, 60)}
    assert {(a.query_id, a.id) for a in answers if a.decision == "match"} == expected
    result = seen.dedupe(theirs, columns=ALL, add=True)
    assert {(d.id, d.kept) for d in result.dropped} == expected
    assert result.dropped[0].agreed == ("who", "born", "where")
    assert seen.dedupe(everyone, columns=ALL).kept == tuple(f"p{n}" for n in range(80, 90))


@pytest.mark.slow
def test_a_list_in_parts_gives_what_it_gives_whole(scorer, seen):
    rows = people(150) + [p | {"id": p["id"] + "b"} for p in with_typos(people(50))]
    rows = np.random.default_rng(0).permutation(rows).tolist()
    parts = [seen.dedupe(rows[at : at + 20], columns=ALL, add=True) for at in range(0, 200, 20)]
    assert sum((part.kept for part in parts), ()) == scorer.dedupe(rows, columns=ALL).kept
    assert len(seen) == 150


def test_an_id_that_is_taken_changes_nothing(seen):
    seen.add([{"id": 1, "text": MONDAY[0]}, {"id": 2, "text": MONDAY[1]}])
    new = [
        {"id": 3, "text": TUESDAY[2]},
        {"id": 1, "text": TUESDAY[1]},
        {"id": 2, "text": MONDAY[0]},
    ]
    with pytest.raises(InputError, match=r"row 2: .* same id"):
        seen.dedupe(new, add=True, before_adding=lambda _: pytest.fail("it was saved"))
    assert len(seen) == 2
    result = seen.dedupe(new)
    assert (result.kept, result.dropped[0].kept, result.dropped[0].in_collection) == (
        (3, 1),
        1,
        True,
    )


def test_a_failure_to_save_adds_nothing(seen, tmp_path):
    with pytest.raises(InputError):
        seen.dedupe(MONDAY, add=True, before_adding=lambda r: r.save(tmp_path / "no" / "a.csv"))
    assert len(seen) == 0


def test_conflicts_and_decisions_keep_a_new_row(seen, tmp_path):
    seen.add([{"id": "a", "text": MONDAY[0]}, {"id": "b", "text": MONDAY[1]}])
    new = [{"id": "c", "text": TUESDAY[0]}, {"id": "d", "text": TUESDAY[1]}]
    held = seen.dedupe(new, threshold=2).held
    assert [(pair.left, pair.right, pair.decision) for pair in held] == [("b", "d", "conflict")]
    (path := tmp_path / "decisions.csv").write_text(
        "left,right,decision\nc,a,different\nd,b,same\n"
    )
    result = seen.dedupe(new, decisions=path)
    assert (result.kept, result.dropped[0].kept) == (("c",), "b")


_PAUSING = """
import sys, time
from scorer.cli import app
from scorer.matching import collection

def entry_of(self, item, vector, entry_of=collection.StoredList.entry_of):
    if item.id.endswith("-25"):
        print("paused", flush=True)
        time.sleep(600)
    return entry_of(self, item, vector)

collection._ROWS_A_WRITE, collection.StoredList.entry_of = 10, entry_of
app(sys.argv[1:])
"""


@pytest.mark.slow
@pytest.mark.parametrize("address", ["embedded", "elasticsearch"], indirect=True)
def test_a_rerun_after_a_kill_neither_loses_nor_doubles_a_row(address, tmp_path):
    seen = collection_at(address)
    seen.add(people(10), columns=ALL)
    rows = [p | {"dob": str(p["dob"])} for p in people(50)[10:] + with_typos(people(15))]
    new = write_table(tmp_path / "new.csv", [{c: p[c] for c in p if c != "id"} for p in rows])
    command = [sys.executable, "-c", _PAUSING, "dedupe", new, "--all-columns", "--store", address]
    command += ["--against", "seen", "--add", "--output", tmp_path / "clean.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "paused\n"
        finally:
            process.kill()
    assert (process.returncode, len(seen)) == (-signal.SIGKILL, 31)

    result = seen.dedupe(new, columns=ALL, add=True)
    assert result.kept_frame().to_dict("records") == read_table(tmp_path / "clean.csv")
    assert (len(result.kept), result.added, len(seen)) == (40, 19, 50)
    assert all(store_at(address).collection("seen").get(result.kept))
    assert (seen.dedupe(new, columns=ALL, add=True).kept, len(seen)) == ((), 50)


def test_the_cells_of_a_large_collection_follow_every_change(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "MOST_SCANNED", 50)
    (store := store_at(tmp_path)).establish()
    items, file = store.collection("c", Encoded("e", 16)), tmp_path / "collections" / "c.sqlite"
    vectors = np.random.default_rng(0).standard_normal((1000, 16), "f")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def put(start, end):
        items.put([Entry(Item(n, "", {}), [], [f"t{n}"], vectors[n]) for n in range(start, end)])

    def found(without=""):
        near = items.nearest_each(vectors, [], 2, without)
        return {n for n, its in enumerate(near) if n in [item.id for item, _ in its]}

    put(0, 200)
    items.settle()
    shutil.copy(file, tmp_path / "copy")
    put(200, 230)
    items.remove(["5", "210"])
    assert found(without="t7") == set(range(230)) - {5, 7, 210}
    for end in (400, 900):  # sorted in, and then fitted again
        put(end - 170, end)
        items.settle()
    header = json.loads(file.with_suffix(".cells").read_bytes().partition(b"\n")[0])
    assert header["fitted_to"] == 200
    put(400, 730)
    assert found() == set(range(900)) - {5, 210}

    shutil.copy(tmp_path / "copy", file)
    put(900, 920)
    assert found() == {*range(200), *range(900, 920)}
    os.truncate(file.with_suffix(".cells"), 500)
    assert found() == {*range(200), *range(900, 920)}
    items.drop()
    assert not file.with_suffix(".cells").exists()
