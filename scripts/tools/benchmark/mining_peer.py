"""The peers for lists, at their defaults. Each prints its seconds, and pairs of rows with scores.

Usage: mining_peer.py FILE paraphrase_mining REPOSITORY REVISION | FILE semhash THRESHOLD
"""

import json
import sys
import time
from pathlib import Path

Links = list[tuple[int, int, float]]


def with_paraphrase_mining(texts: list[str], repository: str, revision: str) -> tuple[float, Links]:
    from sentence_transformers import SentenceTransformer, util

    model = SentenceTransformer(repository, revision=revision, device="cpu")
    started = time.perf_counter()
    found = util.paraphrase_mining(model, texts)
    return time.perf_counter() - started, [(int(a), int(b), float(s)) for s, a, b in found]


def with_semhash(texts: list[str], threshold: str) -> tuple[float, Links]:
    from semhash import SemHash

    SemHash.from_records(records=texts[:10])  # fetches its model
    started = time.perf_counter()
    result = SemHash.from_records(records=texts).self_deduplicate(threshold=float(threshold))
    seconds, row_of = time.perf_counter() - started, {text: row for row, text in enumerate(texts)}
    return seconds, [
        (row_of[dropped.record], row_of[kept], float(score))
        for dropped in result.filtered
        for kept, score in dropped.duplicates[:1]
    ]


def main(path: str, peer: str, *settings: str) -> None:
    texts = json.loads(Path(path).read_bytes())
    if peer == "semhash":
        print(json.dumps(with_semhash(texts, *settings)))
    else:
        print(json.dumps(with_paraphrase_mining(texts, *settings)))


if __name__ == "__main__":
    main(*sys.argv[1:])
