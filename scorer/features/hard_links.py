"""Running a hard aligner over a batch. Not a group: `sultan` and `jacana` share it."""

from collections.abc import Callable

import numpy as np

from indexer.arrays import Array
from indexer.text.annotation import Annotation
from scorer.aligners.relations import Relations, look_up, relate
from scorer.analysis import Pairs
from scorer.features import Features
from scorer.features.sparsity import table_features

Aligner = Callable[[Annotation, Annotation, Relations], Array]


def link_features(pairs: Pairs, align: Aligner) -> Features:
    """Punctuation helps to align, but is not counted."""
    texts = pairs.analysis.annotations
    kept = [
        [at for at, token in enumerate(text.tokens) if token.is_word or not text.words]
        for text in texts
    ]
    tables = (
        align(texts[a], texts[b], relations)[np.ix_(kept[a], kept[b])]
        for (a, b), relations in zip(pairs.sides.tolist(), pairs.shared(_relations), strict=True)
    )
    words = [[token.form for token in text.words or text.tokens] for text in texts]
    return table_features(pairs, tables, words, is_hard=True)


def _relations(pairs: Pairs) -> list[Relations]:
    entry_of = pairs.analysis.resources.remembering(look_up)
    texts = [[entry_of(token.form) for token in text.tokens] for text in pairs.analysis.annotations]
    return [relate(first, second) for first, second in pairs.each(texts)]
