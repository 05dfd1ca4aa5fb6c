"""Distil the static encoder from all-MiniLM-L6-v2. It takes about ten minutes of processor time."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from safetensors.numpy import save_file
from scipy.sparse import csr_array

from indexer.arrays import Array, Ragged
from indexer.parallel import batches, one_ahead
from indexer.stores import STARTER, store_at
from scorer.analysis import Analysis, Resources
from scorer.encoders import MINILM, STATIC
from scorer.encoders.static import table_path, word_piece_tokenizer
from scorer.encoders.transformer import TransformerEncoder
from tools.distilling.fitting import fitted_table, neighbours, tuned_table
from tools.distilling.texts import paired_rows, teaching_texts
from tools.gold import Gold

_IDLE_MARKS = (",", '"')
"""The teacher is not shown them, so they have learnt no weight."""


def main() -> None:
    teacher = TransformerEncoder(MINILM)
    resources = Resources(store_at(STARTER).knowledge_base(), teacher, (), ())
    tokens: list[list[str]] = []
    embeddings = []
    texts = teaching_texts(gold := Gold())
    parts = batches(texts, len, 20_000)
    for analysis in one_ahead(Analysis(part, resources) for part in parts):
        tokens += analysis.tokens
        embeddings.append(analysis.embeddings.astype(np.float16))
    pieces = pieces_of(teacher)
    lesson = counts(pieces, tokens), np.concatenate(embeddings)
    save(pieces, tuned(fitted_table(*lesson, alone(teacher)), *lesson, paired_rows(gold, texts)))


def tuned(table: Array, counted: Any, embeddings: Array, pairs: Array) -> Array:
    """On the data sets' pairs, and on the neighbours among their texts, which come first."""
    pairs = np.concatenate([pairs, neighbours(table, counted[: pairs.max() + 1])])
    return tuned_table(table, counted, embeddings, pairs)


def pieces_of(teacher: TransformerEncoder) -> list[str]:
    number_of = teacher.session.tokenizer.get_vocab()
    return sorted(number_of, key=number_of.__getitem__)


def alone(teacher: TransformerEncoder) -> Array:
    """The embedding of each piece as a text by itself."""
    session = teacher.session
    rows = [(session.opening, n, session.closing) for n in range(len(pieces_of(teacher)))]
    outputs = session.start(np.array_split(np.array(rows), len(rows) // 100))
    return np.concatenate([states[:, :, -1].mean(axis=0) for states in outputs])


def counts(pieces: Sequence[str], texts: Sequence[Sequence[str]]) -> Any:
    """(text, piece)."""
    tokenizer = word_piece_tokenizer(pieces)
    cut = cache(lambda token: tokenizer.encode(token).ids)
    rows = Ragged.from_rows([[n for token in text for n in cut(token)] for text in texts])
    parts = np.ones(len(rows.values), np.float32), rows.values, rows.offsets
    table = csr_array(parts, shape=(len(texts), len(pieces)))
    table.sum_duplicates()
    return table


def save(pieces: Sequence[str], table: Array) -> None:
    """A byte for each number, with a scale for each piece. BERT's unused pieces are left out."""
    table = table * np.where(np.isin(pieces, _IDLE_MARKS), 0.01, 1)[:, None]
    used = [at for at, piece in enumerate(pieces) if not piece.startswith("[unused")]
    scales = np.abs(table[used]).max(axis=1) / 127
    arrays = {
        "pieces": np.frombuffer("\n".join(pieces[at] for at in used).encode(), np.uint8),
        "vectors": np.rint(table[used] / scales[:, None]).astype(np.int8),
        "scales": scales.astype(np.float32),
    }
    save_file(arrays, table_path(STATIC))


if __name__ == "__main__":
    main()
