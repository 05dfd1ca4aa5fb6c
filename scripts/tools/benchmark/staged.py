"""`dedupe` as the command runs it, noting the seconds that each stage took.

Usage: staged.py MODEL LIST OUTPUT RECORD TIMES
"""

import gc
import json
import sys
import time
from collections import defaultdict
from pathlib import Path

from scorer import Columns, Scorer
from scorer.files.lists import TextList


class Clock:
    """The time until the next report counts for the stage that reported last."""

    def __init__(self, stage: str) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._stage, self._since = stage, time.perf_counter()

    def __call__(self, stage: str, done: int = 0, total: int | None = None) -> None:
        now = time.perf_counter()
        self.seconds[self._stage] += now - self._since
        self._stage, self._since = stage, now


def main(model: str, source: str, output: str, record: str, times: str) -> None:
    gc.set_threshold(100_000)
    clock = Clock("Reading, and finding copies")
    result = Scorer.load(model).dedupe(TextList.read(source, Columns()), progress=clock)
    clock("Writing")
    result.save(output, record)
    clock("")
    Path(times).write_text(json.dumps(clock.seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
