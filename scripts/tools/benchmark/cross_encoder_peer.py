"""The seconds that a cross-encoder takes to score a file's pairs, once loaded."""

import json
import sys
import time
from pathlib import Path

from sentence_transformers import CrossEncoder


def main(repository: str, revision: str, path: str) -> None:
    model = CrossEncoder(repository, revision=revision, device="cpu")
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    model.predict([("warming", "up")])
    started = time.perf_counter()
    model.predict([(row["text1"], row["text2"]) for row in rows])
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
