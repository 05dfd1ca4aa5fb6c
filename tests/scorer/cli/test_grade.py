"""`samesense grade`, and the examples of its page."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tables import read_table, write_table

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/grading.md").read_text("utf-8")


def test_the_added_columns_and_the_exit_status(samesense):
    shutil.copy(ROOT / "examples/answers.csv", ".")
    samesense("grade", "answers.csv", "--at-least", 0.6, "--output", "graded.csv")
    added = ["correct", "confidence", "samesense_reference", "reasons"]
    assert list(read_table(Path("graded.csv"))[0])[4:] == added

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
    (tmp_path / "test_model.py").write_text(re.search(r"(?s)```python\n(.*?)```", PAGE)[1])
    printed = subprocess.check_output([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path)
    assert b"1 passed" in printed
