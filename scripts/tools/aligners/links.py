"""The public word alignments, ready for the aligners, and the measure of agreement with them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from indexer.stores import STARTER, store_at
from indexer.text.annotation import Annotation, annotate
from scorer.aligners.relations import Relations, look_up, relate
from tools.gold import AlignedPair


class Prepared(NamedTuple):
    first: Annotation
    second: Annotation
    relations: Relations


class Agreement(NamedTuple):
    precision: float
    recall: float
    f1: float


def prepared(pairs: Sequence[AlignedPair]) -> list[Prepared]:
    knowledge = store_at(STARTER).knowledge_base()
    texts = annotate(tokens for pair in pairs for tokens in (pair.source, pair.target))
    entries = [[look_up(knowledge, token.form) for token in text.tokens] for text in texts]
    return list(map(Prepared, texts[::2], texts[1::2], map(relate, entries[::2], entries[1::2])))


def shorter_first(pair: AlignedPair) -> AlignedPair:
    is_in_order = len(pair.source) <= len(pair.target)
    return pair if is_in_order else AlignedPair(pair.target, pair.source, pair.sure.T)


def agreement(found: Iterable[Array], pairs: Sequence[AlignedPair]) -> Agreement:
    """On sure links. Precision and recall are averaged over the pairs; with no links, each is 0."""
    shares = [
        (links & pair.sure).sum() / np.maximum([links.sum(), pair.sure.sum()], 1)
        for links, pair in zip(found, pairs, strict=True)
    ]
    precision, recall = np.mean(shares, axis=0)
    return Agreement(precision, recall, 2 * precision * recall / (precision + recall))
