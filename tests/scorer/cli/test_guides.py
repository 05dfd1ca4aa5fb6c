"""The docs' examples run on the sample files, and give the output that is shown."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from transcripts import assert_is_shown, steps

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"(?s)```(console|sh|python)\n(.*?)```")
NEED_A_CLUSTER = {"dask", "elasticsearch"}
"""`test_dask.py` and `test_own_index.py` run these pages."""
SLOW = {"matching", "papers", "python", "scoring", "training"}
PAGES = [
    pytest.param(page, id=page.stem, marks=[pytest.mark.slow] * (page.stem in SLOW))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if page.stem not in NEED_A_CLUSTER and BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples(samesense, page):
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for block in BLOCK.finditer(page.read_text("utf-8")):
        language, code = block.groups()
        if language == "python":
            exec(code, names)
        elif language == "sh":
            for line in code.splitlines():
                samesense(*shlex.split(line)[1:])
        for (program, *arguments), shown in steps(block[0]):
            if program == "cat":
                assert_is_shown(Path(*arguments).read_text("utf-8"), shown)
            elif program != "curl":  # the server's tests check its reply
                done = samesense(*arguments)
                assert_is_shown(done.stdout + done.stderr, shown)


@pytest.mark.parametrize("output", ["Kept: 3. Why. 4.3", "Kept: 2. Why. 3.9", "Kept: 2. Why. 4.3!"])
def test_other_output_than_is_shown_fails(output):
    shown = "Kept: 2.\n...\n4.35\n"
    assert_is_shown("Kept: 2. Why. 4.3", shown)
    with pytest.raises(AssertionError):
        assert_is_shown(output, shown)
