"""An address that is typed where a file belongs may hold a password, which no error repeats."""

from pathlib import Path

import pytest

COMMANDS = [
    "score --input {}",
    "pairs a.txt {}",
    "pairs a.txt --output {}",
    "pairs a.txt --decisions {}",
    "dedupe a.txt --output b.txt --against {}",
    "compare {} a.txt",
    "grade {}",
    "train {} --output my.model",
    "features --input a.txt --system {}",
    "index {} --store wiki",
    "info --model {}",
    "collection add {} a.txt --store mine",
]


@pytest.mark.parametrize(
    "address",
    [
        "bo:s3cret@localhost/notes",
        "bo:s3cret/1@localhost:9/a.gz",
        "https://bo:s3cret@localhost/a.gz",
    ],
)
def test_no_error_repeats_a_password(samesense, address):
    Path("a.txt").write_text("One thing\nAnother thing\n")
    for command in COMMANDS:
        assert "s3cret" not in samesense(*command.format(address).split(), status=2).output, command


def test_a_file_may_have_such_a_name(samesense):
    Path("notes:bo@home.txt").write_text("One thing\none thing\n")
    assert "one thing" in samesense("pairs", "notes:bo@home.txt").stdout
