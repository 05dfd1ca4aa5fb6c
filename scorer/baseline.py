"""The baseline that a model is shown beside: a plain cosine."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array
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
    cosines = []
    for batch in pair_batches(pairs):
        texts = [folded_tokens(text) for pair in batch for text in pair]
        embeddings = encoder.start(texts, wanted=np.arange(0))().embeddings
        cosines.append(cosine(embeddings.reshape(len(batch), 2, -1)))
    return np.concatenate(cosines)
