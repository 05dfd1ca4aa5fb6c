"""Each word's most similar word on the other side, for a whole batch in a few matrix products.

Words are compared out of context, so each distinct one has a single vector.
"""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from indexer.cancelling import stop_if_cancelled
from scorer.aligners.contextual import below
from scorer.analysis import Pairs, cosine
from scorer.analysis.vocabulary import Vocabulary

_TILE = 256
"""Words. Longer texts are compared in squares of this side."""
_SIZE_STEP, _ROWS_IN_CACHE = 4, 1024
_STEPS = 1000
"""Vectors are rounded to whole numbers up to this. Their products are then exact in any batch."""
_NEAR_FIRST = 0.5
"""Less than one step of a product, so it only chooses among equal matches, such as two of "the"."""
INEXACT, _UNMATCHED = 0.85, 0.7
"""The cosines under which a word's best match is not itself, and under which it is no match."""


@dataclass(frozen=True)
class WordMatches:
    similarity: Array
    """Over sides' words: the cosine of each one's best match."""
    likeness: Array
    """The same, but 1 where the other text has another form of the word."""
    partner: Array
    """The best match's place in the other text."""
    cosine: Array
    """(pair,): of `totals`."""
    totals: Array
    """(pair, side, width): the sum of a text's word vectors. The rest weigh the words otherwise."""
    by_idf: Array
    evenly: Array
    inexact: Array
    unmatched: Array


def word_matches(pairs: Pairs) -> WordMatches:
    vocabulary = pairs.shared(Vocabulary)
    similarity, partner = best_in_tiles(pairs, vocabulary.rows, vocabulary.directions)
    likeness = np.where(vocabulary.has_shared_stem, 1, similarity)
    lengths = np.maximum(vocabulary.salience, 1e-12)
    # Fetching the vectors takes longer than adding them, so all the sums are taken together.
    sums = vocabulary.sums(
        vocabulary.vectors,
        *(np.ones(len(lengths)), vocabulary.idf / lengths, lengths**-0.5),
        *(below(likeness, INEXACT), below(similarity, _UNMATCHED)),
    )
    return WordMatches(similarity, likeness, partner, cosine(sums[0]), *sums)


def best_in_tiles(pairs: Pairs, rows: Array, directions: Array) -> tuple[Array, Array]:
    """Over sides' words: the cosine of each one's best match, and that match's place."""
    vectors = np.rint(directions * _STEPS)
    best, partner = np.full(len(rows), -np.inf), np.zeros(len(rows), np.intp)
    places = (pairs.positions + 0.5) / pairs.spread(pairs.lengths)
    starts = pairs.offsets[:-1].reshape(-1, 2)
    is_short = pairs.lengths.max(axis=1) <= _TILE

    def compare(ours: Array, theirs: Array) -> None:
        """Each is (pair, word). A text that is too short repeats its last word."""
        table = (vectors[rows[ours]] @ vectors[rows[theirs]].transpose(0, 2, 1)).astype(np.float64)
        table -= _NEAR_FIRST * np.abs(places[ours][:, :, None] - places[theirs][:, None, :])
        for asking, asked, axis in ((ours, theirs, 2), (theirs, ours, 1)):
            at = table.argmax(axis=axis)
            values = np.take_along_axis(table, np.expand_dims(at, axis), axis).squeeze(axis)
            is_better = values > best[asking]
            best[asking[is_better]] = values[is_better]
            partner[asking[is_better]] = np.take_along_axis(asked, at, 1)[is_better]

    sizes = -(-pairs.lengths.max(axis=1) // _SIZE_STEP) * _SIZE_STEP
    for size in np.unique(sizes[is_short]).tolist():
        chosen, step = np.flatnonzero(is_short & (sizes == size)), _ROWS_IN_CACHE // size
        for some in (chosen[start : start + step] for start in range(0, len(chosen), step)):
            last = pairs.lengths[some][:, :, None] - 1
            words = starts[some][:, :, None] + np.minimum(np.arange(size), last)
            compare(words[:, 0], words[:, 1])
    for long in np.flatnonzero(~is_short):
        first, second = (
            np.array_split(np.arange(start, start + length), -(-length // _TILE))
            for start, length in zip(starts[long], pairs.lengths[long], strict=True)
        )
        for ours in first:
            stop_if_cancelled()
            for theirs in second:
                compare(ours[None], theirs[None])
    return np.minimum(best / _STEPS**2, 1), pairs.positions[partner]
