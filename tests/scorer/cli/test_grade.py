"""`samesense grade`, and the examples of its page."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tables import read_table, write_table
from transcripts import assert_is_shown, steps

PAGE = (Path(__file__).parents[3] / "docs/grading.md").read_text("utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_examples_and_the_exit_status(samesense):
    Path("answers.csv").write_text(block("csv"))
    (((_, *arguments), shown),) = steps(PAGE)
    assert_is_shown(samesense(*arguments).stdout, shown)
    added = ["correct", "confidence", "samesense_reference", "reasons"]
    assert list(read_table(Path("graded.csv"))[0])[4:] == added
    assert samesense(*shlex.split(block("sh"))[1:]).stdout.startswith("Correct: 4 of 6")

    failed = samesense("grade", "answers.csv", "--at-least", 0.7, "--json", status=3)
    lines = list(map(json.loads, failed.stdout.splitlines()))
    assert [line["correct"] for line in lines] == [True, True, True, False, False, True]
    assert "under the 70%" in failed.stderr
    assert "from 0 to 1" in samesense("grade", "answers.csv", "--at-least", 90, status=2).stderr
    assert "replace" in samesense("grade", "answers.csv", "-o", "answers.csv", status=2).stderr


def test_the_table_of_reasons(scorer):
    table = re.findall(r"(?m)^\| `(\w+)`[^|]*\| (.*) \| (.*) \|$", PAGE)
    grades = scorer.grade([{"reference": its, "answer": answer} for _, its, answer in table]).rows
    assert len(table) == 10
    assert [row.reasons[0].kind for row in grades] == [kind for kind, *_ in table]


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_lists_of_references_are_read_and_kept(samesense, kind):
    rows = [{"answer": answer, "references": ["Oslo", "Christiania"]} for answer in ("Oslo", "")]
    samesense("grade", write_table(Path(f"in.{kind}"), rows), "--output", f"out.{kind}")
    written = read_table(Path(f"out.{kind}"))
    assert [{key: row[key] for key in rows[0]} for row in written] == rows
    assert [row["correct"] for row in written] == [True, False]


@pytest.mark.slow
def test_the_recipe_for_pytest(tmp_path):
    (tmp_path / "test_model.py").write_text(block("python"))
    printed = subprocess.check_output([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path)
    assert b"3 passed" in printed
