import json
from pathlib import Path

import pandas as pd

from people import people, with_typos
from tables import read_table


def test_two_tables_are_matched_and_no_row_is_lost(samesense):
    pd.DataFrame(people(30)).to_csv("ours.csv", index=False)
    pd.DataFrame(with_typos(people(40)[10:])).to_excel("theirs.xlsx", index=False)
    options = "--all-columns", "--one-to-one", "--unmatched", "rest.csv", "--json"
    done = samesense("pairs", "ours.csv", "theirs.xlsx", *options)
    found = list(map(json.loads, done.stdout.splitlines()))
    assert sorted((m["left"], m["right"]) for m in found) == [(f"p{n}",) * 2 for n in range(10, 30)]
    assert all("dob" in match["agreed"] for match in found)
    assert "Chose a threshold of" in done.stderr
    rest = pd.read_csv("rest.csv")
    assert list(rest.columns) == ["side", *people(1)[0]]
    assert list(rest.id) == [f"p{n}" for n in (*range(10), *range(30, 40))]


def test_one_column_has_unmatched_rows_too(samesense):
    Path("a.csv").write_text("text,n\nA dog runs,1\nTaxes rose,2\na dog runs,3\n")
    samesense("pairs", "a.csv", "--unmatched", "rest.csv")
    assert Path("rest.csv").read_text() == "text,n\nTaxes rose,2\n"


def test_a_title_above_unknown_headings_is_passed_over(samesense):
    Path("a.csv").write_text("Our shops,\n,\nshop,town\nZinc,York\nBlue Door,Leeds\nzinc,York\n")
    done = samesense("dedupe", "a.csv", "--all-columns", "--output", "b.csv")
    assert "the header is row 3" in done.stderr
    assert Path("b.csv").read_text() == "shop,town\nZinc,York\nBlue Door,Leeds\n"


def test_a_collection_holds_all_columns(samesense):
    Path("a.csv").write_text("id,shop,town\n1,Blue Door,Leeds\n2,Blue Door,York\n")
    samesense("collection", "add", "shops", "a.csv", "--all-columns", "--store", "s")
    done = samesense("search", "shops", "Blue Door in York", "--store", "s", "--json")
    assert json.loads(done.stdout.splitlines()[0])["columns"]["town"] == "York"


def test_records_grow_a_collection_that_says_which_columns_agree(samesense, tmp_path):
    (tmp_path / "a.csv").write_text("name,town\nBlue Door Cafe,Leeds\nZinc Bar,York\n")
    (tmp_path / "b.csv").write_text("name,town\nOld Mill Inn,Hull\nblue door café,LEEDS\n")
    where = ["--all-columns", "--output", "clean.csv", "--store", "mine", "--against", "shops"]
    assert "--against" in samesense("dedupe", "a.csv", *where[:3], "--add", status=2).stderr
    samesense("dedupe", "a.csv", *where, "--add")
    said = samesense("dedupe", "b.csv", *where, "--add", "--html", "page.html").stdout
    assert said.endswith("Rows added: 1. 'shops' now holds 3.\n")
    assert (tmp_path / "clean.csv").read_text() == "name,town\nOld Mill Inn,Hull\n"
    (dropped,) = read_table(tmp_path / "clean.dropped.csv")
    assert (dropped["kept_text"], dropped["agreed"]) == ("Blue Door Cafe Leeds", "name; town")
    found = samesense("search", "shops", "Zinc Bar York", "--store", "mine", "--top", 1).stdout
    assert found.endswith("Zinc Bar York  [agreed: name, town]\n")
    samesense("search", "shops", "-i", "b.csv", *where[:5], "--top", 1)
    assert [row["agreed"] for row in read_table(tmp_path / "clean.csv")] == ["name; town"] * 2
