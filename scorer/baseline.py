"""The baseline that a model is shown beside: the cosine of mean-pooled embeddings."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array
from indexer.text.tokens import folded_tokens
from scorer.encoder import Encoder
from scorer.extraction import pair_batches
from scorer.pairs import Pair, cosine


def plain_cosines(encoder: Encoder, pairs: Sequence[Pair]) -> Array:
    """As sentence-transformers computes it, punctuation and all, but in 8 bits and never cut."""
    cosines = []
    for batch in pair_batches(pairs):
        texts = [folded_tokens(text) for pair in batch for text in pair]
        embeddings = encoder.start(texts, wanted=np.arange(0))().embeddings
        cosines.append(cosine(embeddings.reshape(len(batch), 2, -1)))
    return np.concatenate(cosines)
