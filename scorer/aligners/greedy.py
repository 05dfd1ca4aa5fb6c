"""Each word's most similar word on the other side of its pair."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from indexer.cancelling import stop_if_cancelled
from scorer.analysis import Pairs

_CELLS_AT_ONCE = 1 << 21
"""Long texts are compared a band of rows at a time, so memory follows their length."""


@dataclass(frozen=True)
class BestMatches:
    """Arrays of shape (view, sides' words), a view being one way to measure similarity."""

    similarity: Array
    partner: Array
    """The best match's place in the other text."""


def best_matches(
    pairs: Pairs, vectors: Array, similarities: Callable[[Array, Array], Array]
) -> BestMatches:
    """`similarities` turns two runs of word vectors into a (view, rows, columns) table."""
    texts = pairs.analysis.per_text(vectors)
    values, partners = [], []
    for first, second in pairs.sides.tolist():
        rows, columns = texts[first], texts[second]
        band = max(_CELLS_AT_ONCE // len(columns), 1)
        for start in range(0, len(rows), band):
            stop_if_cancelled()
            table = similarities(rows[start : start + band], columns)
            values.append(table.max(axis=2))
            partners.append(table.argmax(axis=2))
            if start == 0:
                column_best, column_partner = table.max(axis=1), table.argmax(axis=1)
            else:
                better = table.max(axis=1) > column_best
                column_best[better] = table.max(axis=1)[better]
                column_partner[better] = start + table.argmax(axis=1)[better]
        values.append(column_best)
        partners.append(column_partner)
    return BestMatches(np.concatenate(values, axis=1), np.concatenate(partners, axis=1))
