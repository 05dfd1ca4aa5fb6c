"""Carrying links between a corpus's own tokens and ours, for the alignment that users see."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array, offsets_of
from indexer.text.tokens import Token, located_tokens
from scorer.aligners.shown import evidence, link_tokens
from scorer.analysis import Resources
from tools.aligners.crf import Example
from tools.gold import AlignedPair


def example(pair: AlignedPair, resources: Resources) -> Example:
    texts = [_tokens(words) for words in (pair.source, pair.target)]
    links = pair.sure[np.ix_(*(list(text.values()) for text in texts))]
    first, second = map(list, texts)
    if len(first) > len(second):
        first, second, links = second, first, links.T
    return evidence(first, second, resources)[0], links


def shown_links(pair: AlignedPair, resources: Resources) -> Array:
    """What an explanation of the two sentences links, over the corpus's tokens."""
    first, second = _tokens(pair.source), _tokens(pair.target)
    links = np.zeros_like(pair.sure)
    for a, b, _ in link_tokens(list(first), list(second), resources):
        links[first[a], second[b]] = True
    return links


def _tokens(words: Sequence[str]) -> dict[Token, int]:
    """Our tokens of the words with spaces between, each with the word that it is in."""
    ends = offsets_of([len(word) + 1 for word in words])[1:]
    tokens = located_tokens(" ".join(words))
    return {token: int(np.searchsorted(ends, token.start, "right")) for token in tokens}
