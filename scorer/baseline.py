"""The baseline that a model is shown beside: a plain cosine."""

from collections.abc import Iterable, Sequence

import numpy as np

from indexer.arrays import Array, unit_rows
from indexer.parallel import batches, one_ahead
from indexer.text.tokens import folded_tokens, folded_words
from scorer.encoder import Encoder
from scorer.extraction import pair_batches
from scorer.pairs import Pair, cosine


def baseline_name(encoder: Encoder | None) -> str:
    return "cosine" if encoder else "word cosine"


def plain_cosines(encoder: Encoder | None, pairs: Sequence[Pair]) -> Array:
    """As sentence-transformers computes it, punctuation and all, but in 8 bits and never cut.

    A system with no encoder gets SemEval's own baseline instead: the cosine of the sets of words.
    """
    if encoder is None:
        bags = ([set(folded_words(text)) for text in pair] for pair in pairs)
        return np.array([len(a & b) / max(len(a) * len(b), 1) ** 0.5 for a, b in bags])
    vectors = (
        embeddings(encoder, [text for pair in b for text in pair]) for b in pair_batches(pairs)
    )
    return np.concatenate([cosine(both.reshape(len(both) // 2, 2, -1)) for both in vectors])


def embeddings(encoder: Encoder, texts: Iterable[str]) -> Array:
    """A unit vector for each text."""
    started = (
        encoder.start(list(map(folded_tokens, batch)))
        for batch in batches(texts, lambda text: len(text) + 10, 40_000)
    )
    return np.concatenate([unit_rows(wait().embeddings) for wait in one_ahead(started)])
