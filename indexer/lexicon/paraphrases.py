"""Adding a user's own table of paraphrases to a compiled lexicon."""

import io
from pathlib import Path

import numpy as np

from indexer.corpus.streams import read_lines
from indexer.errors import InputError
from indexer.text.tokens import fold

MAX_PAIRS = 1_000_000


def with_paraphrases(compiled: bytes, table: Path) -> bytes:
    """Each line of the table has a word, then its paraphrases, with tabs or commas between."""
    pairs = set()
    for number, line in read_lines(table):
        cells = line.split("\t" if "\t" in line else ",")
        words = ["_".join(map(fold, cell.split())) for cell in cells if cell.strip()]
        if len(words) == 1:
            raise InputError(
                f"{table}, line {number}: a word with no paraphrase. Put a tab or a comma between "
                "a word and its paraphrases."
            )
        pairs |= {f"{words[0]} {other}" for other in words[1:]}
        if len(pairs) > MAX_PAIRS:
            raise InputError(f"{table} has over {MAX_PAIRS:,} paraphrases. Keep the best ones.")
    with np.load(io.BytesIO(compiled), allow_pickle=False) as known:
        arrays = dict(known)
    arrays["paraphrases"] = np.frombuffer("\n".join(sorted(pairs)).encode(), dtype=np.uint8)
    np.savez_compressed(extended := io.BytesIO(), **arrays)
    return extended.getvalue()
