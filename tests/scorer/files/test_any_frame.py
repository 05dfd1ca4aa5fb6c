"""Every kind of frame gives the same decisions, and comes back as itself with its own types."""

import copy
import pickle
from datetime import date
from decimal import Decimal
from fractions import Fraction

import dask.dataframe
import duckdb
import narwhals as nw
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

from arrow_values import ROWS, extreme_columns, raw, table_of
from samples import REQUESTS
from scorer import Featurizer, InputError, PairFeatures, Scorer, TextClassifier
from tables import read_table

LONG = 1234567890123456789
TEXTS = ["oak desk", "Tulips open in April", "Oak desk", None]
TABLE = pa.table(
    {
        "key": [11, 12, 13, 14],
        "wording": TEXTS,
        "serial": [None, LONG, LONG + 2, 1],
        "price": pa.array([Decimal("1.10"), None, Decimal("2.25"), None], pa.decimal128(9, 2)),
        "day": [date(2024, 3, 5), None, date(1, 1, 1), None],
        "size": pa.array(["small", "large", None, "small"]).dictionary_encode(),
        "parts": [[{"n": LONG}], None, [], [{"n": None}]],
    }
)
NAMED = {"text": "wording", "id": "key"}


class Stream:
    """A library that we know nothing of, whose rows can be read only once."""

    def __init__(self, table):
        self._reader = table.to_reader(max_chunksize=3)

    def __arrow_c_stream__(self, requested_schema=None):
        return self._reader.__arrow_c_stream__(requested_schema)


KINDS = {
    "pandas": (lambda table: table.to_pandas(types_mapper=pd.ArrowDtype), pd.DataFrame),
    "polars": (pl.DataFrame, pl.DataFrame),
    "lazy": (pl.LazyFrame, pl.LazyFrame),
    "duckdb": (duckdb.connect().from_arrow, duckdb.DuckDBPyRelation),
    "arrow": (lambda table: table, pa.Table),
    "batch": (lambda table: table.to_batches()[0], pa.Table),
    "stream": (Stream, pa.Table),
}


def as_arrow(frame):
    if isinstance(frame, pl.LazyFrame | pl.DataFrame):
        return frame.lazy().collect().to_arrow()
    return pa.table(frame.reset_index(drop=True) if isinstance(frame, pd.DataFrame) else frame)


@pytest.fixture(params=KINDS)
def kind(request):
    """Makes a frame of an Arrow table. `read` checks a result's kind, and gives it as Arrow."""
    maker, expected = KINDS[request.param]

    def make(table):
        return maker(table)

    def read(frame):
        assert type(frame) is expected
        return as_arrow(frame)

    make.read = read
    return make


def assert_has_rows(found, given, rows, prefix=""):
    """All the given columns but the first two are there, with their types and these rows."""
    for name in given.column_names[2:]:
        assert found[prefix + name].type == given[name].type, name
        cells = given[name].to_pylist()
        assert found[prefix + name].to_pylist() == [None if n is None else cells[n] for n in rows]


def test_a_cleaned_frame_has_its_own_kind_and_types(fast, kind):
    result, given = fast.dedupe(kind(TABLE), **NAMED), as_arrow(kind(TABLE))
    assert result == fast.dedupe(TABLE.to_pylist(), **NAMED)
    assert result.kept == (11, 12, 14)
    assert kind.read(result.kept_frame()).column_names == TABLE.column_names
    assert_has_rows(kind.read(result.kept_frame()), given, [0, 1, 3])
    assert_has_rows(kind.read(result.dropped_frame()), given, [2])
    assert_has_rows(marked := kind.read(result.marked_frame()), given, range(4))
    assert marked["group"].to_pylist() == [11, 12, 11, 14]
    filled = kind.read(fast.dedupe(kind(TABLE), fill=True, **NAMED).kept_frame())
    assert filled["serial"].to_pylist() == [LONG + 2, LONG, 1]


def test_records_get_the_same_decisions(fast, kind):
    named = {"id": "key", "all_columns": True, "threshold": 0}
    found = fast.pairs(kind(TABLE), **named)
    assert found.pairs
    assert found == fast.pairs(TABLE.to_pylist(), **named)


def test_two_frames_keep_their_types(fast, kind):
    other, given = TABLE.slice(1, 1), as_arrow(kind(TABLE))
    joined = kind.read(fast.join(kind(TABLE), kind(other), **NAMED).to_frame())
    assert_has_rows(joined, given, range(4))
    assert_has_rows(joined, given, [None, 1, None, None], "right_")
    matches = fast.pairs(kind(TABLE), kind(other), **NAMED)
    assert kind.read(matches.to_frame()).select(["left", "right"]).to_pylist() == [
        {"left": 12, "right": 12}
    ]
    assert_has_rows(kind.read(matches.unmatched_frame()), given, [0, 2, 3])


@pytest.mark.parametrize("right", ["pandas", "polars", "duckdb"])
def test_the_second_frame_may_be_of_another_kind(fast, kind, right):
    joined = fast.join(kind(TABLE), KINDS[right][0](TABLE.take([0, 1, 3])), **NAMED).to_frame()
    for name in ("serial", "price", "day", "parts"):
        cells = TABLE[name].to_pylist()
        assert kind.read(joined)[f"right_{name}"].to_pylist() == [*cells[:2], cells[0], None]


def test_a_column_with_two_types_loses_no_cell(fast):
    left = pl.DataFrame({"text": ["oak desk"], "n": pl.Series(["a"], dtype=pl.Enum(["a"]))})
    right = pl.DataFrame({"text": ["tulips"], "n": pl.Series(["b"], dtype=pl.Enum(["b"]))})
    for first, second in ((left, right), (left.to_pandas(), right.to_pandas())):
        assert list(fast.pairs(first, second).unmatched_frame()["n"]) == ["a", "b"]


def test_the_other_calls_give_the_callers_kind(fast, kind, tmp_path):
    given = as_arrow(kind(TABLE))
    rows = [{"wording": text, "team": team} for team in REQUESTS for text in REQUESTS[team]]
    labels = fast.classify(kind(pa.Table.from_pylist(rows)), kind(TABLE), label="team", **NAMED)
    assert labels == fast.classify(rows, TABLE.to_pylist(), label="team", **NAMED)
    scored = fast.score_frame(kind(TABLE), text1="wording", text2="size")
    for frame in (labels.to_frame(), fast.groups(kind(TABLE), 2, **NAMED).to_frame(), scored):
        assert_has_rows(kind.read(frame), given, range(4))
    assert kind.read(fast.vectors(kind(TABLE), **NAMED).to_frame())["id"] == TABLE["key"]
    featurizer, named = Featurizer.load("fast"), {"text1": "wording", "text2": "size"}
    features = kind.read(featurizer.features(kind(TABLE), **named))
    assert features.to_pydict() == featurizer.features(TABLE.to_pylist(), **named).to_dict("list")
    faq = Scorer.load("fast", tmp_path, create=True).collection("faq", create=True)
    assert faq.add(kind(TABLE.slice(0, 2).select(["key", "wording"])), **NAMED) == 2
    hits = kind.read(faq.search_list(kind(TABLE), 1, **NAMED).to_frame())
    assert hits["id"].to_pylist() == [11, 12, 11]
    assert_has_rows(hits, given, range(3))
    assert faq.remove(TABLE["key"]) == 2


def test_estimators_take_any_frame(kind):
    pairs = pa.table({"x": TEXTS[:2], "y": TEXTS[1:3]})
    features = PairFeatures("fast").fit(kind(pairs))
    assert (features.transform(kind(pairs)) == features.transform([TEXTS[:2], TEXTS[1:3]])).all()
    rows = [{"text": text, "team": team} for team in REQUESTS for text in REQUESTS[team]]
    texts, teams = pa.Table.from_pylist(rows).select([0]), [row["team"] for row in rows]
    assert list(TextClassifier("fast").fit(kind(texts), teams).predict(kind(texts))) == teams


@pytest.mark.parametrize("name", ["polars", "duckdb", "arrow"])
@pytest.mark.parametrize("rows", [0, 2])
def test_our_columns_have_their_types_when_nothing_matches(fast, name, rows):
    def types(frame, *names):
        return [str(as_arrow(frame)[name].type) for name in names]

    frame = KINDS[name][0](TABLE.slice(0, rows))
    result, matches = fast.dedupe(frame, **NAMED), fast.pairs(frame, **NAMED)
    assert types(matches.to_frame(), "left", "score") == ["int64", "double"]
    assert types(result.dropped_frame(), "kept", "score") == ["int64", "double"]
    assert types(result.marked_frame(), "group", "survivor", "score") == ["int64", "bool", "double"]
    joined = fast.join(frame, [{"key": 1, "wording": "penguins"}], **NAMED).to_frame()
    assert types(joined, "score") == ["double"]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pl.Series("any", TEXTS), pl.DataFrame),
        (pl.Series([{"text": text} for text in TEXTS]), pl.DataFrame),
        (pl.Series(TEXTS, dtype=pl.Categorical), pl.DataFrame),
        (pa.array(TEXTS), pa.Table),
        (pa.chunked_array([TEXTS[:1], TEXTS[1:]], pa.string_view()), pa.Table),
        (nw.from_native(pl.DataFrame({"text": TEXTS})), pl.DataFrame),
        (pd.Series([{"text": text} for text in TEXTS]), pd.DataFrame),
    ],
)
def test_a_column_is_a_list_of_texts(fast, column, expected):
    result = fast.dedupe(column)
    assert result.kept == (1, 2, 4)
    assert type(kept := result.kept_frame()) is expected
    assert as_arrow(kept).to_pydict() == {"text": [*TEXTS[:2], None]}


def test_a_dask_frame_is_collected(fast):
    frame = dask.dataframe.from_pandas(pd.DataFrame({"text": TEXTS}, index=list("abcd")), 2)
    assert fast.dedupe(frame).kept_frame().index.tolist() == ["a", "b", "d"]


def test_every_arrow_value_comes_back(fast):
    for columns in extreme_columns():
        table = table_of(columns).append_column("text", pa.array(["oak desk"] * ROWS))
        marked = fast.dedupe(table, text="text").marked_frame()
        for name in table.column_names:
            assert marked[name].type == table[name].type
            assert list(map(raw, marked[name])) == list(map(raw, table[name])), name


def test_categories_that_differ_between_chunks_and_repeated_names_are_kept(fast):
    sizes = pa.chunked_array(pa.array(its).dictionary_encode() for its in (["s"], ["l", "m", "s"]))
    table = pa.table([pa.array(TEXTS), sizes, TABLE["key"]], ["text", "n", "n"])
    kept = fast.dedupe(table.replace_schema_metadata({"from": "shop"})).kept_frame()
    assert kept.schema == table.schema
    assert kept.schema.metadata[b"from"] == b"shop"
    assert [column.to_pylist() for column in kept][1:] == [["s", "l", "s"], [11, 12, 14]]


def test_the_types_that_only_polars_has_are_kept(fast):
    frame = pl.DataFrame(
        {
            "text": TEXTS,
            "id": pl.Series([2**100, 2, 3, 4], dtype=pl.Int128),
            "": pl.Series(["b", None, "a", "b"], dtype=pl.Enum(["c", "b", "a", "Object"])),
            "Int128": pl.Series([["b"], None, [], ["a"]], dtype=pl.List(pl.Enum(["b", "a"]))),
            "tag": pl.Series(["x", "y", None, "x"], dtype=pl.Categorical),
            "at": pl.Series([1, None, 3, 2**62]).cast(pl.Datetime("ns", "Asia/Tokyo")),
            "far": pl.Series([1, None, 3, 5_000_000]).cast(pl.Date),
            "vector": pl.Series([[1.0, float("nan")]] * 4, dtype=pl.Array(pl.Float32, 2)),
            "nothing": [None] * 4,
        }
    )
    shares = pl.Series("share", [Fraction(1, n) for n in range(1, 5)], pl.Object)
    result = fast.dedupe(frame.with_columns(shares))
    assert result.kept == (2**100, 2, 4)
    assert_frame_equal(result.kept_frame().drop("share"), frame[[0, 1, 3]])
    assert result.kept_frame()["share"].to_list() == [1, Fraction(1, 2), Fraction(1, 4)]


def test_a_relation_keeps_its_types_and_its_connection(fast):
    db = duckdb.connect()
    db.execute(
        """CREATE TABLE t AS SELECT unnest(?) AS text, uuid() AS "a ""b"" c",
        'it''s'::ENUM('x', 'it''s') AS mood, (2::HUGEINT << 125) AS huge, '{"a": 1}'::JSON AS json,
        340282366920938463463374607431768211455::UHUGEINT AS larger, '101'::BIT AS bits,
        [TIMETZ '01:00:00+02'] AS times, 'infinity'::DATE AS never, INTERVAL 1 MONTH AS span,
        MAP {'a': 1} AS map, union_value(n := 1)::UNION(n INT, s TEXT) AS either,
        {'id': uuid()} AS s, TIMESTAMPTZ '2024-03-05 01:02:03+09' AS moment,
        NULL::UNION(n INT) AS neither""",
        [TEXTS],
    )
    table = db.table("t")
    kept = fast.dedupe(table, text="text").kept_frame()
    assert (kept.columns, kept.types) == (table.columns, table.types)
    assert db.sql("SELECT text FROM (FROM t EXCEPT FROM kept)").fetchall() == [("Oak desk",)]
    joined = fast.join(table, table, text="text").to_frame()
    assert joined.types[len(table.types) + 1 : -1] == table.types
    assert db.sql("SELECT table_name FROM duckdb_tables()").fetchall() == [("t",)]


def test_a_query_is_run_once(fast):
    """Each run of these gives the rows in another order."""
    runs, frame = [], pl.DataFrame({"text": TEXTS[:3], "n": [1, 2, 3]})

    def turned(rows):
        runs.append(None)
        return rows.reverse() if len(runs) % 2 else rows

    db = duckdb.connect()
    db.execute("CREATE SEQUENCE runs; CREATE TABLE t AS FROM frame")
    relation = db.sql("FROM t ORDER BY n * (SELECT CASE nextval('runs') WHEN 1 THEN -1 ELSE 1 END)")
    for query in (frame.lazy().map_batches(turned), relation):
        result = fast.dedupe(query)
        for _ in range(2):
            assert as_arrow(result.kept_frame())["n"].to_pylist() == [3, 2]
            assert as_arrow(result.dropped_frame())["n"].to_pylist() == [1]


def test_a_reader_that_was_read_is_refused(fast):
    reader = TABLE.to_reader()
    with pytest.raises(InputError, match="other texts: the stream has no rows, or has been read"):
        fast.pairs(reader, reader, **NAMED)


def test_results_can_be_saved_pickled_and_copied(fast, kind, tmp_path):
    result = fast.dedupe(kind(TABLE), **NAMED)
    for clone in (copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert kind.read(clone.kept_frame()) == kind.read(result.kept_frame())
    result.save(tmp_path / "out.parquet", tmp_path / "record.csv")
    assert [row["serial"] for row in read_table(tmp_path / "out.parquet")] == [None, LONG, 1]
    assert [row["serial"] for row in read_table(tmp_path / "record.csv")] == [str(LONG + 2)]
