"""Soft alignment over the encoder's token states."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array, Ragged
from scorer.aligners.greedy import best_matches
from scorer.analysis import Pairs

MATCH_CUT = 0.6


@dataclass(frozen=True)
class SoftAlignment:
    """Arrays over sides' words."""

    layer_similarity: Array
    """(layer, word): the cosine of the best match in each layer."""
    similarity: Array
    """The same, in the mean of the layers below the last, where a word still stands for itself."""
    partner: Array
    """The place of that match in the other text."""
    is_mutual: Array
    unmatched: Array
    """From 0 for a word with a clear match to 1 for a word with none."""
    leftovers: Array
    """(pair, side, layer, width): the states of the unmatched words, as a share of the text."""


def soft_alignment(pairs: Pairs) -> SoftAlignment:
    analysis = pairs.analysis
    matches = best_matches(pairs, analysis.states, _similarities)
    similarity, partner = matches.similarity[-1], matches.partner[-1]
    other_starts = pairs.offsets[:-1].reshape(-1, 2)[:, ::-1]
    is_mutual = partner[partner + pairs.spread(other_starts)] == pairs.positions
    unmatched = below(similarity, MATCH_CUT)

    # The last layer is weighted as the embedding weights it; the others count each word once.
    weights = np.repeat(unmatched[:, None], analysis.states.shape[1], axis=1)
    weights[:, -1] *= analysis.salience[pairs.words]
    states, shares = analysis.per_text(analysis.states), Ragged(pairs.offsets, weights)
    sums = [
        np.einsum("tl,tlw->lw", shares[side], states[text])
        for side, text in enumerate(pairs.sides.ravel().tolist())
    ]
    leftovers = np.reshape(sums, (len(pairs), 2, *analysis.states.shape[1:]))
    leftovers[:, :, :-1] /= pairs.lengths[:, :, None, None]
    leftovers[:, :, -1] /= pairs.total(analysis.salience[pairs.words])[:, :, None]
    return SoftAlignment(
        matches.similarity[:-1], similarity, partner, is_mutual, unmatched, leftovers
    )


def below(similarity: Array, cut: float) -> Array:
    """A smooth `similarity < cut`, so that a small change in a text moves its score little."""
    degree: Array = 1 / (1 + np.exp(13 * (similarity - cut)))
    return degree


def _similarities(rows: Array, columns: Array) -> Array:
    layers = rows.shape[1]
    table = np.empty((layers + 1, len(rows), len(columns)), dtype=np.float32)
    np.matmul(rows.transpose(1, 0, 2), columns.transpose(1, 2, 0), out=table[:-1])
    table[-1] = table[:-2].sum(axis=0) / (layers - 1)
    return table
