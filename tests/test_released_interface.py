"""A program written against a release keeps working, unless the changelog names the break.

An entry under "Breaking changes" names what it breaks in bold code, such as **`scorer.Scorer.pairs
threshold`** or **`samesense dedupe --add`**. It covers the statements that have all those words.
"""

import re
from pathlib import Path

import pytest

import interface
from scorer.version import VERSION

RECORDS = sorted(Path(__file__).with_name("formats").glob("*/interface.txt"))
CHANGELOG = (Path(__file__).parents[1] / "CHANGELOG.md").read_text(encoding="utf-8")


def breaking_entries(changelog):
    sections = re.findall(r"(?ms)^### Breaking changes$(.*?)(?=^#|\Z)", changelog)
    return [entry for section in sections for entry in section.split("\n- ")[1:]]


def unannounced(gone, changelog, commit):
    """Those of the lost statements that no version after `commit` names as a break."""
    later, _ = changelog.split(f"(commit {commit})")
    named = re.findall(r"\*\*`([^`]+)`\*\*", "\n".join(breaking_entries(later)))
    return [lost for lost in gone if not any(_words(name) <= _words(lost) for name in named)]


def asks_less(statement, today):
    """Whether something that was required has only become optional."""
    name, requires, _ = statement.partition(" requires (")
    now = (said for said in today if requires and said.startswith(name + requires))
    return any(_words(said) <= _words(statement) for said in now)


def _words(text):
    return set(re.findall(r"[\w/-]+", text))


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interface")
    return {*interface.python_names(), *interface.flags(), *interface.outputs(folder)}


@pytest.mark.slow
@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.parent.name)
def test_nothing_of_the_release_is_gone(record, today):
    released = record.read_text(encoding="utf-8").splitlines()
    assert released
    gone = [said for said in released if said not in today and not asks_less(said, today)]
    assert unannounced(gone, CHANGELOG, record.parent.name) == []


def test_a_named_break_covers_only_that_name_in_earlier_releases():
    changelog = (
        "## 3\n### Breaking changes\n- **`samesense dedupe --add`** is gone. Use `--store`.\n"
        "### Added\n- **`samesense pairs`**\n## 2 (commit b)\n"
        "### Breaking changes\n- **`scorer.Old`** is gone.\n## 1 (commit a)\n"
    )
    others = ["samesense dedupe takes --store", "samesense pairs takes --add"]
    gone = ["samesense dedupe takes --add", "scorer.Old.load takes path", *others]
    assert unannounced(gone, changelog, "a") == others
    assert unannounced(gone, changelog, "b") == gone[1:]


def test_the_changelog_starts_at_this_version_and_gives_each_break_its_upgrade_step():
    assert re.search(r"(?m)^## (\S+)", CHANGELOG)[1] == VERSION
    entries = [" ".join(entry.split()) for entry in breaking_entries(CHANGELOG)]
    assert [entry for entry in entries if "To upgrade" not in entry] == []


def test_no_version_has_a_heading_twice():
    """Git joins both sides' lines in this file, which can put entries under the wrong heading."""
    for version in CHANGELOG.split("\n## "):
        headings = re.findall(r"(?m)^### .*", version)
        assert len(headings) == len(set(headings))
