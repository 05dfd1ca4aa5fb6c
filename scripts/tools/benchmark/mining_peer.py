"""The peers for lists, on one encoder. Each prints its seconds, and pairs of rows with scores.

Usage: mining_peer.py FILE REPOSITORY REVISION paraphrase_mining|semhash
"""

import json
import sys
import time
from pathlib import Path

from semhash import SemHash
from sentence_transformers import SentenceTransformer, util

Links = list[tuple[int, int, float]]
_SEMHASH_THRESHOLD = 0.8


def with_paraphrase_mining(texts: list[str], model: SentenceTransformer) -> Links:
    return [(int(a), int(b), float(s)) for s, a, b in util.paraphrase_mining(model, texts)]


def with_semhash(texts: list[str], model: SentenceTransformer) -> Links:
    result = SemHash.from_records(texts, model=model).self_deduplicate(_SEMHASH_THRESHOLD)
    row_of = {text: row for row, text in enumerate(texts)}
    return [
        (row_of[dropped.record], row_of[dropped.duplicate_of], float(dropped.score))
        for dropped in result.filtered
    ]


def main(path: str, repository: str, revision: str, peer: str) -> None:
    texts = json.loads(Path(path).read_bytes())
    model = SentenceTransformer(repository, revision=revision, device="cpu")
    started = time.perf_counter()
    links = (with_semhash if peer == "semhash" else with_paraphrase_mining)(texts, model)
    print(json.dumps([time.perf_counter() - started, links]))


if __name__ == "__main__":
    main(*sys.argv[1:])
