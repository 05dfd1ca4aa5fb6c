"""The package as others get it: its imports, its wheel, and the examples in its docs."""

import os
import re
import shlex
import subprocess
import sys
import zipfile
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pandas as pd
import pytest

from samples import SENTENCES, pairs_matched_by_time
from transcripts import assert_is_shown, steps

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "docs/usage.md", "docs/reasons.md", "docs/matching.md", "docs/python.md"]


def test_no_module_is_in_an_import_cycle():
    """The import linter compares siblings, so it misses a module that imports its own package."""
    graph = grimp.build_graph("scorer", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "scorer.engine" in imports["scorer.scoring"]
    TopologicalSorter(imports).prepare()


@pytest.mark.slow
def test_the_wheel_scores_outside_the_checkout(tmp_path, scorer):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert "scorer/py.typed" in zipfile.ZipFile(wheel).namelist()
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", wheel], check=True)
    program = (
        "import scorer, mappings; mappings.index_definition('collection'); "
        "why = scorer.Scorer.load().explain('a dog', 'a cat'); why.to_html(); "
        "print(scorer.__file__, why.score)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment
    )
    place, score = printed.decode().rsplit(maxsplit=1)
    assert Path(place).is_relative_to(tmp_path)
    assert float(score) == pytest.approx(scorer.score("a dog", "a cat").score)


@pytest.mark.parametrize("name", PAGES)
def test_the_docs_examples_run(name, run, tmp_path, monkeypatch):
    for seed, file in enumerate(["pairs.csv", "labelled.csv", "test.csv"]):
        rows = pairs_matched_by_time(40, seed)
        pd.DataFrame(rows, columns=["text1", "text2", "score"]).to_csv(tmp_path / file, index=False)
    texts = pd.DataFrame({"id": range(10), "text": SENTENCES, "team": "billing"})
    texts.to_excel(tmp_path / "questions.xlsx", index=False)
    for file in ("ours.csv", "theirs.csv", "faq.csv"):
        texts.to_csv(tmp_path / file, index=False)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)
    assert blocks
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            finished = run(*shlex.split(line, comments=True)[1:])
            assert finished.returncode == 0, f"{line}: {finished.stderr}"


def test_the_recipes_give_the_output_that_they_show(run, tmp_path):
    for (program, *arguments), shown in steps((ROOT / "docs/recipes.md").read_text("utf-8")):
        if program == "samesense":
            finished = run(*arguments)
            assert finished.returncode == 0, finished.stderr
            assert_is_shown(finished.stdout + finished.stderr, shown)
        elif (file := tmp_path / arguments[0]).exists():
            assert_is_shown(file.read_text("utf-8"), shown)
        else:
            file.write_text(shown, "utf-8")


def test_links_between_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8")):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {link}"
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
            assert anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ], link
