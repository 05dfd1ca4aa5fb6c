"""A chunk: a few thousand articles, tokenised and inverted on their own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, Ragged, offsets_of
from indexer.corpus.editions import Edition, edition_of
from indexer.corpus.page import EMPTY, Page, reason_to_leave_out
from indexer.job.parsing import shuffled_passages
from indexer.stores.arrays import term_keys
from indexer.text.language import Language
from indexer.text.tokens import written_words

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
    titles, texts, pieces, ends = [], [], list[int](), []
    left_out: Counter[str] = Counter()
    edition = edition_of(language.code)
    # No word spans a space, so each distinct piece between spaces is cut and stemmed only once.
    piece_number: dict[str, int] = defaultdict(count().__next__)
    for page in (_plain(page, edition) for page in pages):
        reason, text = reason_to_leave_out(page, edition), page.text.split()
        if reason or not any(map(language.terms_of, text)):
            left_out[reason or EMPTY] += 1
            continue
        titles.append(page.title or " ".join(page.text[:60].split()))
        texts.append(page.text)
        pieces += map(piece_number.__getitem__, page.title.split() + text)
        ends.append(len(pieces))
    keys, terms = numbered_terms(piece_number, language)
    cut = terms.take(np.array(pieces, dtype=np.intp))
    tokens, lengths = cut.values.astype(np.int64), np.diff(cut.offsets[[0, *ends]])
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


def numbered_terms(texts: Iterable[str], language: Language) -> tuple[Array, Ragged]:
    """The texts' distinct terms in sorted order, and each text as positions among them."""
    number_of: dict[str, int] = defaultdict(count().__next__)
    numbers, offsets, term_of = list[int](), [0], language.term_of
    for text in texts:
        for word in [text] if text.isalnum() else written_words(text):
            if term := term_of(word):
                numbers.append(number_of[term])
        offsets.append(len(numbers))
    keys, places = np.unique(term_keys(list(number_of)), return_inverse=True)
    return keys, Ragged(np.array(offsets), places[numbers])


def _plain(page: Page, edition: Edition) -> Page:
    if not page.is_wikitext:
        return page
    from indexer.corpus.wikitext import to_plain_text

    return to_plain_text(page, edition)
