"""Each input row ends up in the output, in the record of dropped rows, or in a message that gives
its number. Its other cells come out as they went in, in every pair of formats."""

import json
import random
from itertools import product
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from samples import pairs_matched_by_time
from tables import FORMATS, read_table, rows_named_in, write_table

TEXTS = ["The invoice is overdue.", "Tulips open in April.", "How do I reset my password?", ""]
PIECES = [*'"",;|\t\n\' =+-@\\é火😀', "NA", "null", "007", "1e5", "text", "_x1080_", "#N/A", "x"]
EVERY_PAIR = pytest.mark.parametrize(("source", "target"), list(product(FORMATS, FORMATS)))


def rows_for(seed, *text_columns, count=12):
    chance = random.Random(seed)
    return [
        {
            "id": f"{number:03}",
            **{name: chance.choice(TEXTS) for name in text_columns},
            "note": "".join(chance.choices(PIECES, k=chance.randint(0, 6))).lstrip("'"),
            "score": chance.choice([0.25, -3.5, 1e-7, None]),
            "serial": chance.choice([7, -1, 123456789012345, None]),
        }
        for number in range(count)
    ]


def cells(row, names):
    """As text, since that is all that some formats hold."""
    return ["" if row[name] is None else str(row[name]) for name in names]


def numbers(rows, source):
    """Each row's number in its file, by its id."""
    first = 1 if source in ("jsonl", "parquet") else 2
    return {row["id"]: number for number, row in enumerate(rows, first)}


@pytest.mark.slow
@EVERY_PAIR
@pytest.mark.parametrize("command", ["score", "features"])
def test_scoring_keeps_every_row_in_order(samesense, command, source, target):
    rows = rows_for(command + source + target, "text1", "text2")
    samesense(command, "-i", write_table(Path(f"in.{source}"), rows), "-o", f"out.{target}")
    found = read_table(Path(f"out.{target}"))
    assert [cells(row, rows[0]) for row in found] == [cells(row, row) for row in rows]


@EVERY_PAIR
@pytest.mark.parametrize("command", ["groups", "classify examples.csv -i"])
def test_themes_and_labels_keep_every_row_in_order(samesense, command, source, target):
    write_table(Path("examples.csv"), [{"text": text, "label": text} for text in TEXTS[:3]])
    rows = rows_for(command + source + target, "text")
    file = write_table(Path(f"in.{source}"), rows)
    samesense(*command.split(), file, "-o", f"out.{target}")
    found = read_table(Path(f"out.{target}"))
    assert [cells(row, rows[0]) for row in found] == [cells(row, row) for row in rows]
    if command != "groups":
        assert [row["label"] or "" for row in found] == [row["text"] for row in rows]
    if source == target:
        lines = samesense(*command.split(), file, "--json").stdout.splitlines()
        assert [json.loads(line)["id"] for line in lines] == [row["id"] for row in rows]


@EVERY_PAIR
def test_dedupe_keeps_or_records_every_row(samesense, source, target):
    rows = rows_for(source + target, "text")
    samesense("dedupe", write_table(Path(f"in.{source}"), rows), "-o", f"out.{target}")
    kept, dropped = (read_table(Path(f"{name}.{target}")) for name in ("out", "out.dropped"))
    assert dropped
    assert [row["id"] for row in kept] == sorted(row["id"] for row in kept)
    restored = [row | {"score": row["input_score"]} for row in dropped]
    found = sorted(cells(row, rows[0]) for row in kept + restored)
    assert found == [cells(row, row) for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize("source", FORMATS)
def test_a_collection_and_a_search_keep_or_name_every_row(samesense, source):
    rows = rows_for(source, "text", count=8)
    file, number_of = write_table(Path(f"in.{source}"), rows), numbers(rows, source)
    blank = {number_of[row["id"]] for row in rows if not row["text"]}
    filled = [cells(row, row) for row in rows if row["text"]]
    assert rows_named_in(samesense("collection", "add", "a", file, "--store", "s").stderr) == blank
    for target in FORMATS:
        done = samesense("search", "a", "-i", file, "-o", f"out.{target}", "--store", "s")
        assert rows_named_in(done.stderr) == blank
        found = read_table(Path(f"out.{target}"))
        asked = ["query_id", "query", "query_note", "query_score", "query_serial"]
        assert [cells(row, asked) for row in found if str(row["rank"]) == "1"] == filled
        if target == "jsonl":
            found = [row | {f"hit_{k}": v for k, v in row["columns"].items()} for row in found]
        hit = ["id", "text", "hit_note", "hit_score", "hit_serial"]
        assert sorted(cells(row, hit) for row in found[: len(filled)]) == filled


@EVERY_PAIR
def test_pairs_gives_ids_and_texts_as_they_were(samesense, source, target):
    rows = rows_for(source + target, "text")
    file = write_table(Path(f"in.{source}"), rows)
    done = samesense("pairs", file, "-o", f"out.{target}", "--threshold", 5)
    found = [cells(row, ["left", "right", "text1"]) for row in read_table(Path(f"out.{target}"))]
    assert found == [
        [a["id"], b["id"], a["text"]]
        for a, b in product(rows, rows)
        if a["id"] < b["id"] and a["text"] == b["text"] != ""
    ]
    blank = {numbers(rows, source)[row["id"]] for row in rows if not row["text"]}
    assert rows_named_in(done.stderr) == blank


@pytest.mark.slow
@pytest.mark.parametrize("source", FORMATS)
def test_labelled_rows_are_used_or_named(samesense, source):
    rows = [
        {"id": str(at), "text1": a * (at % 9 > 0), "text2": b * (at % 6 > 0), "label": label}
        for at, (a, b, label) in enumerate(pairs_matched_by_time(36))
    ]
    file = write_table(Path(f"in.{source}"), rows)
    number_of = numbers(rows, source)
    blank = {number_of[row["id"]] for row in rows if not (row["text1"] and row["text2"])}
    for arguments, count, expected in [
        (["evaluate"], lambda report: report["sets"][0]["pairs"], 34),  # 2 rows have no text
        (["threshold", "--precision", 0.5], lambda report: report["pairs"], 34),
        (["train", "-o", "my.model"], lambda report: report["sets"][0]["pairs"], 28),
    ][: 3 if source == "csv" else 2]:
        done = samesense(*arguments, file, "--json")
        assert (count(json.loads(done.stdout)), rows_named_in(done.stderr)) == (expected, blank)


LINES = ["text", "Text", "id", "name, please", "id,text", "a;b", "a\tb", '"open', 'shut"', "|", ""]


@pytest.mark.slow
@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(lines=st.lists(st.sampled_from(LINES), max_size=6))
def test_a_plain_list_keeps_or_names_every_line(samesense, lines):
    lines = ["call me later", *lines, "send a letter"]
    Path("in.txt").write_text("\n".join(lines))
    samesense("dedupe", "in.txt", "-o", "out.txt", "--threshold", 5)
    dropped = [row["text"] for row in read_table(Path("out.dropped.csv"))]
    assert sorted(Path("out.txt").read_text().splitlines() + dropped) == sorted(filter(None, lines))


def test_rows_dropped_with_no_record_are_named(samesense):
    done = samesense("dedupe", "-", "-o", "-", stdin="oak desk\nTulips\noak desk\n")
    assert done.stdout == "oak desk\nTulips\n"
    assert rows_named_in(done.stderr) == {3}
