"""The jobs on Dask, with real worker processes, beside the same jobs on one machine."""

import json
import os
import random
import re
import signal
import socket
from pathlib import Path
from types import SimpleNamespace

import dask
import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from pandas.testing import assert_frame_equal

from samples import CROWDED_REQUESTS, REQUESTS, SENTENCES, pairs_matched_by_time
from scorer import Columns, InputError, ModelError, SamesenseError, Scorer, UnavailableError
from scorer.distributed import blocks, cells, clusters
from scorer.distributed.folders import check_rows
from scorer.distributed.pauses import Pauses
from scorer.distributed.pieces import Partitioned
from tools import dask_cluster
from transcripts import assert_is_shown, steps

pytestmark = pytest.mark.slow

FAST = "--model", "fast"
REWORDED = [
    ("The shop closes at noon", "The store shuts at noon"),
    ("How do I reset my password?", "How can I reset my password?"),
    ("A man is playing a guitar.", "A man plays a guitar."),
    ("The valve is not sealed.", "The valve isn't sealed."),
    ("Tulips open in April.", "In April, tulips open."),
]
TEXTS = [
    *(text for pair in REWORDED for text in pair),
    *(text for texts in REQUESTS.values() for text in texts),
    *SENTENCES,
    *["The valve is sealed.", "THE STORE SHUTS AT NOON", "the shop closes at noon", "", None],
]
random.Random(0).shuffle(TEXTS)
TEXTS += ["Send 12 boxes to the depot", "Send 13 boxes to the depot"]
LIST = pd.DataFrame({"id": [f"{n:03}" for n in range(len(TEXTS))], "text": TEXTS}).assign(
    score=pd.array([2**60 + 1, None] * len(TEXTS), "Int64")[: len(TEXTS)],
    day=pd.Timestamp("2020-02-29", tz="Europe/Oslo"),
)


@pytest.fixture(scope="module")
def client(scorer):
    with dask_cluster.running(workers=2) as client:
        yield client


@pytest.fixture
def on_dask(client, samesense):
    def run(*arguments, status=0):
        where = "--scheduler", client.scheduler.address, "--block-size", 20
        return samesense(*arguments, *where, status=status)

    return run


def partitioned(frame, folder, size=25):
    """As a folder, and whole, as a file for one machine."""
    Path(folder).mkdir()
    for at, start in enumerate(range(0, len(frame), size)):
        frame[start : start + size].to_parquet(f"{folder}/part.{at}.parquet", row_group_size=7)
    frame.to_parquet(f"{folder}.parquet")


def assert_same(folder, file):
    assert_frame_equal(pd.read_parquet(folder), pd.read_parquet(file), atol=1e-3)


@pytest.mark.parametrize("model", ["default", "fast"])
def test_dedupe_gives_one_machines_tables(on_dask, samesense, model):
    partitioned(LIST, "in")
    done = on_dask("dedupe", "in", "-o", "out", "--model", model, "--json")
    samesense("dedupe", "in.parquet", "-o", "one.parquet", "--model", model)
    assert_same("out", "one.parquet")
    assert_same("out.dropped", "one.dropped.parquet")
    kept, dropped = pd.read_parquet("out"), pd.read_parquet("out.dropped")
    assert sorted([*kept["id"], *dropped["id"]]) == list(LIST["id"])
    assert {"The valve is sealed.", ""} <= set(kept["text"])
    assert (dropped["score"] < 5).any()
    assert [json.loads(done.stdout)[key] for key in ("kept", "dropped")] == [
        len(kept),
        len(dropped),
    ]
    assert re.search(r"parquet, row \d+, and 1 more: a blank text", done.stderr)
    assert not list(Path().rglob(".*"))


def test_strict_gives_one_machines_tables(on_dask, samesense):
    partitioned(LIST, "in")
    on_dask("dedupe", "in", "-o", "out", "--strict", *FAST)
    samesense("dedupe", "in.parquet", "-o", "one.parquet", "--strict", *FAST)
    assert_same("out", "one.parquet")
    assert set(pd.read_parquet("out.dropped")["relation"]) == {"same"}


@pytest.mark.parametrize("options", [FAST, (*FAST, "--exhaustive", "--threshold", 3)])
def test_pairs_in_one_list(on_dask, samesense, options):
    partitioned(LIST.drop(columns="id"), "in")
    on_dask("pairs", "in", "-o", "out", "--unmatched", "rest", *options)
    samesense(*"pairs in.parquet -o one.parquet --unmatched rest.parquet".split(), *options)
    assert_same("out", "one.parquet")
    assert_same("rest", "rest.parquet")


def test_pairs_across_two_lists(on_dask, samesense):
    partitioned(LIST[::2].reset_index(drop=True), "a", 9)
    partitioned(pd.DataFrame({"words": TEXTS[1::2]}), "b", 9)
    options = "--one-to-one", "--threshold", 2.5, "--other-text", "words"
    on_dask("pairs", "a", "b", "-o", "out", "--unmatched", "rest", *options)
    samesense("pairs", "a.parquet", "b.parquet", "-o", "one.parquet", *options)
    assert_same("out", "one.parquet")
    found = pd.read_parquet("out")
    assert {"match", "conflict"} <= set(found["decision"])
    matched = found[found["decision"] == "match"]
    assert sorted([*matched["left"], *pd.read_parquet("rest/left")["id"]]) == list(LIST["id"][::2])
    assert len(matched) + len(pd.read_parquet("rest/right")) == len(TEXTS[1::2])


def test_score_keeps_rows_order_and_types(on_dask, samesense):
    partitioned(LIST.rename(columns={"text": "text1"}).assign(text2=TEXTS[::-1])[:23], "in", 2)
    on_dask("score", "-i", "in", "-o", "out", "--explain", *FAST)
    samesense("score", "-i", "in.parquet", "-o", "one.parquet", "--explain", *FAST)
    assert_same("out", "one.parquet")


def test_killing_workers_changes_nothing_and_no_row_merges_by_a_chain(client, tmp_path):
    scorer = Scorer.load("fast")
    texts = [text for row in pairs_matched_by_time(20) for text in row[:2]]
    partitioned(pd.DataFrame({"text": [*texts, *texts[-8:]]}), source := tmp_path / "in", 10)
    jobs, killed, stages = scorer.on_dask(client, block_size=12), [], set()

    def kill(stage, done, total):
        stages.add(stage)
        if stage in ("Encoding", "Searching blocks") and done == 1:
            os.kill(victim := alive.pop(), signal.SIGKILL)
            killed.append(victim)

    options = {"threshold": 2.2, "merge_conflicts": True}
    calm = jobs.dedupe(source, tmp_path / "calm", **options)
    alive = list(client.run(os.getpid).values())
    assert jobs.dedupe(source, tmp_path / "out", **options, progress=kill) == calm
    assert len(killed) == 2
    for name in ("", ".dropped"):
        ours, theirs = (pd.read_parquet(tmp_path / f"{run}{name}") for run in ("out", "calm"))
        assert_frame_equal(ours, theirs)

    assert {"Settling chains", "Scoring copies"} <= stages
    assert set(ours["kept"]).isdisjoint(ours["id"])
    assert (ours["kept"] < ours["id"]).all()
    results = list(scorer.score_pairs(zip(ours["text"], ours["kept_text"], strict=True)))
    assert list(ours["score"]) == pytest.approx([r.score for r in results], abs=1e-3)
    assert list(ours["conflicts"]) == ["; ".join(map(str, r.conflicts)) for r in results]
    assert ours["score"].min() >= 2.2
    assert pd.read_parquet(tmp_path / "out")["text"].is_unique


@pytest.mark.parametrize("texts", [[], [None], ["oak", "The invoice is overdue."], ["oak"] * 45])
def test_lists_with_nothing_to_search(on_dask, texts):
    pd.DataFrame({"text": pd.array(texts, "string")}).to_parquet("in.parquet")
    on_dask("dedupe", "in.parquet", "-o", "out.parquet")
    on_dask("pairs", "in.parquet", "-o", "pairs")
    count = len(texts) if len(texts) > 2 else 0
    assert len(pd.read_parquet("out.parquet")) == len(set(texts))
    assert len(pd.read_parquet("out.dropped.parquet")) == len(texts) - len(set(texts))
    assert len(pd.read_parquet("pairs")) == count * (count - 1) // 2


def test_a_long_list_in_which_nothing_is_alike(client, fast, tmp_path):
    words = "oak tax rain violin seven blue sleep Paris engine soup law ocean".split()
    pd.DataFrame({"text": words}).to_parquet(source := tmp_path / "in.parquet")
    jobs = fast.on_dask(client, block_size=10)
    assert jobs.dedupe(source, tmp_path / "clean").kept == len(words)
    assert jobs.pairs(source, output=tmp_path / "pairs").unmatched == len(words)


def test_a_folder_as_other_programs_write_it(tmp_path):
    files = {
        "shop=007/part.2.parquet": pd.DataFrame({"text": [*"abcde"]}, pd.RangeIndex(5, name="id")),
        "shop=007/part.10.parquet": pd.DataFrame({"text": ["f"], "id": [9], "new": [True]}),
        "shop=a%2Fb/part.0.parquet": pd.DataFrame({"text": ["g"], "id": np.int32([10])}),
    }
    for name, frame in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        frame.to_parquet(tmp_path / name, row_group_size=3)
    (tmp_path / "_SUCCESS").touch()
    pieces = Partitioned.open(tmp_path, piece_size=2).pieces
    assert list(map(len, pieces)) == [2, 2, 1, 1, 1]
    assert pyarrow.concat_tables(piece.read() for piece in pieces).to_pydict() == {
        "text": [*"abcdefg"],
        "id": [0, 1, 2, 3, 4, 9, 10],
        "shop": ["007"] * 6 + ["a/b"],
        "new": [None] * 5 + [True, None],
    }
    files["shop=007/part.10.parquet"].to_parquet(pieces[0].path)
    with pytest.raises(InputError, match="has changed during the job"):
        pieces[0].read()
    with pytest.raises(SamesenseError, match="0 rows in place of 7"):
        check_rows(tmp_path, 7)


def test_no_cell_is_too_large_and_one_cell_owns_each_pair():
    homes = np.random.default_rng(0).permuted(np.tile(np.arange(6), (40, 1)), axis=1)[:, :2].copy()
    homes[10:] = 0, 1
    members, cut = cells._members(homes, most=12)
    assert max(map(len, members)) <= 12
    assert cut >= 30
    pairs = np.column_stack(np.triu_indices(40, 1))
    owners, sharers = np.zeros((2, len(pairs)), int)
    for number, its in enumerate(members):
        assert list(its) == list(np.flatnonzero((homes == number).any(axis=1)))
        inside = np.isin(pairs, its).all(axis=1)
        sharers += inside
        owners[inside] += cells.Cell(number, its, homes[its]).owns(its.searchsorted(pairs[inside]))
    assert sharers.max() == 2
    assert list(owners) == list(np.minimum(sharers, 1))


def test_a_cluster_is_searched_whole_in_one_block_unless_it_is_too_large():
    of_rows = np.array([0, 1, 0, 3, 3, 5, 5, *[7] * 12, *[19] * 13])
    packed, too_large = blocks._packed(np.arange(32), of_rows, size=4)
    assert [list(rows) for rows, _ in packed] == [[*range(7, 19)], [0, 2, 3, 4], [5, 6]]
    assert list(packed[1][1](np.array([[0, 1], [1, 2], [2, 3]]))) == [True, False, True]
    assert list(too_large) == [*range(19, 32)]


@pytest.mark.parametrize(
    ("degrees", "second", "firsts"),
    [
        ([0, 20, 40, 75, 95, 135, 200], None, [0, 0, 0, 3, 3, 3, 6]),
        ([0, 100, 105, 20, 200], 3, [0, 1, 2, 0, 4]),
        ([0, 10], 2, [0, 1]),
        ([0] * 60 + [20] * 60 + [90], None, [0] * 120 + [120]),
    ],
    ids=["near or nearest", "only across lists", "one list of two", "crowds hide each other"],
)
def test_which_texts_join_a_cluster(degrees, second, firsts):
    vectors = np.column_stack([np.cos(angles := np.radians(degrees)), np.sin(angles)])
    table = pyarrow.table({"row": range(len(angles)), "vector": cells._as_column(vectors)})
    delivery, reach = SimpleNamespace(read=lambda: table), np.cos(np.radians([30, 45]))
    joining = clusters._join(None, delivery, np.zeros(len(table)), second, *reach)
    assert list(clusters._firsts([joining], len(table))) == firsts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("dedupe in -o out --html page.html", "--html cannot be used with --scheduler"),
        ("dedupe in -o out --decisions d.csv", "--decisions cannot be used"),
        ("dedupe in -o out --against faq", "--against cannot be used"),
        ("dedupe in -o out --keep last", "--keep cannot be used"),
        ("dedupe in -o out --fill", "--fill cannot be used"),
        ("dedupe in -o out --mark", "--mark cannot be used"),
        ("pairs in -o out --json", "--json cannot be used"),
        ("pairs in", "Give --output"),
        ("score oak pine -o out", "A pair of texts cannot be used"),
        ("score -i in -o out", "no 'text1' column"),
        ("dedupe in -o out.csv", "a folder of Parquet files"),
        ("dedupe in -o -", "a folder of Parquet files"),
        ("dedupe in -o in/out", "would be mixed up with"),
        ("dedupe in -o out --record out", "would be mixed up with"),
        ("dedupe in -o twice", "already exists"),
        ("dedupe in -o no/out", "does not exist"),
        ("dedupe absent -o out", "absent does not exist"),
        ("dedupe list.csv -o out", "only Parquet is read"),
        ("dedupe twice -o out", "part.1.parquet, row 2 has the id of "),
        ("dedupe renamed -o out", "part.1.parquet has no 'text' column"),
        ("dedupe retyped -o out", "do not make one table"),
        ("dedupe unnamed -o out", "part.1.parquet, row 2: 'id' is empty"),
    ],
)
def test_what_cannot_work_is_refused_and_leaves_nothing(on_dask, arguments, message):
    frame = LIST[:4]
    for name in ("in", "renamed", "retyped"):
        partitioned(frame, name, 2)
    partitioned(frame.assign(id=[*"abca"]), "twice", 2)
    partitioned(frame.assign(id=[*"abc", None]), "unnamed", 2)
    frame[2:].rename(columns={"text": "body"}).to_parquet("renamed/part.1.parquet")
    frame[2:].assign(id=[2, 3]).to_parquet("retyped/part.1.parquet")
    frame.to_csv("list.csv")
    before = set(Path().rglob("*"))
    assert message in on_dask(*arguments.split(), status=2).stderr
    assert set(Path().rglob("*")) == before


def test_a_scheduler_that_is_absent_or_misspelt(samesense):
    partitioned(LIST, "in")
    command = "dedupe", "in", "-o", "out"
    with socket.socket() as unanswered, dask.config.set({"distributed.comm.timeouts.connect": 0.1}):
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        assert "No Dask scheduler" in samesense(*command, "--scheduler", address, status=1).stderr
        wrong = f"htp://{address}"
        assert "tcp://host" in samesense(*command, "--scheduler", wrong, status=2).stderr
    assert "goes with --scheduler" in samesense(*command, "--block-size", 50, status=2).stderr
    assert sorted(map(str, Path().iterdir())) == ["in", "in.parquet"]


def test_a_worker_that_would_score_otherwise_stops_the_job(client, scorer, tmp_path):
    partitioned(LIST, tmp_path / "in")
    jobs = scorer.on_dask(client)
    jobs._signature += "|judge:another"
    with pytest.raises(ModelError, match="A worker would score with"):
        jobs.dedupe(tmp_path / "in", tmp_path / "out")


def test_an_existing_folder_is_filled_and_not_replaced(client, fast, tmp_path):
    """A mount point cannot be replaced, and nor can any folder on Windows."""
    partitioned(LIST, tmp_path / "in")
    (tmp_path / "out").mkdir(mode=0o700)
    (tmp_path / "out/.keep").touch()
    before, outside = (tmp_path / "out").stat(), set()

    def intrude(*_):
        outside.update(tmp_path.glob(".*"))
        (tmp_path / "out/.DS_Store").touch()
        (tmp_path / "out.dropped").mkdir(exist_ok=True)
        (tmp_path / "out.dropped/.DS_Store").touch()

    done = fast.on_dask(client).dedupe(tmp_path / "in", tmp_path / "out", progress=intrude)
    after = (tmp_path / "out").stat()
    assert (after.st_ino, after.st_mode) == (before.st_ino, before.st_mode)
    assert len(outside) == 1  # for the record; the work for `out` is inside it
    assert sorted(path.name for path in (tmp_path / "out").glob(".*")) == [".DS_Store", ".keep"]
    counts = [len(pd.read_parquet(tmp_path / name)) for name in ("out", "out.dropped")]
    assert counts == [done.kept, done.dropped]


@pytest.mark.parametrize("intruder", ["out", "out/part-000000.parquet"])
def test_results_that_cannot_take_their_place_are_kept(client, fast, tmp_path, intruder):
    partitioned(LIST, tmp_path / "in")

    def intrude(*_):
        (tmp_path / intruder).parent.mkdir(exist_ok=True)
        (tmp_path / intruder).write_text("theirs")

    with pytest.raises(SamesenseError, match="The job is done") as caught:
        fast.on_dask(client).score(
            tmp_path / "in", tmp_path / "out", columns=Columns("id", "text"), progress=intrude
        )
    kept = re.search(r"Move those in (\S+) to", str(caught.value))[1]
    assert list(pd.read_parquet(kept)["id"]) == list(LIST["id"])
    assert (tmp_path / intruder).read_text() == "theirs"


def test_paused_workers_give_up_their_tasks_or_stop_the_job(fast, tmp_path, monkeypatch):
    def run_short_of_memory(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = 1e-9

    def pause(*workers):
        client.run(run_short_of_memory, workers=list(workers))

    monkeypatch.setattr("scorer.distributed.running._SECONDS_BETWEEN_CHECKS", 0.1)
    partitioned(LIST, source := tmp_path / "in", 3)
    settings = {  # as on a cluster where nothing else would move a task off its worker
        "distributed.scheduler.work-stealing": False,
        "distributed.scheduler.worker-saturation": "inf",
    }
    with dask.config.set(settings), dask_cluster.running(2, memory_limit=2**32) as client:
        first, second = client.nthreads()
        jobs, columns = fast.on_dask(client), Columns("id", "text")
        rows = jobs.score(source, tmp_path / "a", columns=columns, progress=lambda *_: pause(first))
        assert rows == len(LIST)
        pause(second)
        while not Pauses.of(client).stop_all_work:
            pass
        with pytest.raises(UnavailableError, match=r"every worker is paused.* of its 4\.0.*more"):
            jobs.score(source, tmp_path / "b", columns=columns)


def test_the_example_in_the_docs(client, samesense):
    page = (Path(__file__).parents[3] / "docs/dask.md").read_text("utf-8")
    page = page.replace("tcp://127.0.0.1:8786", client.scheduler.address)
    making, *others = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(making, {})
    assert others
    for (_, *arguments), shown in steps(page):
        done = samesense(*arguments)
        assert_is_shown(done.stdout + done.stderr, shown)
    for code in others:
        exec(code, {})


def test_a_crowd_holds_back_the_same_pairs_as_on_one_machine(client, scorer, tmp_path):
    pd.DataFrame({"text": CROWDED_REQUESTS}).to_parquet(source := tmp_path / "crowd.parquet")
    jobs = scorer.on_dask(client)
    jobs.pairs(source, output=tmp_path / "pairs")
    jobs.dedupe(source, tmp_path / "clean", tmp_path / "dropped")
    pairs, dropped = (pd.read_parquet(tmp_path / name) for name in ("pairs", "dropped"))
    wanted = {(pair.left, pair.right, pair.decision) for pair in scorer.pairs(source)}
    assert set(zip(pairs.left, pairs.right, pairs.decision, strict=True)) == wanted
    assert "different" in set(pairs.decision)
    wanted = {(row.id, row.kept) for row in scorer.dedupe(source).dropped}
    assert set(zip(dropped.id, dropped.kept, strict=True)) == wanted
