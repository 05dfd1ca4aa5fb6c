"""Long tables: their candidates, and the same results on one core and on several."""

import pickle
import random

import pytest

from indexer.errors import InputError
from indexer.progress import silent
from people import people, with_typos
from scorer import Columns
from scorer.records import candidates, evidence, grams, spreading
from scorer.records.cells import Cells
from scorer.records.fields import Field
from scorer.records.grams import Tally
from scorer.records.words import words_of

ALL = Columns(all_columns=True)
ROWS = people(300) + [p | {"id": p["id"] + "b"} for p in with_typos(people(60))]
TWICE = {(f"p{n}b", f"p{n}") for n in range(60)}


@pytest.fixture(autouse=True)
def counts_as_long(monkeypatch):
    monkeypatch.setattr(candidates, "_LONG", 100)
    monkeypatch.setattr(candidates, "_ROWS_AT_ONCE", 100)
    monkeypatch.setattr(evidence, "_PAIRS_AT_ONCE", 500)
    monkeypatch.setattr(spreading, "_MAPPED_BYTES", 10_000)


@pytest.fixture
def has_two_cores(monkeypatch):
    monkeypatch.setattr(spreading, "_WORTH_STARTING", 100)
    monkeypatch.setattr(spreading, "usable_cores", lambda: 2)


def dropped(result):
    return {(d.id, d.kept) for d in result.dropped}


def test_rows_are_found_by_two_common_values_when_no_gram_is_rare(fast, monkeypatch):
    draw, pool = random.Random(0), people(25)
    columns = "first", "last", "street", "dob"
    rows = [
        {"id": f"p{n}", "town": draw.choice(pool)["first"] + "ton"}
        | {column: draw.choice(pool)[column] for column in columns}
        for n in range(600)
    ]
    again = [p | {"id": p["id"] + "b"} for p in with_typos(rows[:60])]

    def traced():
        found = fast.pairs(rows, again, columns=ALL, threshold=3)
        return len({(match.right, match.left) for match in found} & TWICE)

    monkeypatch.setattr(grams, "_PRODUCTS", 0)
    monkeypatch.setattr(grams, "_PRODUCTS_A_ROW", 10)
    assert traced() == 60
    monkeypatch.setattr(candidates, "_COMBINED", 0)
    assert traced() < 60


def test_a_group_may_be_larger_than_the_neighbours_that_every_row_keeps(fast):
    first = people(1)[0]
    copies = [
        first | {column: first[column][:at] + first[column][at + 1 :]} | {"id": f"{column}{at}"}
        for column in ("first", "last")
        for at in range(1, 6)
    ]
    assert dropped(fast.dedupe(ROWS + copies, columns=ALL)) == TWICE | {
        (copy["id"], "p0") for copy in copies
    }


def test_a_long_table_with_no_duplicates_loses_no_row(fast):
    assert not fast.dedupe(people(400), columns=ALL).dropped


@pytest.mark.slow
def test_several_cores_give_one_cores_result(fast, request, monkeypatch, tmp_path):
    alone, stages = fast.dedupe(ROWS, columns=ALL), []
    request.getfixturevalue("has_two_cores")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(spreading, "in_turn", None)
    shared = fast.dedupe(ROWS, columns=ALL, progress=lambda stage, *_: stages.append(stage))
    assert shared == alone
    assert dropped(shared) == TWICE
    assert set(stages) == {"Reading columns", "Finding candidates", "Comparing pairs"}
    assert not list(tmp_path.glob("samesense-*"))


@pytest.mark.slow
def test_a_workers_error_is_raised_and_leaves_no_files(has_two_cores):
    with pytest.raises(ValueError, match="oak"), spreading.on_every_core(100, silent) as spread:
        spread("Reading", int, ["1", "oak"])
    assert not spread.folder.exists()


def test_a_few_hundred_names_are_no_category_however_many_rows_have_them():
    def is_category(values):
        cells = Cells.read([[values[at % len(values)] for at in range(60_000)]])
        words, spelt = Tally.of(map(words_of, cells.texts)), grams.grams_of(cells.texts)
        return Field("name", cells, words, spelt.counts, None).is_category

    names = [p["last"] for p in people(200)]
    assert is_category(names[:20])
    assert not is_category(names)


def test_work_that_was_changed_in_the_shared_folder_is_not_loaded(tmp_path):
    def run(stage, tasks):
        for file in tmp_path.glob("*/pickle"):
            file.write_bytes(pickle.dumps([]))
        return [task() for task in tasks]

    with pytest.raises(InputError, match="Another program changed"):
        spreading.Among(2, tmp_path, run)("Counting", len, ["oak", "elm"])
