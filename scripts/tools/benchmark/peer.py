"""The peer as people use it: sentence-transformers at its defaults, then cosine.

Usage: peer.py REPOSITORY REVISION download | encode FILE | score FILE | time FILE
"""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer


def main(repository: str, revision: str, task: str, path: str = "") -> None:
    # Offline once downloaded, so that no request to the hub counts against its start-up time.
    model = SentenceTransformer(
        repository, revision=revision, device="cpu", local_files_only=task != "download"
    )
    if task == "download":
        print(f"sentence-transformers {version('sentence-transformers')}, torch {version('torch')}")
        return

    def cosines(rows: list[dict[str, str]]) -> list[float]:
        vectors = model.encode([text for row in rows for text in (row["text1"], row["text2"])])
        return list(model.similarity_pairwise(vectors[::2], vectors[1::2]).tolist())

    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    if task == "encode":  # each line is one text
        np.save(Path(path).with_suffix(".npy"), model.encode(rows))
        return
    if task == "score":
        print(json.dumps(cosines(rows)))
        return
    cosines([{"text1": "warming", "text2": "up"}])
    started = time.perf_counter()
    cosines(rows)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
