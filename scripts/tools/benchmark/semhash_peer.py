"""semhash at its defaults, with a static model that model2vec distils from our own teacher.

Usage: semhash_peer.py distil REPOSITORY REVISION MODEL | dedupe MODEL LIST OUTPUT RECORD
"""

import json
import sys
from pathlib import Path

_WIDTH = 256


def distil(repository: str, revision: str, folder: str) -> None:
    from huggingface_hub import snapshot_download
    from model2vec.distill import distill

    files = ["*.json", "*.txt", "model.safetensors"]
    teacher = snapshot_download(repository, revision=revision, allow_patterns=files)
    distill(teacher, pca_dims=_WIDTH, device="cpu").save_pretrained(folder)


def dedupe(folder: str, source: str, output: str, record: str) -> None:
    """Write the kept lines, and each dropped line with the one that it matched and their cosine."""
    from model2vec import StaticModel
    from semhash import SemHash

    texts = Path(source).read_text("utf-8").split("\n")
    result = SemHash.from_records(
        texts, model=StaticModel.from_pretrained(folder)
    ).self_deduplicate()
    Path(output).write_text("\n".join(result.selected), "utf-8")
    rows = (
        {"text": row.record, "kept_text": row.duplicate_of, "score": float(row.score)}
        for row in result.filtered
    )
    Path(record).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


if __name__ == "__main__":
    (distil if sys.argv[1] == "distil" else dedupe)(*sys.argv[2:])
