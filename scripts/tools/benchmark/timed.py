"""Our side of `peer.py time FILE`: the seconds to score a file's pairs, once loaded."""

import json
import sys
import time
from pathlib import Path

from scorer import Scorer

NEEDS_THE_JUDGE = "The match has been cancelled.", "The game was called off."


def main(model: str, path: str) -> None:
    scorer = Scorer.load(model, "starter")
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    scorer.score(*NEEDS_THE_JUDGE)  # which is loaded on first use
    started = time.perf_counter()
    list(scorer.score_pairs((row["text1"], row["text2"]) for row in rows))
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
