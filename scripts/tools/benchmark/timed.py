"""Our side of `peer.py time FILE`: the seconds to score a file's pairs, once loaded."""

import json
import sys
import time
from pathlib import Path

from scorer import Scorer


def main(model: str, path: str) -> None:
    scorer = Scorer.load(model, "starter")
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    scorer.score("warming", "up")
    started = time.perf_counter()
    list(scorer.score_pairs((row["text1"], row["text2"]) for row in rows))
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
