"""Choosing survivors, filling their blanks, marking groups, and cleaning against a file."""

import json
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest

from people import people, with_typos
from scorer import Columns, Decision, InputError, Scorer, TableWarning
from tables import FORMATS, read_table, write_table

SAME = ["I forgot my password", "I can't remember my password", "i forgot my password"]
OTHERS = ["The lift is out of order", "Penguins live in the south"]
ROWS = [
    {"id": "a", "text": SAME[0], "zip": "N/A", "phone": "", "paid": "$900"},
    {"id": "b", "text": SAME[1], "zip": "1010", "phone": "", "paid": "$1,200.50"},
    {"id": "c", "text": SAME[2], "zip": "2020", "phone": "555 0101", "paid": "$80"},
    {"id": "d", "text": OTHERS[0], "zip": "", "phone": "", "paid": ""},
]


@pytest.mark.parametrize(
    ("keep", "kept"), [("first", "a"), ("last", "c"), ("fullest", "c"), ("max:Paid", "b")]
)
def test_keep_chooses_the_survivor(scorer, keep, kept):
    result = scorer.dedupe(ROWS, keep=keep)
    assert result.kept == (kept, "d")
    assert [(d.id, d.kept) for d in result.dropped] == [(key, kept) for key in "abc" if key != kept]


@pytest.mark.parametrize(
    "cells",
    [
        ["9", "10", "n/a"],
        ["-5", "-2", ""],
        ["31/12/2020", "02/01/2021", "01/01/2021"],
        ["2021-01-02 09:00", "2021-01-02 17:30", None],
        ["900 g", "2 kg", "1.5 kg"],
        [1.125, 2.5, None],
        [date(1999, 1, 1), date(2001, 1, 1), date(2000, 1, 1)],
        [datetime(2001, 1, 1, 1), datetime(2001, 1, 1, 3), datetime(2001, 1, 1, 2)],
    ],
)
def test_max_reads_amounts_and_dates(scorer, cells):
    rows = [{"text": SAME[0], "when": cell} for cell in cells]
    assert scorer.dedupe(rows, keep="max:when").kept == (2,)


def test_max_names_the_cells_that_it_cannot_read(scorer):
    rows = [{"text": SAME[0], "n": cell} for cell in ("lots", "1", "2")]
    with pytest.warns(TableWarning, match="row 1: 'n' cannot be read"):
        assert scorer.dedupe(rows, keep="max:n").kept == (3,)


@pytest.mark.parametrize(
    ("keep", "said"),
    [("best", "Give first, last"), ("max:cost", "no 'cost' column"), ("max:text", "not amounts")],
)
def test_a_rule_that_cannot_be_followed_is_refused(scorer, keep, said):
    with pytest.raises(InputError, match=said):
        scorer.dedupe(ROWS, keep=keep)


@pytest.mark.parametrize("keep", ["first", "last", "max:rank"])
def test_a_text_is_dropped_only_for_a_survivor_that_it_matches(scorer, keep):
    chain = [
        "A man is slicing a tomato",
        "A man is slicing a vegetable",
        "A man is cutting an onion",
    ]
    ends, *steps = (scorer.score(chain[a], chain[b]).score for a, b in [(0, 2), (0, 1), (1, 2)])
    assert ends < min(steps)
    rows = [{"text": text, "rank": rank} for text, rank in zip(chain, [1, 3, 2], strict=True)]
    least = (ends + min(steps)) / 2
    result = scorer.dedupe(rows, keep=keep, threshold=least, merge_conflicts=True)
    assert result.kept == ((2,) if keep == "max:rank" else (1, 3))
    assert all(duplicate.score >= least for duplicate in result.dropped)


def test_keep_leaves_the_groups_of_records_as_they_are(scorer):
    rows = people(60) + [p | {"id": p["id"] + "b"} for p in with_typos(people(20))]
    first, last = (
        scorer.dedupe(rows, keep=keep, columns=Columns(all_columns=True))
        for keep in ("first", "last")
    )
    assert first.dropped
    assert {(d.id, d.kept) for d in first.dropped} == {(d.kept, d.id) for d in last.dropped}


@pytest.mark.parametrize("kind", FORMATS)
def test_fill_takes_each_blank_from_the_preferred_duplicate(scorer, tmp_path, kind):
    source = write_table(tmp_path / f"in.{kind}", ROWS)
    plain = scorer.dedupe(source)
    assert (plain.fillable, plain.filled, plain.kept_frame().zip[0]) == (2, None, "N/A")
    result = scorer.dedupe(source, fill=True)
    assert [(c.id, c.column, c.source) for c in result.filled] == [
        ("a", "zip", "b"),
        ("a", "phone", "c"),
    ]
    result.save(tmp_path / f"out.{kind}")
    kept, other = read_table(tmp_path / f"out.{kind}")
    assert kept == ROWS[0] | {"zip": "1010", "phone": "555 0101"}
    assert not other["zip"]
    record = [(row["id"], row["filled"]) for row in read_table(tmp_path / f"out.dropped.{kind}")]
    assert record == [(k, [c] if kind == "jsonl" else c) for k, c in [("b", "zip"), ("c", "phone")]]


def test_filled_cells_keep_their_types_in_frames_and_parquet(scorer, tmp_path):
    frame = pd.DataFrame({"text": SAME[:2]}, index=[7, 3]).assign(
        big=pd.array([None, 2**60 + 1], "Int64"),
        team=pd.Categorical([None, "x"], ["y", "x"]),
        seen=pd.to_datetime([None, "2020-01-02 03:04:05.000000006"], utc=True),
        price=[None, Decimal("1.50")],
    )
    wanted, before = frame.loc[[3]].set_axis([7]).assign(text=SAME[0]), frame.copy()
    pd.testing.assert_frame_equal(scorer.dedupe(frame, fill=True).kept_frame(), wanted)
    pd.testing.assert_frame_equal(frame, before)
    frame.to_parquet(tmp_path / "in.parquet")
    scorer.dedupe(tmp_path / "in.parquet", fill=True).save(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), wanted)


def test_a_filled_cell_of_a_workbook_has_its_type_and_format(scorer, tmp_path):
    book = openpyxl.Workbook()
    page, cells = book.active, [datetime(2020, 1, 2), 12.5, 7, "=1+1"]
    for row in (["text", "seen", "price", "code", "note"], [SAME[1], *cells], [SAME[0]]):
        page.append(row)
    page["C2"].number_format, page["D2"].number_format, page["E2"].data_type = "0.00%", "000", "s"
    page["E2"].hyperlink = "https://example.org/"
    book.save(tmp_path / "in.xlsx")
    scorer.dedupe(tmp_path / "in.xlsx", keep="last", fill=True).save(tmp_path / "out.xlsx")
    _, kept = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in kept] == [SAME[0], *cells]
    assert (kept[2].number_format, kept[3].number_format, kept[4].data_type) == (
        "0.00%",
        "000",
        "s",
    )
    assert kept[4].hyperlink.target == "https://example.org/"


def test_a_collection_gains_the_filled_survivor(tmp_path):
    seen = Scorer.load(store=tmp_path, create=True).collection("seen", create=True)
    assert seen.dedupe(ROWS, add=True, keep="max:paid", fill=True).kept == ("b", "d")
    (hit,) = seen.search(SAME[1], 1)
    assert (hit.id, hit.columns["phone"]) == ("b", "555 0101")


def test_mark_writes_every_row_with_its_group(run, tmp_path):
    write_table(tmp_path / "in.csv", [row | {"group": "mine"} for row in ROWS])
    done = run("dedupe", "in.csv", "-o", "out.csv", "--mark", "--fill", "--keep", "max:paid")
    assert "survivors: 2. As duplicates: 2.\nBlank cells filled from duplicates: 1." in done.stdout
    rows = read_table(tmp_path / "out.csv")
    assert [(r["id"], r["group"], r["samesense_group"], r["survivor"]) for r in rows] == [
        ("a", "mine", "b", "false"),
        ("b", "mine", "b", "true"),
        ("c", "mine", "b", "false"),
        ("d", "mine", "d", "true"),
    ]
    assert (rows[1]["phone"], rows[2]["filled"]) == ("555 0101", "phone")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_with_no_duplicates_nothing_changes(scorer):
    frame = pd.DataFrame({"text": [*OTHERS, ""], "n": [None, 2, 3]})
    result = scorer.dedupe(frame, keep="fullest", fill=True, against=SAME)
    pd.testing.assert_frame_equal(result.kept_frame(), frame)
    assert (result.filled, result.known) == ((), 0)
    assert result.marked_frame().group.tolist() == [0, 1, 2]
    assert scorer.dedupe([], keep="fullest", fill=True, against=[]).kept == ()


def test_rows_that_another_file_has_are_dropped_and_counted(run, tmp_path):
    write_table(tmp_path / "train.csv", [{"q": text} for text in [OTHERS[1], *SAME[::2]]])
    test = [OTHERS[0], SAME[1], OTHERS[0].upper(), "I did not forget my password", SAME[2]]
    (tmp_path / "test.txt").write_text("\n".join(test))
    command = "dedupe", "test.txt", "--against", "train.csv", "--other-text", "q", "-o"
    said = json.loads(run(*command, "clean.txt", "--json").stdout)
    assert (said["kept"], said["dropped"], said["known"]) == (2, 3, 2)
    record = read_table(tmp_path / "clean.dropped.csv")
    assert [(row["id"], row["kept"], row["in_collection"]) for row in record] == [
        ("2", "2", "true"),
        ("3", "1", "false"),
        ("5", "2", "true"),
    ]
    assert "Rows that train.csv already has: 2 of 5." in run(*command, "all.csv", "--mark").stdout
    groups = [row["group"] for row in read_table(tmp_path / "all.csv")]
    assert groups == ["1", "train.csv:2", "1", "4", "train.csv:2"]
    assert "would replace" in run(*command, "train.csv").stderr
    assert "--add needs a collection" in run(*command, "clean.txt", "--add").stderr


def test_records_are_cleaned_against_a_table_with_other_columns(scorer):
    everyone = people(80)
    known = [
        {"id": p["id"], "who": f"{p['first']} {p['last']}", "born": p["dob"], "at": p["street"]}
        for p in everyone[:60]
    ]
    result = scorer.dedupe(everyone[40:], against=known, columns=Columns(all_columns=True))
    assert [(d.id, d.kept, d.in_collection) for d in result.dropped] == [
        (f"p{n}", f"p{n}", True) for n in range(40, 60)
    ]


@pytest.mark.parametrize("is_review", [False, True])
def test_rows_that_are_parted_from_their_survivor_still_merge(scorer, tmp_path, is_review):
    texts = ["I forgot my password", "I have forgotten my password", "I've forgotten my password"]
    assert scorer.dedupe(texts).kept == (1,)
    (path := tmp_path / "decisions.csv").write_text(
        "left,right,decision\n1,2,different\n1,3,different\n"
    )
    result = (
        scorer.review(texts, decisions=path).result()
        if is_review
        else scorer.dedupe(texts, decisions=path)
    )
    assert [(d.id, d.kept) for d in result.dropped] == [(3, 2)]
    assert scorer.dedupe(texts[1:], against=texts[:1], decisions=_parted(path)).kept == (1,)


def _parted(path):
    path.write_text("left,right,decision\nthe other texts:1,1,different\nthe other texts:1,2,no\n")
    return path


def test_a_review_can_merge_conflicts(scorer, tmp_path):
    texts, options = ["Ship 12 crates", "Ship 90 crates"], {"decisions": tmp_path / "d.csv"}
    (held,) = scorer.review(texts, threshold=1, **options).result().held
    assert held.decision is Decision.CONFLICT
    assert scorer.review(texts, threshold=1, merge_conflicts=True, **options).result().kept == (1,)
