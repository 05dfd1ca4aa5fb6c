"""A program written against a release keeps working: all that was true of it is still true."""

from pathlib import Path

import pytest

import interface

RECORDS = sorted(Path(__file__).with_name("formats").glob("*/interface.txt"))


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interface")
    return {*interface.python_names(), *interface.flags(), *interface.outputs(folder)}


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.parent.name)
def test_nothing_of_the_release_is_gone(record, today):
    released = record.read_text(encoding="utf-8").splitlines()
    assert released
    assert [statement for statement in released if statement not in today] == []
