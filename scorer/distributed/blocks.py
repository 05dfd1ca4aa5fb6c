"""Sharing a search among tasks, so that each pair is scored in one and most texts are in one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from indexer.arrays import Array
from scorer.distributed.cells import LARGEST, Cell, cells_of, encode, vectors_in
from scorer.distributed.clusters import clusters_of
from scorer.distributed.exchange import Delivery, gather
from scorer.distributed.lists import Lists
from scorer.distributed.running import Job, Workspace
from scorer.matching.links import united
from scorer.matching.neighbourhoods import NEIGHBOURHOOD, Neighbourhoods, is_consulted
from scorer.matching.options import Block, SearchOptions

Searched = tuple[Array, Sequence[str]]
"""Links, and warnings."""
Search = Callable[[Workspace, Any, SearchOptions], Searched]
"""It is given a block's `row` and `text` columns."""
Owns = Callable[[Array], Array]

_OVERLAP_TO_CLUSTER, _OVERLAP_TO_SEARCH = 6, 4
"""How many cells a text is in. The first serves vectors alone, so it can afford more."""


def search_blocks(
    job: Job, lists: Lists, search: Search, options: SearchOptions
) -> tuple[Array, tuple[str, ...]]:
    """The links and warnings of all blocks."""
    if len(rows := lists.distinct()) < 2:
        return united([]), ()
    encoded = encode(job, lists.texts, rows)
    cells, cut = cells_of(job, encoded, rows, _OVERLAP_TO_CLUSTER)
    deliveries = gather(job, "Sending cells", encoded, (cell.rows for cell in cells))
    if is_consulted(job.space.recipe.model().system, options):
        _save_neighbourhoods(job, lists, cells, deliveries)
    clusters = np.zeros(len(rows), int)
    if len(rows) > job.block_size and not options.exhaustive:
        clusters = clusters_of(job, lists, cells, deliveries, options.threshold)[rows]
    blocks, too_large = _packed(rows, clusters, job.block_size)
    if len(too_large):
        cells, cut_again = cells_of(job, encoded, too_large, _OVERLAP_TO_SEARCH)
        blocks, cut = [(cell.rows, cell.owns) for cell in cells] + blocks, max(cut, cut_again)
    deliveries = gather(job, "Sending blocks", encoded, (its for its, _ in blocks))
    tasks = ((search, d, owns, options) for d, (_, owns) in zip(deliveries, blocks, strict=True))
    found = job.map("Searching blocks", _search, tasks)
    warnings = _summed_up([its for _, its in found])
    if cut:
        warnings += (
            f"{cut:,} texts are in crowds too large for a block, which were cut into parts, so "
            "some matches may be missing. Raise --block-size.",
        )
    return united(links for links, _ in found), warnings


def _packed(rows: Array, clusters: Array, size: int) -> tuple[list[tuple[Array, Owns]], Array]:
    """Blocks of whole clusters, and the rows of those too large for one. A lone row needs none."""
    sizes = np.bincount(clusters)
    small = np.where((sizes > 1) & (sizes <= size), sizes, 0)
    # Small clusters share blocks. Each of the others has its own, and comes first.
    numbers = np.where(small, (small.cumsum() - small) // size, -1 - np.arange(len(sizes)))
    is_too_large = sizes[clusters] > LARGEST * size
    placed = np.flatnonzero((sizes[clusters] > 1) & ~is_too_large)
    placed = placed[np.argsort(numbers[clusters[placed]], kind="stable")]
    blocks = np.split(placed, np.flatnonzero(np.diff(numbers[clusters[placed]])) + 1)
    return (
        [(rows[its], partial(_share_a_cluster, clusters[its])) for its in blocks if len(its)],
        rows[is_too_large],
    )


def _share_a_cluster(clusters: Array, pairs: Array) -> Array:
    is_shared: Array = clusters[pairs[:, 0]] == clusters[pairs[:, 1]]
    return is_shared


def _save_neighbourhoods(
    job: Job, lists: Lists, cells: Sequence[Cell], deliveries: Sequence[Delivery]
) -> None:
    """A text's true neighbours are in the cell where it is most crowded."""
    best = np.zeros(len(lists), NEIGHBOURHOOD)
    by_cell = job.map("Finding neighbourhoods", _neighbourhoods, ((its,) for its in deliveries))
    for cell, found in zip(cells, by_cell, strict=True):
        found["nearest"] = cell.rows[found["nearest"]]
        is_better = found["crowding"] > best["crowding"][cell.rows]
        best[cell.rows[is_better]] = found[is_better]
    np.save(job.space.neighbourhoods_file, best[lists.firsts])


def _neighbourhoods(_: Workspace, delivery: Delivery) -> Array:
    return Neighbourhoods(delivery.read()["text"].to_pylist()).of_rows


def _search(
    space: Workspace, search: Search, delivery: Delivery, owns: Owns, options: SearchOptions
) -> Searched:
    table = delivery.read()
    options = replace(options, block=Block(vectors_in(table), owns))
    return search(space, table.select(["row", "text"]), options)


def _summed_up(by_block: Sequence[Iterable[str]]) -> tuple[str, ...]:
    """One of each kind of warning, with the number of blocks that gave it."""
    kinds = defaultdict(list)
    for warnings in by_block:
        for warning in warnings:
            kinds[re.sub(r"\d[\d,]*", "", warning)].append(warning)
    return tuple(
        f"In {len(its):,} of {len(by_block):,} blocks, such as this one: " * (len(by_block) > 1)
        + its[0]
        for its in kinds.values()
    )
