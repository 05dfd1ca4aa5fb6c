"""Reading the docs' `console` blocks, which show commands with their output."""

import re
import shlex

import pytest

_NUMBER = re.compile(r"\d+\.\d+")
_PROGRESS = re.compile(r"(?m)^[A-Z][a-z :]+: \d+%.*")
"""On a busy machine, even a small job runs long enough to report its progress."""


def steps(page):
    """Each command's words, and the output shown under it."""
    for block in re.findall(r"```console\n(.*?)```", page, re.DOTALL):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = step.replace("\\\n", "").partition("\n")
            yield shlex.split(command), shown


def assert_is_shown(output, shown):
    """Scores may differ a little between processors. A line of three dots stands for any lines."""
    parts = (_NUMBER.split(" ".join(part.split())) for part in re.split(r"(?m)^\.\.\.$", shown))
    pattern = ".+".join(f"({_NUMBER.pattern})".join(map(re.escape, part)) for part in parts)
    found = re.fullmatch(pattern, " ".join(_PROGRESS.sub("", output).split()))
    assert found, f"The docs show:\n{shown}\nThe output is:\n{output}"
    expected = [float(number) for number in _NUMBER.findall(shown)]
    assert list(map(float, found.groups())) == pytest.approx(expected, abs=0.15)
