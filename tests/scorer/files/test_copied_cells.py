"""A Parquet cell that is only copied comes out as it went in, on one machine and on Dask."""

import json
import pickle
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, example, given, settings

from arrow_values import any_columns, extreme_columns, raw, table_of
from indexer import build_index
from scorer import Columns, InputError, TableWarning
from scorer.distributed.pieces import Partitioned
from tables import read_table
from tools import dask_cluster

TEXTS = ["oak desk", "oak desk", "Tulips open in April", "Taxes rose", "Taxes rose", "Bees hum"]
KEPT, DROPPED, UNMATCHED = [0, 2, 3, 5], [1, 4], [2, 5]
COLUMNS = Columns("text", "other", text="text")
FIRST, SECOND = extreme_columns()
LAST_DAY, FIRST_DAY = datetime(9999, 12, 31, 23, 59, 59, 999_999), datetime(1, 1, 1)


@pytest.fixture(scope="module")
def client():
    with dask_cluster.running(workers=1) as client:
        yield client


@pytest.fixture(
    scope="module", params=["one machine", pytest.param("dask", marks=pytest.mark.slow)]
)
def copies(request, fast, tmp_path_factory):
    """Runs each job that copies rows. Gives each output with the rows that it should have."""

    def run(table, **writing):
        folder = tmp_path_factory.mktemp("copies")
        source, kept, dropped, scored, rest = (folder / f"{name}.parquet" for name in "abcde")
        pq.write_table(with_texts(table), source, row_group_size=4, **writing)
        outputs = {kept: KEPT, dropped: DROPPED, scored: range(len(TEXTS))}
        if request.param == "dask":
            jobs = fast.on_dask(request.getfixturevalue("client"))
            jobs.dedupe(source, kept, dropped, columns=COLUMNS)
            jobs.score(source, scored, columns=COLUMNS)
            jobs.pairs(source, output=folder / "pairs", unmatched=rest, columns=COLUMNS)
            outputs[rest] = UNMATCHED
        else:
            pickle.loads(pickle.dumps(fast.dedupe(source, columns=COLUMNS))).save(kept, dropped)
            fast.score_file(source, scored, columns=COLUMNS)
        return source, [(pq.read_table(path), rows) for path, rows in outputs.items()]

    return run


def with_texts(table):
    return table.append_column("text", [TEXTS]).append_column("other", [TEXTS[::-1]])


def assert_copied(original, outputs):
    for output, rows in outputs:
        for name in original.column_names:
            assert output[name].type == original[name].type, name
            assert list(map(raw, output[name])) == [raw(original[name][at]) for at in rows], name


@settings(max_examples=5, phases=[Phase.explicit, Phase.generate])
@given(columns=any_columns())
@example(columns=FIRST)
@example(columns=SECOND)
def test_every_type_is_copied_exactly(copies, columns):
    source, outputs = copies(table_of(columns))
    assert_copied(pq.read_table(source), outputs)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_other_formats_get_every_digit_of_what_python_cannot_hold(fast, tmp_path, suffix):
    table = with_texts(table_of(FIRST))
    pq.write_table(table.append_column("far", pa.array([10**7] * 6, pa.date32())), tmp_path / "in")
    fast.score_file(tmp_path / "in", tmp_path / f"out.{suffix}", columns=COLUMNS)
    first, second, *_ = read_table(tmp_path / f"out.{suffix}")
    assert (second["time64[ns]"], second["far"]) == ("23:59:59.999999999", "29349-01-26")
    inside = first["list of time64[ns]"]
    assert (inside if suffix == "jsonl" else json.loads(inside))[1] == "23:59:59.999999999"


def timestamps(values, unit="us", zone=None):
    at = pa.array((values * 6)[:6], pa.timestamp(unit, zone))
    inside = pa.ListArray.from_arrays(range(7), pa.StructArray.from_arrays([at], ["at"]))
    return pa.table({"at": at, "inside": inside})


def as_int96(copies, table):
    return copies(table, use_deprecated_int96_timestamps=True)[1]


@pytest.mark.parametrize(
    "table",
    [
        timestamps([LAST_DAY, FIRST_DAY, None]),
        timestamps([LAST_DAY]).select(["inside"]),
        timestamps([datetime(2024, 3, 5)]),  # in microseconds too, since Spark refuses nanoseconds
        timestamps([1_700_000_000_123_456_789, -1], "ns"),
    ],
)
def test_int96_timestamps_keep_their_years_and_digits(copies, table):
    assert_copied(table, as_int96(copies, table))


def test_sparks_timestamps_stay_instants(fast, tmp_path):
    """Spark 4 wrote the sample, with these rows."""
    source = Path(__file__).with_name("from-spark.parquet")
    fast.dedupe(source).save(tmp_path / "out.parquet", tmp_path / "dropped.parquet")
    (piece,) = Partitioned.open(source, 10).pieces
    last = LAST_DAY.replace(tzinfo=UTC)
    for table in (pq.read_table(tmp_path / "out.parquet"), piece.read()):
        assert table.to_pylist()[0] == {
            "text": "oak desk",
            "until": last,
            "local": LAST_DAY,
            "inside": [{"at": last}],
            "named": [("a", last)],
        }


def test_timestamps_that_no_type_holds_are_named(tmp_path):
    for at, table in enumerate([timestamps([LAST_DAY]), timestamps([1001], "ns")]):
        pq.write_table(table, tmp_path / f"{at}.parquet", use_deprecated_int96_timestamps=True)
    with pytest.warns(TableWarning, match="nanoseconds in 'at'.*cut to microseconds"):
        first, second = Partitioned.open(tmp_path, 10).pieces
    assert (first.read()["at"][0].as_py(), second.read()["at"][0].value) == (LAST_DAY, 1)


@pytest.mark.parametrize("exact", [2**53 + 1, Decimal("0.1")])
def test_one_files_floats_do_not_round_anothers_numbers(tmp_path, exact):
    for at, value in enumerate([exact, 0.5]):
        pq.write_table(pa.table({"price": [value]}), tmp_path / f"{at}.parquet")
    with pytest.raises(InputError, match="do not make one table"):
        Partitioned.open(tmp_path, 10).sample()


@pytest.mark.parametrize(
    "log", ["_delta_log/0.json", "metadata/v1.metadata.json", ".hoodie/a", "_spark_metadata/0"]
)
@pytest.mark.parametrize("given", ["", "table", "table/data"])
def test_a_table_with_a_log_is_not_read_as_plain_files(tmp_path, log, given):
    for path in (tmp_path / "table" / log, tmp_path / "table/data/stale.parquet"):
        path.parent.mkdir(parents=True)
        pq.write_table(pa.table({"text": TEXTS}), path)
    with pytest.raises(InputError, match="Export its current rows"):
        Partitioned.open(tmp_path / given, 10)
    with pytest.raises(InputError, match="deleted or replaced"):
        build_index(tmp_path / given, tmp_path / "store")
