"""What a command does, and says, with input that is easy to misread."""

import json
from pathlib import Path

import pytest

from tables import read_table, rows_named_in

TWO_COLUMNS = "id,title,text\n1,Printer jam,See title\n2,Lost key,See title\n3,Lost key,See title\n"


@pytest.fixture
def dedupe(samesense):
    def dedupe(content, *options):
        """The cleaned file, the record of dropped rows and the warnings."""
        Path("in.csv").write_text(content)
        done = samesense("dedupe", "in.csv", "-o", "out.csv", *options)
        return Path("out.csv").read_text(), read_table(Path("out.dropped.csv")), done.stderr

    return dedupe


@pytest.fixture
def search(samesense):
    Path("faq.txt").write_text("The printer is jammed\nTulips open in April\n")
    samesense("collection", "add", "faq", "faq.txt", "--store", "s")
    return lambda *words, **options: samesense("search", "faq", *words, "--store", "s", **options)


def test_every_column_that_is_named_counts(dedupe):
    _, (dropped,), said = dedupe(TWO_COLUMNS, "--text", "title", "--text", "text")
    assert (dropped["id"], dropped["kept"], dropped["title"]) == ("3", "2", "Lost key")
    assert "warning" not in said


def test_a_column_of_texts_that_is_not_read_is_named(dedupe):
    *_, said = dedupe(TWO_COLUMNS)
    assert all(part in said for part in ("'text'", "'title'", "--text"))


def test_an_option_that_takes_one_value_says_so_when_repeated(dedupe):
    *_, said = dedupe(TWO_COLUMNS, "--text", "title", "--threshold", 3, "--threshold", 5)
    assert "--threshold takes one value" in said


def test_two_columns_with_one_heading_are_both_kept(dedupe):
    kept = "Issue key,text,Labels,Labels\nP-1,The printer is jammed,office,urgent\n"
    cleaned, (dropped,), _ = dedupe(kept + "P-2,The printer is jammed,x,y\n")
    assert (cleaned, dropped["Labels"], dropped["Labels (2)"]) == (kept, "x", "y")


def test_a_nul_inside_a_text_is_kept(dedupe):
    content = "id,text\n1,The printer is jammed\0\n2,My badge does not open the door\n"
    assert dedupe(content) == (content, [], "")


def test_rows_swallowed_by_stray_quotes_are_named(dedupe):
    *_, said = dedupe('id,text\n1,Jam\n2,"Urgent, my badge\n3,More coffee\n4,A monitor of 27"\n')
    assert "lines 3-5: one quoted cell spans" in said


def test_names_of_files_are_scored_with_a_warning(samesense, scorer):
    Path("v1.txt").write_text("The same words")
    assert samesense("score", "v1.txt", "v2.txt").stderr.count("names of files") == 0
    Path("v2.txt").write_text("The same words")
    done = samesense("score", "v1.txt", "v2.txt", "--json")
    assert "names of files" in done.stderr
    assert json.loads(done.stdout)["score"] == scorer.score("v1.txt", "v2.txt").score


def test_the_name_of_a_file_is_searched_for_with_a_warning(search):
    assert "--input" in search("faq.txt").stderr
    assert search("printer").stderr == ""


@pytest.mark.parametrize("options", [[], ["--json"], ["-o", "out.csv"]])
def test_a_query_that_cannot_be_judged_is_named(search, options):
    query = "打印机卡纸了"
    assert search(query, *options).stderr.count("warning: The query") == 1
    said = search("-i", "-", *options, stdin=f"paper jam\n{query}\n").stderr
    assert "The query" in said
    assert rows_named_in(said) == {2}


def test_a_search_with_no_close_match_says_so(search):
    distant = search("What is the capital of Peru?")
    assert "no close match" in distant.stderr
    assert len(distant.stdout.splitlines()) == 2
    assert not search("What is the capital of Peru?", "--threshold", "3", "--json").stdout
    close = search("The printer has jammed", "--threshold", "3")
    assert (close.stderr, len(close.stdout.splitlines())) == ("", 1)
    listed = search("--input", "-", stdin="The printer has jammed\nWho won the match?\n")
    assert "row 2: no close match" in listed.stderr
