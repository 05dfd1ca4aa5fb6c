"""Records on Dask, with real worker processes, beside the same jobs on one machine."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from people import people, with_typos
from scorer import Columns, InputError
from scorer.records import candidates, evidence
from tools import dask_cluster

pytestmark = pytest.mark.slow

ALL = Columns(all_columns=True)
ROWS = people(300) + [p | {"id": p["id"] + "b"} for p in with_typos(people(60))]
TWICE = {(f"p{n}b", f"p{n}") for n in range(60)}


@pytest.fixture(autouse=True)
def in_small_pieces(monkeypatch):
    monkeypatch.setattr(candidates, "_LONG", 100)
    monkeypatch.setattr(candidates, "_ROWS_AT_ONCE", 100)
    monkeypatch.setattr(evidence, "_PAIRS_AT_ONCE", 500)


@pytest.fixture(scope="module")
def client(fast):
    with dask_cluster.running(workers=2) as client:
        yield client


@pytest.fixture
def both_ways(client, samesense):
    """Runs a command on Dask and on one machine, where each folder is a file of that name."""
    for name, rows in {"all": ROWS, "old": ROWS[:300], "new": ROWS[270:]}.items():
        Path(name).mkdir()
        for at, part in enumerate((rows[:50], rows[50:])):
            pd.DataFrame(part).to_parquet(f"{name}/part.{at}.parquet")
        pd.DataFrame(rows).to_parquet(f"{name}.parquet")

    def run(command, *options):
        verb, *inputs = command.split()
        options = *options, "--model", "fast"
        there = "-o", "out", "--scheduler", client.scheduler.address
        on_dask = samesense(verb, *inputs, *options, *there)
        here = [f"{name}.parquet" for name in inputs]
        alone = samesense(
            verb, *here, *(o.replace("rest", "rest.csv") for o in options), "-o", "one.parquet"
        )
        assert_frame_equal(pd.read_parquet("out"), pd.read_parquet("one.parquet"))
        assert on_dask.stderr.startswith(alone.stderr)
        return on_dask

    return run


def test_dedupe_on_dask_gives_one_machines_tables(both_ways, client):
    def tasks(dask_scheduler):
        return dask_scheduler.n_tasks

    before = client.run_on_scheduler(tasks)
    said = json.loads(both_ways("dedupe all", "--all-columns", "--json").stdout)
    assert client.run_on_scheduler(tasks) >= before + 6
    record = pd.read_parquet("out.dropped")
    assert_frame_equal(record, pd.read_parquet("one.dropped.parquet"))
    assert set(zip(record["id"], record["kept"], strict=True)) == TWICE
    assert said["threshold"] == said["cut"]["threshold"] != 4
    assert not list(Path().glob(".samesense*"))


def test_pairs_on_dask_accounts_for_every_row_of_two_tables(both_ways):
    columns = "--text", "first", "--text", "last", "--text", "street", "--must-agree", "dob"
    both_ways("pairs old new", *columns, "--one-to-one", "--unmatched", "rest")
    found = pd.read_parquet("out")
    assert len(found) == 90
    for side, rows in {"left": ROWS[:300], "right": ROWS[270:]}.items():
        ids = [*found[side], *pd.read_parquet(f"rest/{side}")["id"]]
        assert sorted(ids) == sorted(row["id"] for row in rows)


def test_python_matches_records_on_dask_and_refuses_a_file_without_ids(both_ways, client, fast):
    jobs = fast.on_dask(client)
    found = jobs.pairs("all", output="found", unmatched="rest", columns=ALL, threshold=4.5)
    assert (found.rows, found.pairs, found.unmatched, found.cut.threshold) == (360, 60, 240, 4.5)
    assert len(pd.read_parquet("rest")) == 240
    pd.DataFrame(ROWS[:2]).drop(columns="id").to_parquet("all/part.2.parquet")
    with pytest.raises(InputError, match="id"):
        jobs.dedupe("all", "clean", columns=ALL)
    assert not Path("clean").exists()
