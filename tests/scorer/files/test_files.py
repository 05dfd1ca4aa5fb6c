import csv
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorer import Columns, InputError, TableFile
from scorer.files.cells import escape_formula, unescape_formula
from scorer.files.sources import read_data_sets

PAIRS = [("A red, ripe apple", 'He said "hi"'), ("NA", "007")]


def read(tmp_path, name, content, **columns):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (data,) = read_data_sets(tmp_path / name, Columns(**columns))
    return data.pairs, data.labels.tolist()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text1,text2,score\n"A red, ripe apple","He said ""hi""",4.5\nNA,007,1\n'),
        (
            "a.csv",
            '\ufeffText 1;TEXT_2;Score\r\nA red, ripe apple;"He said ""hi""";4,5\r\n;;\r\nNA;007;1',
        ),
        ("a.csv", '4.5,"A red, ripe apple","He said ""hi"""\n\n1,NA,007\n'),
        ("a.tsv", '4.5\tA red, ripe apple\tHe said "hi"\n1\tNA\t007\n'),
        ("a.txt", '\n4.5\tA red, ripe apple\tHe said "hi"\r1\tNA\t007\r'),
        (
            "a.tsv",
            'label\tsentence1\tsentence2\n4.5\tA red, ripe apple\t"He said ""hi"""\nyes\tNA\t007\n',
        ),
        (
            "a.jsonl",
            '{"text1": "A red, ripe apple", "text2": "He said \\"hi\\"", "score": 4.5}\n\n'
            '{"text2": "007", "text1": "NA", "score": true}',
        ),
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path, name, content):
    assert read(tmp_path, name, content) == (PAIRS, [4.5, 1])


def test_a_tsv_without_a_header_has_no_quoting(tmp_path):
    pairs, _ = read(tmp_path, "a.tsv", '1\t"open\t"whole"\n2\tshut"\tb\n')
    assert pairs == [('"open', '"whole"'), ('shut"', "b")]


def test_a_tsv_with_a_header_may_have_stray_quotes_or_quoted_line_breaks(tmp_path):
    content = 'score\ttext1\ttext2\n1\t"open\t"open\n2\ta\t"two\nlines"\n3\t"a\tb"\tc\n4\td\t"e\n\n'
    pairs, _ = read(tmp_path, "a.tsv", content)
    assert pairs == [('"open', '"open'), ("a", "two\nlines"), ("a\tb", "c"), ("d", '"e')]


def test_options_name_other_columns(tmp_path):
    found = read(
        tmp_path, "a.csv", "Old,New,Grade\na,b,2\n", text1="old", text2="New", label="grade"
    )
    assert found == ([("a", "b")], [2])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text1,other,score\na,b,1\n", "no 'text2' column.*'other'.*--text2"),
        ("a.csv", "text1,text2\na,b\n", "no 'score' column"),
        ("a.csv", "text1,text2,text1\na,b,c\n", "2 columns called 'text1'"),
        ("a.csv", "text1,text2,score\na,b,1\nc,d,\n", "row 3: the label is empty"),
        ("a.csv", 'text1,text2,score\na,b,"1,000"\n', "row 2: the label '1,000' is not"),
        ("a.csv", 'text1,text2,score\na,b,1\n"cut sh', "row 3: a quoted cell is not closed"),
        ("a.csv", "text1,text2,score\na,b,1\nc,d", "row 3: only 2 of 3 cells"),
        ("a.csv", "text1,text2,score\na, and,b,1\n", "row 2: 4 cells for 3 columns"),
        ("a.csv", b"text1,text2,score\na,b,1\ncaf\xe9,b,1\n", "line 3: not UTF-8"),
        ("a.csv", "text1,text2,score\n".encode("utf-16"), "line 1: not UTF-8"),
        ("a.csv", "", "is empty"),
        ("a.csv", "text1,text2,score\n", "has no rows"),
        (
            "a.jsonl",
            '{"text1": "a", "text2": "b", "score": 1}\n{"text1": "a',
            "row 2: not valid JSON",
        ),
        (
            "a.jsonl",
            '{"text1": "a", "text2": "b", "score": 1}\n{"text1": "a"}',
            "row 2: 'text2' is missing",
        ),
        ("a.jsonl", "[1, 2]", "row 1: not an object"),
        pytest.param(
            "a.csv",
            f"text1,text2,score\na,{'b' * 300_000},1",
            "row 2: 'text2' has 300,000",
            id="long",
        ),
    ],
)
def test_bad_input_names_the_file_and_the_place(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)


def test_output_keeps_rows_order_and_columns(scorer, tmp_path):
    (tmp_path / "in.csv").write_text('id,text1,text2,score\n007,"a\nb",=1+1,3\n002,,null,-1\n')
    assert scorer.score_file(tmp_path / "in.csv", tmp_path / "out.csv") == 2
    with (tmp_path / "out.csv").open(newline="") as file:
        header, first, second = csv.reader(file)
    assert header == [
        "id",
        "text1",
        "text2",
        "score",
        "samesense_score",
        "interval_low",
        "interval_high",
        "conflicts",
        "warnings",
        "decision",
        "relation",
        "reasons",
    ]
    assert first[:4] == ["007", "a\nb", "'=1+1", "3"]
    assert float(first[4]) == pytest.approx(scorer.score("a b", "=1+1").score, abs=1e-3)
    assert second[:5] == ["002", "", "null", "-1", "0.0"]
    assert second[-4] == "The first text is blank, so the score is 0."


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_what_we_write_we_read_back(scorer, tmp_path, suffix):
    pairs = [
        ('"quoted"', "tab\there"),
        ("=sum", "two\nlines"),
        ("'@x", " é;,\r" if suffix != "xlsx" else "é"),
    ]
    lines = (json.dumps({"text1": a, "text2": b}) + "\n" for a, b in pairs)
    (tmp_path / "in.jsonl").write_text("".join(lines))
    scorer.score_file(tmp_path / "in.jsonl", tmp_path / f"out.{suffix}")
    assert read_data_sets(tmp_path / f"out.{suffix}", Columns())[0].pairs == pairs


@given(st.text("'=+-@1a\t", max_size=5))
def test_escaping_a_formula_loses_nothing(cell):
    assert unescape_formula(escape_formula(cell)) == cell
    assert not escape_formula(cell).startswith(("=", "@", "\t"))


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_no_cell_or_heading_of_a_text_table_is_a_live_formula(fast, tmp_path, suffix):
    rows = [{"text": "=HYPERLINK(A1)", "=1+1": "@SUM(A1)"}] * 2
    fast.dedupe(rows).save(tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix}")
    for name in "ab":
        content = (tmp_path / f"{name}.{suffix}").read_text()
        assert content.count("'=") + content.count("'@") == content.count("=") + content.count("@")
    assert fast.dedupe(tmp_path / f"a.{suffix}").kept_frame().to_dict("records") == rows[:1]


def test_a_late_bad_row_leaves_the_old_output_whole(scorer, tmp_path, monkeypatch):
    monkeypatch.setattr("scorer.engine.extraction._BATCH_CHARACTERS", 100)
    (tmp_path / "in.csv").write_text("text1,text2\n" + "a,b\n" * 30 + "c")
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(InputError, match="row 32"):
        scorer.score_file(tmp_path / "in.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_title_above_the_header_is_passed_over(tmp_path):
    content = "Survey of March,,\n,,\nText1,Text2,Score\nNA,007,1\n"
    assert read(tmp_path, "a.csv", content) == ([("NA", "007")], [1])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_can_be_named(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("text1,text2,score\ncafé,€5,1\n", encoding)
    (data,) = read_data_sets(TableFile(tmp_path / "a.csv", encoding), Columns())
    assert data.pairs == [("café", "€5")]


def test_a_workbook_keeps_formulas_as_text_and_ids_as_typed(scorer, tmp_path):
    (tmp_path / "in.csv").write_text("id,text1,text2\n007,=1+1,NA\n")
    scorer.score_file(tmp_path / "in.csv", tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2][:3]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("007", "s"),
        ("=1+1", "s"),
        ("NA", "s"),
    ]


def test_a_workbook_with_several_sheets_asks_which(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name in ("May", "June"):
            frame = pd.DataFrame({"text1": [name], "text2": ["b"], "score": [1]})
            frame.to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match="--sheet"):
        read_data_sets(tmp_path / "a.xlsx", Columns())
    (data,) = read_data_sets(TableFile(tmp_path / "a.xlsx", sheet="June"), Columns())
    assert data.pairs == [("June", "b")]


def test_parquet_keeps_the_types_of_other_columns(scorer, tmp_path):
    frame = pd.DataFrame({"text1": ["a"], "text2": ["b"], "at": pd.to_datetime(["2024-03-05"])})
    frame.assign(size=pd.array([None], "Int8")).to_parquet(tmp_path / "in.parquet")
    scorer.score_file(tmp_path / "in.parquet", tmp_path / "out.parquet")
    scored = pd.read_parquet(tmp_path / "out.parquet", dtype_backend="pyarrow")
    assert (scored["at"][0], str(scored["size"].dtype)) == (frame["at"][0], "int8[pyarrow]")


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_a_cut_binary_table_is_named_as_damaged(scorer, tmp_path, suffix):
    (tmp_path / "in.csv").write_text("text1,text2\na,b\n")
    scorer.score_file(tmp_path / "in.csv", tmp_path / f"a.{suffix}")
    with pytest.raises(InputError, match=f"a.{suffix}"):
        read(tmp_path, f"a.{suffix}", (tmp_path / f"a.{suffix}").read_bytes()[:-200])


def test_a_semeval_input_finds_its_gold_file_and_skips_unscored_rows(tmp_path):
    (tmp_path / "STS.gs.news.txt").write_text("4.2\n\n1\n")
    found = read(tmp_path, "STS.input.news.txt", '"a\tb\nc\td\ne\tf\tsource\tsource\n')
    assert found == ([('"a', "b"), ("e", "f")], [4.2, 1])


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("SICK_trial.txt", 500),
        ("STS.input.MSRvid.txt", 750),
        ("STS2016.input.headlines.txt", 249),
        ("glue-qqp-sample.tsv", 9),
        ("glue-sts-b-dev.tsv", 1500),
        ("msr-para-test.tsv", 1725),
        ("quora-questions.csv", 1000),
        ("sts-dev.csv", 1500),
    ],
)
def test_a_benchmark_as_distributed_loses_no_scored_row(gold, name, rows):
    assert len(gold.read(f"formats/{name}").pairs) == rows
