"""The examples of the pages on documents and themes run, and give the output that is shown."""

import re
import shlex
from pathlib import Path

import pytest

from samples import OFF_TOPIC, REQUESTS
from tables import write_table
from transcripts import assert_is_shown, steps

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize("name", ["documents.md", "themes.md"])
def test_the_examples(samesense, name):
    page = (DOCS / name).read_text("utf-8")
    for file, text in re.findall(r"This is `(\S+)`:\n\n```markdown\n(.*?)```", page, re.DOTALL):
        Path(file).write_text(text, "utf-8")
    examples = [{"team": team, "text": text} for team in REQUESTS for text in REQUESTS[team]]
    write_table(Path("examples.csv"), examples)
    write_table(
        Path("tickets.csv"), [{"text": row["text"]} for row in [*examples, {"text": OFF_TOPIC}]]
    )
    Path("new.txt").write_text(
        "I need a new password\nHas my package been shipped?\nDo you sell gift cards?"
    )

    transcripts = list(steps(page))
    assert transcripts
    for (_, *arguments), shown in transcripts:
        done = samesense(*arguments)
        assert_is_shown(done.stdout + done.stderr, shown)
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        samesense(*shlex.split(line)[1:])
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, {})
