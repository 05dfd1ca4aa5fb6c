"""BM25 as Lucene computes it, in its single precision, so that every store ranks alike."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array, largest
from indexer.stores.protocols import KnowledgeBase

K1 = np.float32(1.2)
B = np.float32(0.75)
TOP_CONCEPTS = 1000
MAX_QUERY_TERMS = 1024
"""The most clauses that every search server accepts in one query."""

FULL_IMPACT = 0xFFFF

_EXACT_LENGTHS = 24


def idf(document_frequencies: Array, articles: int) -> Array:
    frequencies = document_frequencies.astype(np.float64)
    weights: Array = np.log1p((articles - frequencies + 0.5) / (frequencies + 0.5))
    return weights.astype(np.float32)


def stored_lengths(lengths: Array) -> Array:
    """Lucene keeps a length in one byte: exact up to 24, then with four significant bits."""
    excess = np.maximum(lengths.astype(np.int64) - _EXACT_LENGTHS, 0)
    shift = np.maximum(np.frexp(excess)[1] - 4, 0)
    return np.where(lengths < _EXACT_LENGTHS, lengths, _EXACT_LENGTHS + (excess >> shift << shift))


def inverse_norms(lengths: Array, mean_length: float) -> Array:
    """The part of BM25 that depends on the article alone."""
    stored = stored_lengths(lengths).astype(np.float32)
    norms: Array = 1 / (K1 * (1 - B + B * stored / np.float32(mean_length)))
    return norms


def term_scores(weight: Array | float, counts: Array, article_inverse_norms: Array) -> Array:
    """weight * count / (count + norm), in the order of operations that Lucene uses."""
    scores: Array = weight - weight / (1 + counts * article_inverse_norms)
    return scores


def impacts(counts: Array, article_inverse_norms: Array) -> Array:
    """Each posting's score as a share of its term's weight, rounded up to 16 bits."""
    shares: Array = np.ceil(term_scores(FULL_IMPACT, counts, article_inverse_norms))
    return shares.astype(np.uint16)


def query_of(terms: Sequence[str], knowledge: KnowledgeBase) -> dict[str, int]:
    """Each term with its count. A text with too many keeps those of most weight."""
    counts = Counter(terms)
    if len(counts) <= MAX_QUERY_TERMS:
        return counts
    distinct = list(counts)
    frequencies = knowledge.document_frequencies(distinct)
    rarity = idf(frequencies, knowledge.manifest.corpus_articles) * (frequencies > 0)
    weights = rarity * np.array(list(counts.values()))
    return {distinct[at]: counts[distinct[at]] for at in largest(weights, MAX_QUERY_TERMS)}
