"""A chunk: a few thousand articles, tokenised and inverted on their own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from indexer.arrays import Array, Ragged, offsets_of
from indexer.corpus.article import Article
from indexer.stores.arrays import term_keys
from indexer.text.tokens import terms_of


def invert(articles: Sequence[Article]) -> tuple[dict[str, Array], Counter[str]]:
    """The arrays of a chunk, and how many articles were left out, by reason.

    Terms are numbered in sorted order, articles from 0.
    An article with no terms is left out, as Lucene leaves it out of its statistics.
    """
    number_of: dict[str, int] = defaultdict(count().__next__)
    numbers: list[int] = []
    titles, lengths = [], []
    for article in articles:
        if terms := terms_of(article.text):
            terms = terms_of(article.title) + terms
            titles.append(article.title or " ".join(article.text[:60].split()))
            lengths.append(len(terms))
            numbers += map(number_of.__getitem__, terms)
    keys, sorted_number = np.unique(term_keys(list(number_of)), return_inverse=True)
    tokens = sorted_number[np.array(numbers, dtype=np.intp)]
    owners = np.repeat(np.arange(len(lengths)), lengths)
    postings, counts = np.unique(tokens << 32 | owners, return_counts=True)
    packed_titles = Ragged.from_strings(titles)
    arrays = {
        "terms": keys,
        "occurrences": np.bincount(tokens, minlength=len(keys)),
        "tokens.offsets": offsets_of(lengths),
        "tokens.values": tokens.astype(np.uint32),
        "postings.offsets": offsets_of(np.bincount(postings >> 32, minlength=len(keys))),
        "postings.articles": (postings & 0xFFFFFFFF).astype(np.uint32),
        "postings.counts": np.minimum(counts, 0xFFFF).astype(np.uint16),
        "titles.offsets": packed_titles.offsets,
        "titles.values": packed_titles.values,
    }
    return arrays, Counter(empty=len(articles) - len(lengths))
