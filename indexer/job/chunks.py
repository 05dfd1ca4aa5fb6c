"""A chunk: a few thousand articles, tokenised and inverted on their own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, Ragged, offsets_of
from indexer.corpus.editions import Edition, edition_of
from indexer.corpus.page import EMPTY, Page, reason_to_leave_out
from indexer.job.parsing import shuffled_passages
from indexer.stores.arrays import term_keys
from indexer.text.language import Language

_SAMPLED_ARTICLES, _SAMPLED_CHARACTERS = 200, 1000


class Inverted(NamedTuple):
    arrays: dict[str, Array]
    left_out: Counter[str]
    """How many pages, by reason."""
    passages: list[str]
    """The articles' text in random order, if that was asked for."""
    sampled: Counter[str]
    """How many `words` a sample of the text has, and how many of them are `stop words`."""


def invert(pages: Sequence[Page], with_passages: bool, language: Language) -> Inverted:
    """Terms are numbered in sorted order, articles from 0.

    An article with no terms is left out, as Lucene leaves it out of its statistics.
    """
    number_of: dict[str, int] = defaultdict(count().__next__)
    numbers: list[int] = []
    titles, texts, lengths = [], [], []
    left_out: Counter[str] = Counter()
    edition, terms_of = edition_of(language.code), language.terms_of
    for page in (_plain(page, edition) for page in pages):
        reason = reason_to_leave_out(page, edition)
        if reason or not (terms := terms_of(page.text)):
            left_out[reason or EMPTY] += 1
            continue
        terms = terms_of(page.title) + terms
        titles.append(page.title or " ".join(page.text[:60].split()))
        texts.append(page.text)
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
    sample = " ".join(text[:_SAMPLED_CHARACTERS] for text in texts[:_SAMPLED_ARTICLES])
    words = list(filter(str.isalpha, language.words_of(sample)))
    sampled = Counter(
        {"words": len(words), "stop words": sum(w in language.stop_words for w in words)}
    )
    return Inverted(arrays, left_out, shuffled_passages(texts) if with_passages else [], sampled)


def _plain(page: Page, edition: Edition) -> Page:
    if not page.is_wikitext:
        return page
    from indexer.corpus.wikitext import to_plain_text

    return to_plain_text(page, edition)
