"""Types, categories and the index, through frames and Parquet."""

import copy
import pickle
from decimal import Decimal

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from scorer import Columns, Scorer
from tables import FORMATS, read_table, write_table

LONG = 1234567890123456789
TEXTS = ["oak desk", "oak desk", "Tulips open in April"]
INDEXES = [
    pd.Index(["a", "b", "c"], name="key"),
    pd.Index([7, 3, 9]),
    pd.RangeIndex(10, 40, 10),
    pd.RangeIndex(3, name="key"),
    pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["p", "q"]),
]


def typed_frame(index):
    return pd.DataFrame(
        {
            "text": TEXTS,
            "serial": pd.array([LONG, LONG + 2, None], "Int64"),
            "size": pd.Categorical(["small", "large", None], ["tiny", "small", "large"], True),
            "at": pd.to_datetime(["2024-03-05 01:02:03.000000004"] * 3).tz_localize("Asia/Tokyo"),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "done": pd.array([True, None, False], "boolean"),
            "price": [Decimal("1.10"), Decimal("2.25"), None],
        }
    ).set_axis(index)


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("is_file", [False, True])
def test_kept_rows_keep_their_types_and_index(scorer, tmp_path, index, is_file):
    frame = typed_frame(index)
    frame.to_parquet(tmp_path / "in.parquet")
    result = scorer.dedupe(tmp_path / "in.parquet" if is_file else frame)
    result.save(tmp_path / "out.parquet", tmp_path / "record.parquet")
    for kept in (result.kept_frame(), pd.read_parquet(tmp_path / "out.parquet")):
        assert_frame_equal(kept, frame.iloc[[0, 2]])
    for dropped in (result.dropped_frame(), pd.read_parquet(tmp_path / "record.parquet")):
        assert_frame_equal(dropped[frame.columns], frame.iloc[[1]].reset_index(drop=True))


@pytest.mark.parametrize("index", INDEXES)
def test_a_scored_parquet_file_keeps_them_too(scorer, tmp_path, index):
    frame = typed_frame(index).assign(other="pine")
    frame.to_parquet(tmp_path / "in.parquet")
    columns = Columns("text", "other")
    scorer.score_file(tmp_path / "in.parquet", tmp_path / "out.parquet", columns=columns)
    assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet")[frame.columns], frame)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_long_integer_beside_a_null_stays_exact(scorer, tmp_path, suffix):
    rows = [{"text": text, "n": n} for text, n in zip(TEXTS, [LONG, 1, None], strict=True)]
    result = scorer.dedupe(write_table(tmp_path / f"in.{suffix}", rows))
    result.save(tmp_path / "out.parquet")
    for kept in (result.kept_frame(), pd.read_parquet(tmp_path / "out.parquet")):
        assert kept["n"].tolist() == [LONG, pd.NA]


def test_cells_of_mixed_types_are_not_converted_to_one(scorer, tmp_path):
    frame = pd.DataFrame({"text": TEXTS, "n": [LONG, 1, 0.5], "x": [1.5, 1, True]}, dtype=object)
    for source in (frame, frame.to_dict("records")):
        result = scorer.dedupe(source)
        result.save(tmp_path / "out.parquet")
        assert result.kept_frame()["n"].tolist() == [LONG, 0.5]
        saved = read_table(tmp_path / "out.parquet")
        assert [(row["n"], row["x"]) for row in saved] == [(str(LONG), "1.5"), ("0.5", "true")]


def test_a_named_index_is_saved_in_any_format(scorer, tmp_path):
    series = pd.Series([*TEXTS, pd.NA], pd.Index(list("abcd"), name="key"), "string")
    scorer.dedupe(series).save(tmp_path / "out.csv", tmp_path / "record.csv")
    assert [row["key"] for row in read_table(tmp_path / "out.csv")] == ["a", "c", "d"]
    assert read_table(tmp_path / "record.csv")[0]["key"] == "b"


@pytest.mark.parametrize("suffix", [*FORMATS, None])
def test_results_can_be_pickled_and_copied(scorer, tmp_path, suffix):
    rows = [{"id": at, "text": text} for at, text in enumerate(TEXTS)]
    source = write_table(tmp_path / f"in.{suffix}", rows) if suffix else pd.DataFrame(rows)
    cleaned, matches = scorer.dedupe(source), scorer.pairs(source)
    for clone in (copy.copy, copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))):
        assert (clone(cleaned), clone(matches)) == (cleaned, matches)
        assert_frame_equal(clone(matches).to_frame(), matches.to_frame())
        clone(cleaned).save(output := tmp_path / f"out.{suffix or 'csv'}")
        assert [row["text"] for row in read_table(output)] == TEXTS[1:]


def test_the_answers_of_a_search_can_be_pickled_and_copied(tmp_path):
    faq = Scorer.load(store=tmp_path / "store", create=True).collection("faq", create=True)
    faq.add(TEXTS)
    answers = faq.search_list(write_table(tmp_path / "in.xlsx", [{"text": TEXTS[0], "by": "x"}]))
    for clone in (copy.deepcopy(answers), pickle.loads(pickle.dumps(answers))):
        assert clone == answers
        assert clone.to_frame()["by"].tolist() == ["x"] * len(TEXTS)
