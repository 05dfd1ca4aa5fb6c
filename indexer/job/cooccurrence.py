"""Counting which common terms stand near each other, and turning the counts into PMI."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from indexer.arrays import Array, find_sorted, largest, offsets_of
from indexer.progress import Progress, counted
from indexer.stores.arrays import ArrayFolder

WINDOW = 4
MAX_NEIGHBOURS = 2000
"""A term keeps the neighbours with most evidence, so the table is bounded for any corpus."""

ROWS_AT_ONCE = 500


def build_pmi(
    chunks: Sequence[ArrayFolder], merged: ArrayFolder, scratch: Path, progress: Progress
) -> None:
    terms = merged["common_terms"]
    shutil.rmtree(scratch, ignore_errors=True)
    blocks = [ArrayFolder(scratch / str(start)) for start in range(0, len(terms), ROWS_AT_ONCE)]
    totals = np.zeros(len(terms))
    for chunk in counted(chunks, "Counting neighbours", progress, len(chunks)):
        totals += _spill_windows(chunk, terms, blocks)
    shares = iter(totals / max(totals.sum(), 1))
    for block in counted(blocks, "Weighing neighbours", progress, len(blocks)):
        rows = [_positive_pmi(row, next(shares), totals) for row in _count(block, len(terms))]
        shutil.rmtree(block.path)
        neighbours, values = zip(*rows, strict=True)
        merged.append_ragged(
            "pmi",
            np.array([len(row) for row in values]),
            terms=np.concatenate(neighbours).astype(np.min_scalar_type(len(terms))),
            values=np.concatenate(values).astype(np.float16),
        )


def _spill_windows(chunk: ArrayFolder, terms: Array, blocks: Sequence[ArrayFolder]) -> Array:
    """Add the window round each common term to that term's block. Gives each term's neighbours.

    The number after the last term's stands for a rare term, or a place outside the article.
    """
    tokens, other = chunk.ragged("tokens"), len(terms)
    numbers = (find_sorted(terms, chunk["terms"]) % (other + 1)).astype(np.min_scalar_type(other))
    text = np.insert(numbers[tokens.values], tokens.offsets.repeat(WINDOW), other)
    occurrences = np.bincount(text, minlength=other)[:other]
    places = np.argsort(text, kind="stable")[: occurrences.sum()]
    windows = np.stack([text[places + gap] for gap in range(-WINDOW, WINDOW + 1) if gap], axis=1)
    offsets = offsets_of(occurrences)
    for block, start in zip(blocks, range(0, other, ROWS_AT_ONCE), strict=True):
        end = min(start + ROWS_AT_ONCE, other)
        block.append("occurrences", occurrences[None, start:end])
        block.append("windows", windows[offsets[start] : offsets[end]])
    return np.bincount(windows.ravel(), minlength=other)[:other]  # nearness is mutual


def _count(block: ArrayFolder, terms: int) -> Array:
    """For each term of the block, how often each common term stands near it."""
    counts, start = np.zeros((block["occurrences"].shape[1], terms + 1), np.uint32), 0
    for occurrences in block["occurrences"]:
        rows = np.repeat(np.arange(len(counts)) * (terms + 1), occurrences)
        cells = rows[:, None] + block["windows"][start : start + len(rows)]
        np.add.at(counts.ravel(), cells.ravel(), np.uint32(1))
        start += len(rows)
    return counts[:, :terms]


def _positive_pmi(row: Array, term_share: float, totals: Array) -> tuple[Array, Array]:
    neighbours = np.flatnonzero(row > 0)
    pmi = np.log(row[neighbours] / (term_share * totals[neighbours]))
    kept = largest(row[neighbours] * pmi, MAX_NEIGHBOURS)
    kept = kept[pmi[kept] > 0]
    return neighbours[kept], pmi[kept]
