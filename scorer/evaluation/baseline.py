"""The baseline that a model is shown beside: a plain cosine."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array
from indexer.text.tokens import folded_words
from scorer.analysis import cosine
from scorer.encoders import Encoder, embeddings
from scorer.engine.extraction import pair_batches
from scorer.text import Pair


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
