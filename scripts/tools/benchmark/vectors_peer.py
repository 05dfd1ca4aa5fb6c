"""sentence-transformers' vectors for a JSON list of texts.

Usage: vectors_peer.py REPOSITORY REVISION FILE
"""

import json
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer


def main(repository: str, revision: str, path: str) -> None:
    model = SentenceTransformer(repository, revision=revision, device="cpu")
    vectors = model.encode(json.loads(Path(path).read_bytes()))
    print(json.dumps(vectors.tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
