"""Every command runs with each of its options against each output format.

The commands and options come from the program itself. A new one fails here until it has an
example below.
"""

import json
import shlex
from pathlib import Path

import pytest
import typer.main

from samples import SENTENCES, pairs_matched_by_time
from scorer.cli import app
from tables import FORMATS, read_table, write_table

pytestmark = pytest.mark.slow

TESTED_ELSEWHERE = {"serve", "review", "download", "index"}
"""They write no table, and need a port, the network or minutes."""

ON_DASK = ("--scheduler", "--block-size")
"""They need a cluster and write folders, so test_dask.py has them."""

ON_AN_INDEX = ("--query", "--other-query", "--write-back", "--field")
"""They need a search server, so test_own_index.py has them."""

ROLES = ("--ignore", "--must-agree", "--may-differ")
"""They name columns, which one query does not have."""

ARGUMENTS = {
    "score": "--input pairs.csv",
    "features": "--input pairs.csv",
    "pairs": "list.csv list.csv",
    "dedupe": "list.csv",
    "join": "list.csv list.csv",
    "search": "faq --input list.csv --store store",
    "compare": "list.csv list.csv",
    "groups": "list.csv",
    "classify": "examples.csv --label label --input list.csv",
    "grade": "answers.csv",
    "vectors": "list.csv --output vectors.npy",
    "train": "labelled.csv --output my.model",
    "evaluate": "pairs.csv",
    "threshold": "pairs.csv --precision 0.5",
    "info": "",
    "collection add": "faq list.csv --store store",
    "collection encode": "faq --store store",
    "collection remove": "faq 1 --store store",
    "collection list": "--store store",
    "collection drop": "faq --store store",
}
OTHER_USES = [
    ("score", "oak pine"),
    ("search", "faq oak --threshold 0 --store store"),
    ("pairs", "list.csv"),
]
TINY_ENCODER = shlex.quote(str(Path(__file__).parents[2] / "formats" / "encoders" / "bert"))
VALUES = {
    "--add": "--against seen --store store",
    "--against": "spare --store store",
    "--answer": "text",
    "--at-least": "0.5",
    "--by": "team",
    "--count": "2",
    "--decisions": "decisions.csv",
    "--decisions-encoding": "cp1252 --decisions decisions.csv",
    "--decisions-sheet": "Sheet --decisions decisions.csv",
    "--delimiter": ",",
    "--encoder": TINY_ENCODER,
    "--encoding": "cp1252",
    "--example-text": "text",
    "--format": "markdown",
    "--header": "1",
    "--html": "page.html",
    "--id": "id",
    "--ignore": "team",
    "--keep": "max:id",
    "--label": "score",
    "--match-label": "1",
    "--may-differ": "team",
    "--model": "default",
    "--must-agree": "team",
    "--neighbours": "5",
    "--other-id": "id",
    "--other-text": "text",
    "--prompt": f"query: --encoder {TINY_ENCODER}",
    "--question": "team",
    "--record": "record.csv",
    "--reference": "text",
    "--scale": "0 1",
    "--sheet": "Sheet",
    "--space": "lsa",
    "--store": "store",
    "--system": "default",
    "--text": "text --text team",
    "--text1": "text2 --text2 text1",
    "--text2": "text2 --text2 score",
    "--threshold": "1",
    "--top": "1",
    "--unmatched": "unmatched.csv",
    "--where": "team=b",
}


def commands(group, path=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        elif path + name not in TESTED_ELSEWHERE:
            yield path + name, command


COMMANDS = dict(commands(typer.main.get_command(app)))


def uses(name, arguments):
    """The command's words: alone, and then with each option that they lack."""
    words = [*name.split(), *arguments.split()]
    yield words
    for option in COMMANDS[name].params:
        flag = option.opts[0]
        if flag in ON_AN_INDEX or (flag in ROLES and "oak" in words):
            continue
        if flag.startswith("--") and flag not in (*words, "--input", "--output", *ON_DASK):
            value = VALUES.get(flag, "") if option.is_flag else VALUES[flag]
            if name == "dedupe" and flag.startswith("--other-"):
                value += " --against spare.csv"
            yield [*words, flag, *shlex.split(value)]


@pytest.mark.parametrize(("name", "other_use"), [*((n, None) for n in COMMANDS), *OTHER_USES])
def test_each_option_with_each_output(samesense, name, other_use):
    pairs = [{"text1": a, "text2": b, "score": y} for a, b, y in pairs_matched_by_time(20)]
    write_table(Path("pairs.csv"), pairs[:3])
    write_table(Path("labelled.csv"), pairs)
    texts = [{"id": at, "text": SENTENCES[2 + at % 2], "team": "b"} for at in range(3)]
    write_table(Path("list.csv"), texts)
    examples = [row | {"label": row["id"], "score": row["id"]} for row in texts]
    marked = {"answer": SENTENCES[2], "reference": SENTENCES[2], "score": 1}
    write_table(Path("answers.csv"), [row | marked for row in texts[::2]])
    write_table(Path("spare.csv"), [{"id": "s", "text": SENTENCES[2]}])
    write_table(Path("examples.csv"), examples)
    write_table(Path("decisions.csv"), [{"left": 0, "right": 1, "decision": "different"}])
    has_output = any("--output" in option.opts for option in COMMANDS[name].params)
    writes_table = has_output and name not in ("train", "vectors") and other_use != "oak pine"

    for at, words in enumerate(uses(name, other_use or ARGUMENTS[name])):
        if at == 0 or name == "collection drop":
            samesense("collection", "add", "faq", "list.csv", "--store", "store")
        if "spare" in words:
            samesense("collection", "add", "spare", "spare.csv", "--store", "store")
        if not writes_table:
            assert samesense(*words).stdout
            if name not in ("train", "collection drop") and "--json" not in words:
                assert list(map(json.loads, samesense(*words, "--json").stdout.splitlines()))
            continue
        assert samesense(*words, "--output", "-").stdout
        for kind in FORMATS:
            output = Path(f"out{at}.{kind}")
            if "--json" in words and name != "dedupe" and kind != "jsonl":
                assert "would hold JSON" in samesense(*words, "-o", output, status=2).stderr
            else:
                samesense(*words, "--output", output)
                assert read_table(output) or "--add" in words  # which has the rows by now
        if "--html" in words:
            assert "<html" in Path("page.html").read_text("utf-8")
