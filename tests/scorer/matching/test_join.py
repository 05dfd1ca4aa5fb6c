"""One row for each left row, with its partner's columns."""

from decimal import Decimal

import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest

from people import people, with_typos
from scorer import Columns
from tables import FORMATS, read_table, write_table

LEFT = [
    {"text": "I can't remember my password", "score": "mine"},
    {"text": "Penguins live in the south", "score": "mine"},
    {"text": "I forgot my password", "score": "mine"},
    {"text": "The printer on floor 3 is jammed", "score": "mine"},
    {"text": "the elevator is broken", "score": "mine"},
]
RIGHT = [
    {"id": "lift", "text": "The lift is out of order", "team": "=site"},
    {"id": "login", "text": "I forgot my password", "team": "it"},
    {"id": "print", "text": "The printer on floor 2 is jammed", "team": "it"},
    {"id": "lift", "text": "The elevator is broken", "team": "=site"},
]
PARTNERS = ["login", None, "login", None, "lift"]


@pytest.mark.parametrize("kind", FORMATS)
def test_each_left_row_is_written_once_and_in_order(scorer, tmp_path, kind):
    left, right = (
        write_table(tmp_path / f"{n}.{kind}", rows) for n, rows in enumerate([LEFT, RIGHT])
    )
    joined = scorer.join(left, right)
    joined.save(tmp_path / f"out.{kind}")
    rows = read_table(tmp_path / f"out.{kind}")
    assert list(rows[0]) == "text score right_id right_text right_team samesense_score".split()
    assert [{key: row[key] for key in LEFT[0]} for row in rows] == LEFT
    assert [row["right_id"] or None for row in rows] == PARTNERS
    assert (rows[4]["right_text"], float(rows[4]["samesense_score"])) == (RIGHT[3]["text"], 5)
    assert (joined.matched, joined.warnings) == (3, ())


def test_a_pair_in_conflict_is_never_joined(scorer):
    joined = scorer.join(LEFT[3:4], RIGHT, threshold=2)
    assert joined.partners == (None,)
    assert "row 1: a row reaches the threshold, but is held back" in joined.warnings[-1]


def test_a_tie_is_named_unless_it_is_between_aliases(scorer):
    twins = [{"id": key, "text": "oak desk"} for key in "aab"]
    assert scorer.join(["Oak desk"], twins[:2]).warnings == ()
    joined = scorer.join(["Oak desk"], twins)
    assert joined.partners[0].right == "a"
    assert "several rows match equally well" in joined.warnings[0]


def test_a_decision_on_one_alias_holds_for_all(scorer, tmp_path):
    (path := tmp_path / "decisions.csv").write_text(
        "left,right,decision,text1,text2\n"
        f"5,lift,different,{LEFT[4]['text']},{RIGHT[0]['text']}\n"
        f"3,print,same,{LEFT[2]['text']},{RIGHT[2]['text']}\n"
    )
    joined = scorer.join(LEFT, RIGHT, decisions=path)
    assert [m and m.right for m in joined.partners] == ["login", None, "print", None, None]


@pytest.mark.parametrize("right", [["Cats purr when they are content"], [""], []])
def test_with_no_match_the_columns_are_there_and_blank(scorer, right):
    frame = scorer.join(LEFT, right).to_frame()
    assert frame.text.tolist() == [row["text"] for row in LEFT]
    assert frame[["right_id", "right_text", "samesense_score"]].isna().all(axis=None)


def test_both_frames_keep_their_types(scorer):
    left = pd.DataFrame(LEFT[:2], index=[9, 4]).astype({"score": "category"})
    right = pd.DataFrame({"text": [LEFT[0]["text"]], "big": [2**60 + 1], "ok": [True]}, index=[70])
    frame = scorer.join(left, right.assign(team=pd.Categorical(["it"]))).to_frame()
    pd.testing.assert_frame_equal(frame[list(left)], left)
    assert frame.loc[9, ["right_id", "right_big", "right_ok"]].tolist() == [70, 2**60 + 1, True]
    assert frame.dtypes.map(str).tolist()[4:7] == ["Int64", "boolean", "category"]


def test_the_columns_of_a_parquet_file_keep_their_types(run, tmp_path):
    write_table(tmp_path / "left.csv", LEFT[:2])
    right = pyarrow.table(
        {
            "text": [LEFT[0]["text"]],
            "small": pyarrow.array([3], pyarrow.int8()),
            "tags": [["a", "b"]],
            "price": pyarrow.array([Decimal("1.50")], pyarrow.decimal128(9, 2)),
        }
    )
    pyarrow.parquet.write_table(right, tmp_path / "right.parquet")
    done = run("join", "left.csv", "right.parquet", "--output", "out.parquet")
    assert done.stderr.endswith("Rows with a partner: 1 of 2.\n")
    out = pyarrow.parquet.read_table(tmp_path / "out.parquet")
    for name in right.column_names:
        assert out[f"right_{name}"].type == right[name].type
        assert out[f"right_{name}"].to_pylist() == [*right[name].to_pylist(), None]


def test_records_are_joined_with_a_confidence(scorer):
    everyone = people(80)
    joined = scorer.join(
        with_typos(everyone[40:]), everyone[:60], columns=Columns(all_columns=True)
    )
    frame = joined.to_frame()
    assert frame.right_id[:20].tolist() == frame.id[:20].tolist()
    assert frame.right_id[20:].isna().all()
    assert frame.confidence[:20].between(0, 1).all()
