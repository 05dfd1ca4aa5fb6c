"""An embedded collection's file: read-only, restored from a copy, or damaged."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import StoreError
from indexer.stores import store_at
from indexer.stores.embedded.database import Database
from indexer.stores.items import Encoded, Entry, Item
from scorer import Scorer

pytestmark = pytest.mark.slow

AXES = np.eye(8, dtype=np.float32)


def entry(key, axis):
    return Entry(Item(key, f"axis {axis}", {}), ["word"], [], AXES[axis])


def new_collection(folder, name="faq"):
    (store := store_at(folder)).establish()
    return store.collection(name, Encoded("none", len(AXES)))


_READER = """
import json, os, sys
import faiss, filelock, loky, numpy
from indexer import SamesenseError, build_index
from indexer.stores import store_at
from indexer.stores.items import Encoded

store = store_at(sys.argv[1])
store.knowledge_base()  # everything is imported while the package can still be read
if os.getuid() == 0:  # no file's mode stops root
    os.setgid(65534)
    os.setuid(65534)
items = store.collection("faq", Encoded("none", 8))
for line in sys.stdin:
    try:
        print(json.dumps(eval(line)), flush=True)
    except SamesenseError as error:
        print(json.dumps(str(error)), flush=True)
"""
_EVERY_ID = "sorted(item.id for item in items.nearest(numpy.ones(8, 'f'), 99, []))"


def allow_writing(folder, is_allowed):
    for path in (folder, *folder.rglob("*")):
        path.chmod((0o555 if path.is_dir() else 0o444) | (0o200 if is_allowed else 0))


@pytest.fixture
def read_only(small_store):
    """A store, and a way to ask a process that may only read it."""
    with tempfile.TemporaryDirectory() as parent:  # other users cannot reach pytest's folders
        Path(parent).chmod(0o755)
        folder = shutil.copytree(small_store, Path(parent, "a store?#%20"))
        new_collection(folder).put([entry(1, 1), entry(2, 2)])
        allow_writing(folder, False)
        command, pipe = [sys.executable, "-c", _READER, folder], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as reader:

            def ask(expression):
                print(expression, file=reader.stdin, flush=True)
                return json.loads(reader.stdout.readline())

            yield folder, ask
        allow_writing(folder, True)


def test_a_read_only_store_is_listed_and_searched_but_not_changed(read_only):
    folder, ask = read_only
    files = set(folder.rglob("*"))
    assert ask("store.collections()") == ["faq"]
    assert ask(_EVERY_ID) == [1, 2]
    assert ask("[items.count(), len(items.matching(['word'], 9, []))]") == [2, 2]
    for change in (
        "items.check_writable()",
        "items.remove(['1'])",
        "items.drop()",
        "store.collection('new', Encoded('none', 8))",
        "store.workspace().__enter__()",
        "store_at(sys.argv[1] + '/inner').establish()",
    ):
        assert "is read-only for this user" in ask(change)

    (folder / "collections").chmod(0o777)  # files that a reader left here would lock the owner out
    assert ask(_EVERY_ID) == [1, 2]
    assert set(folder.rglob("*")) == files


@pytest.mark.skipif(os.getuid() != 0, reason="needs two users, and only root can become another")
def test_a_read_only_reader_follows_the_owners_writes(read_only):
    folder, ask = read_only
    assert ask(_EVERY_ID) == [1, 2]
    (items := new_collection(folder)).put([entry(3, 3)])
    assert ask(_EVERY_ID) == [1, 2, 3]
    with closing(sqlite3.connect(folder / "collections" / "faq.sqlite")) as other:
        other.execute("SELECT * FROM about")  # so that the next write stays in the log
        items.remove(["1"])
        assert ask(_EVERY_ID) == [2, 3]


def test_a_read_without_locks_is_repeated_if_the_file_changes_under_it(tmp_path, monkeypatch):
    items = new_collection(tmp_path)
    unlocked = Database(tmp_path / "collections" / "faq.sqlite")
    monkeypatch.setattr(unlocked, "_read_only_part", lambda: unlocked.path)

    def count_then_write(connection):
        (count,) = connection.execute("SELECT count(*) FROM items").fetchone()
        items.put([entry(1, 1)] * (count == 0))
        return count

    assert unlocked.read(count_then_write) == 1


_STEPS = st.one_of(
    st.tuples(st.sampled_from(["put", "remove"]), st.integers(0, 3), st.integers(0, 7)),
    st.tuples(st.sampled_from(["back up", "copy back", "move back", "search"])),
)


@settings(max_examples=40)
@given(st.lists(_STEPS, min_size=8, max_size=16))
def test_a_running_reader_follows_a_file_that_is_restored_and_written_again(steps):
    with tempfile.TemporaryDirectory() as folder:
        reader, writer = new_collection(folder), new_collection(folder)
        file, copy = Path(folder, "collections", "faq.sqlite"), Path(folder, "copy")
        axis_of, backed_up = {}, {}
        shutil.copy2(file, copy)
        first = [("put", 0, 0), ("search",)]
        for step in [*first, *steps, ("search",)]:
            match step:
                case "put", key, axis:
                    writer.put([entry(key, axis)])
                    axis_of[key] = axis
                case "remove", key, _:
                    writer.remove([str(key)])
                    axis_of.pop(key, None)
                case ("back up",):
                    shutil.copy2(file, copy)
                    backed_up = dict(axis_of)
                case ("copy back",):
                    shutil.copy2(copy, file)
                    axis_of = dict(backed_up)
                case ("move back",):
                    shutil.copy2(copy, file.with_suffix(".new")).replace(file)
                    axis_of = dict(backed_up)
                case _:
                    found = reader.nearest(np.arange(8, dtype=np.float32), 9, [])
                    assert {item.id for item in found} == set(axis_of)
                    assert [axis_of[item.id] for item in found] == sorted(axis_of.values())[::-1]


def run_sql(statement):
    def damage(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(statement)

    return damage


DAMAGES = {
    "scribbled": lambda path: path.write_bytes(b"scribble" * 1000),
    "cut short": lambda path: os.truncate(path, 5000),
    "emptied": lambda path: os.truncate(path, 0),
    "a table lost": run_sql("DROP TABLE items"),
    "its header lost": run_sql("DELETE FROM about"),
    "a row garbled": run_sql("UPDATE items SET item = '{'"),
    "a vector cut": run_sql("UPDATE items SET vector = x'00'"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_is_named(damage, tmp_path):
    (items := new_collection(tmp_path)).put([entry(1, 1)])
    DAMAGES[damage](tmp_path / "collections" / "faq.sqlite")
    with pytest.raises(StoreError, match=r"faq\.sqlite is damaged"):
        items.nearest(AXES[1], 1, [])
    assert store_at(tmp_path).collections() == ["faq"]


def test_a_damaged_collection_is_reported_beside_the_healthy_ones(tmp_path, run):
    for name in ("a", "b", "c"):
        new_collection(tmp_path, name).put([entry(1, 1)])
    DAMAGES["scribbled"](tmp_path / "collections" / "b.sqlite")
    with pytest.warns(UserWarning, match=r"'b' cannot be read: .*b\.sqlite is damaged"):
        found = Scorer.load(store=tmp_path).collections()
    assert [(c.name, c.texts, bool(c.error)) for c in found] == [
        ("a", 1, False),
        ("b", 0, True),
        ("c", 1, False),
    ]
    listed = run("collection", "list", "--store", tmp_path)
    assert [line.split()[1] for line in listed.stdout.splitlines()[1:]] == ["1", "unreadable", "1"]
    assert "b.sqlite is damaged" in listed.stderr
