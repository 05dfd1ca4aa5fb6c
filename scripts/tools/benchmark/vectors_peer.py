"""sentence-transformers' vectors for a JSON list of texts, and the processor time that they took.

Usage: vectors_peer.py REPOSITORY REVISION FILE
"""

import json
import sys
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer


def main(repository: str, revision: str, path: str) -> None:
    model = SentenceTransformer(repository, revision=revision, device="cpu")
    model.encode(["warming up"])
    started = time.process_time()
    vectors = model.encode(json.loads(Path(path).read_bytes()))
    print(json.dumps({"vectors": vectors.tolist(), "seconds": time.process_time() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
