"""Merging chunks into one inverted index, a range of terms at a time."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from indexer.arrays import Array, Ragged, find_sorted, largest, offsets_of
from indexer.progress import Progress
from indexer.stores import bm25
from indexer.stores.arrays import ArrayFolder

COMMON_TERMS = 50_000
"""How many of the most frequent terms get co-occurrence statistics and vectors."""

POSTINGS_AT_ONCE = 4_000_000


def merge_articles(chunks: Sequence[ArrayFolder], merged: ArrayFolder) -> None:
    for chunk in chunks:
        titles = chunk.ragged("titles")
        merged.append_ragged("titles", np.diff(titles.offsets), values=titles.values)
    lengths = np.concatenate([np.diff(chunk["tokens.offsets"]) for chunk in chunks])
    merged["inverse_norms"] = bm25.inverse_norms(lengths, lengths.mean())


def merge_terms(
    chunks: Sequence[ArrayFolder], merged: ArrayFolder, kept_terms: Array, progress: Progress
) -> None:
    first_articles = offsets_of([len(chunk.ragged("titles")) for chunk in chunks])[:-1]
    boundaries = _range_boundaries(chunks)
    cuts = [np.searchsorted(chunk["terms"], boundaries) for chunk in chunks]
    common, common_occurrences = boundaries[:0], np.empty(0)
    for low, high in pairwise(range(len(boundaries))):
        parts = [
            _slice(chunk, cut[low], cut[high], first)
            for chunk, cut, first in zip(chunks, cuts, first_articles, strict=True)
        ]
        keys, occurrences, lengths, articles, counts = map(np.concatenate, zip(*parts, strict=True))
        # Asking for the index makes the sort a merge, which gains from the chunks' own order.
        terms, _, rows = np.unique(keys, return_index=True, return_inverse=True)
        by_term = np.argsort(rows, kind="stable")  # keeps articles ascending
        order = Ragged(offsets_of(lengths), np.arange(len(articles))).take(by_term).values
        frequencies = np.bincount(rows, lengths).astype(np.uint32)
        merged.append("terms", terms)
        merged.append("document_frequencies", frequencies)
        articles, counts = articles[order], counts[order]
        impacts = bm25.impacts(counts, merged["inverse_norms"][articles])
        merged.append_ragged(
            "postings", frequencies, articles=articles, counts=counts, impacts=impacts
        )

        common = np.concatenate([common, terms])
        common_occurrences = np.concatenate([common_occurrences, np.bincount(rows, occurrences)])
        kept = largest(common_occurrences, COMMON_TERMS)
        common, common_occurrences = common[kept], common_occurrences[kept]
        progress("Merging the index", high, len(boundaries) - 1)
    merged["common_terms"] = np.union1d(
        common, kept_terms[find_sorted(merged["terms"], kept_terms) >= 0]
    )


def _range_boundaries(chunks: Sequence[ArrayFolder]) -> Array:
    """Terms that cut the alphabet into ranges of about `POSTINGS_AT_ONCE` postings."""
    samples_a_range = 1000
    step = max(POSTINGS_AT_ONCE // samples_a_range, 1)
    samples = []
    for chunk in chunks:
        offsets = chunk["postings.offsets"]
        rows = np.searchsorted(offsets, np.arange(0, offsets[-1], step), side="right") - 1
        samples.append(chunk["terms"][rows])
    inner = np.sort(np.concatenate(samples))[::samples_a_range]
    return np.unique(np.append(inner, [b"", b"\xff"]))  # no UTF-8 text has the byte FF


def _slice(chunk: ArrayFolder, start: int, end: int, first_article: int) -> list[Array]:
    offsets = chunk["postings.offsets"][start : end + 1]
    postings = slice(offsets[0], offsets[-1])
    # Copies, since a view would keep its file open, and there may be thousands of chunks.
    return [
        chunk["terms"][start:end].copy(),
        chunk["occurrences"][start:end].copy(),
        np.diff(offsets),
        chunk["postings.articles"][postings] + np.uint32(first_article),
        chunk["postings.counts"][postings].copy(),
    ]
