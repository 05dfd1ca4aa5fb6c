"""Counting which common terms stand near each other, and turning the counts into PMI."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from indexer.arrays import Array, find_sorted, largest
from indexer.progress import Progress
from indexer.stores.arrays import ArrayFolder

WINDOW = 4
MAX_NEIGHBOURS = 2000
"""A term keeps the neighbours with most evidence, so the table is bounded for any corpus."""

ROWS_AT_ONCE = 500
PAIRS_AT_ONCE = 20_000_000


def build_pmi(
    chunks: Sequence[ArrayFolder], merged: ArrayFolder, scratch: Path, progress: Progress
) -> None:
    terms = merged["common_terms"]
    runs, totals = _count_runs(chunks, terms, scratch, progress)
    for start in range(0, len(terms), ROWS_AT_ONCE):
        end = min(start + ROWS_AT_ONCE, len(terms))
        counts = _read_rows(runs[0], start, end)
        for run in runs[1:]:
            counts += _read_rows(run, start, end)
        rows = [
            _positive_pmi(counts.indices[low:high], counts.data[low:high], total, totals)
            for low, high, total in zip(
                counts.indptr,
                counts.indptr[1:],
                totals[start:end] / max(totals.sum(), 1),
                strict=False,
            )
        ]
        neighbours, values = zip(*rows, strict=True)
        merged.append_ragged(
            "pmi",
            np.array([len(row) for row in values]),
            terms=np.concatenate(neighbours).astype(np.min_scalar_type(len(terms))),
            values=np.concatenate(values).astype(np.float16),
        )
        progress("Weighing neighbours", end, len(terms))


def _positive_pmi(
    neighbours: Array, counts: Array, term_share: float, totals: Array
) -> tuple[Array, Array]:
    pmi = np.log(counts / (term_share * totals[neighbours]))
    kept = largest(counts * pmi, MAX_NEIGHBOURS)
    kept = kept[pmi[kept] > 0]
    return neighbours[kept], pmi[kept]


def _count_runs(
    chunks: Sequence[ArrayFolder], terms: Array, scratch: Path, progress: Progress
) -> tuple[list[ArrayFolder], Array]:
    """Sum the chunks' counts, spilling the sum to disk whenever it grows large."""
    runs: list[ArrayFolder] = []
    totals = np.zeros(len(terms))
    counts = None
    for done, chunk in enumerate(chunks, 1):
        more = _count(chunk, terms)
        counts = more if counts is None else counts + more
        if counts.nnz >= PAIRS_AT_ONCE or done == len(chunks):
            counts = (counts + counts.T).tocsr()
            totals += counts.sum(axis=1)
            runs.append(ArrayFolder(scratch / str(len(runs))))
            runs[-1].update(
                {"offsets": counts.indptr, "terms": counts.indices, "counts": counts.data}
            )
            counts = None
        progress("Counting neighbours", done, len(chunks))
    return runs, totals


def _count(chunk: ArrayFolder, terms: Array) -> csr_array:
    """How often each term follows each other within the window, in one article."""
    tokens = chunk.ragged("tokens")
    rows = find_sorted(terms, chunk["terms"]).astype(np.int32)[tokens.values]
    articles = np.repeat(np.arange(len(tokens)), np.diff(tokens.offsets))
    earlier, later = [], []
    for gap in range(1, WINDOW + 1):
        near = (articles[gap:] == articles[:-gap]) & (rows[gap:] >= 0) & (rows[:-gap] >= 0)
        earlier.append(rows[:-gap][near])
        later.append(rows[gap:][near])
    cells = np.concatenate(earlier), np.concatenate(later)
    return csr_array((np.ones(len(cells[0]), np.int32), cells), shape=(len(terms), len(terms)))


def _read_rows(run: ArrayFolder, start: int, end: int) -> csr_array:
    offsets = run["offsets"]
    cells = slice(offsets[start], offsets[end])
    return csr_array(
        (
            run["counts"][cells].copy(),
            run["terms"][cells].copy(),
            offsets[start : end + 1] - cells.start,
        ),
        shape=(end - start, len(offsets) - 1),
    )
