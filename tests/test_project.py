"""The package as others get it: its imports, its wheel, and the examples in its docs."""

import os
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import samesense
import scorer as package
from transcripts import steps

ROOT = Path(__file__).parents[1]
INSTALLED = """
>>> import sys, samesense, scorer, mappings
>>> all(module.__file__.startswith({site!r}) for module in (samesense, scorer, mappings))
True
>>> why = samesense.Scorer.load().explain("a dog", "a cat")
>>> abs(why.score - {score}) < 1e-5
True
>>> {{"duckdb", "narwhals", "pandas", "polars", "pyarrow", "sklearn"}} & set(sys.modules)
set()
>>> bool(why.to_html() and mappings.index_definition("collection"))
True
"""


def test_no_module_is_in_an_import_cycle():
    """The import linter compares siblings, so it misses a module that imports its own package."""
    graph = grimp.build_graph("scorer", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "scorer.engine" in imports["scorer.scoring"]
    TopologicalSorter(imports).prepare()


def test_samesense_has_the_names_of_scorer():
    assert samesense.__all__ == package.__all__
    assert all(getattr(samesense, name) is getattr(package, name) for name in package.__all__)
    assert {"Scorer", "__version__"} <= set(dir(samesense))
    assert not hasattr(samesense, "scoring")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_runs_the_python_recipes_outside_the_checkout(tmp_path, scorer, started, way):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    if way == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (source,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"  # the last commit, without any change since
    else:
        pytest.skip("needs a clone")
    install = [*pip, "install", "--no-deps", "--no-compile", "--target", site, source]
    subprocess.run(install, check=True)
    assert {path.parent.name for path in site.glob("*/py.typed")} >= {"samesense", "scorer"}

    def python(*arguments, **variables):
        environment = os.environ | variables | {"PYTHONPATH": str(site)}
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    recipes = re.findall(r"(?s)```pycon\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"))
    assert recipes
    session = INSTALLED.format(site=str(site), score=scorer.score("a dog", "a cat").score)
    (tmp_path / "recipes.txt").write_text("\n".join([session, *recipes]), "utf-8")
    python("-m", "doctest", "recipes.txt")

    server, page = started("elasticsearch"), (ROOT / "docs/elasticsearch.md").read_text("utf-8")
    server.request("PUT", f"/{way}", {"settings": {"number_of_replicas": 0}})
    for key, subject, status in re.findall(r"(?m)^\| (\d) \| (.*) \| (\w+) \|$", page):
        server.request("PUT", f"/{way}/_doc/{key}?refresh", {"subject": subject, "status": status})
    tickets = f"elasticsearch+{server.address}/{way}"
    try:
        (_, *words), shown = next(iter(steps(page.replace("$TICKETS", tickets))))
        assert python("-m", "samesense", *words).splitlines() == shown.splitlines()[:1]
        recipe = re.search(r"(?s)```python\n(.*?)```", page)[1]
        assert python("-c", recipe, TICKETS=tickets) == "4 ()\n"
    finally:
        server.request("DELETE", f"/{way}")


def test_links_between_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8")):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {link}"
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
            assert anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ], link


def test_the_pages_that_the_code_names_exist():
    files = (
        path for name in ("indexer", "scorer", "scripts") for path in ROOT.glob(f"{name}/**/*.py")
    )
    named = {
        page for path in files for page in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))
    }
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
