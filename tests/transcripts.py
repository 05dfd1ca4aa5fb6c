"""Reading the docs' `console` blocks, which show commands with their output."""

import re
import shlex

import pytest

_NUMBER = re.compile(r"\d+\.\d+")


def steps(page):
    """Each command's words, and the output shown under it."""
    for block in re.findall(r"```console\n(.*?)```", page, re.DOTALL):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = step.replace("\\\n", "").partition("\n")
            yield shlex.split(command), shown


def assert_is_shown(output, shown):
    """Scores may differ a little between processors."""
    assert _NUMBER.sub("#", output).split() == _NUMBER.sub("#", shown).split()
    found, expected = ([float(n) for n in _NUMBER.findall(text)] for text in (output, shown))
    assert found == pytest.approx(expected, abs=0.15)
