"""Sorting distinct texts into overlapping blocks, so that similar ones share a block."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow

from indexer.arrays import Array, offsets_of, unit_rows
from indexer.forks import load_faiss
from scorer.distributed.exchange import Delivery, Stock, gather, load, save
from scorer.distributed.lists import Lists
from scorer.distributed.running import Job, Workspace
from scorer.matching.neighbourhoods import NEIGHBOURHOOD, Neighbourhoods, is_consulted
from scorer.matching.options import Block, SearchOptions
from scorer.matching.search_keys import search_vectors

Outcome = TypeVar("Outcome")
Search = Callable[[Workspace, Any, SearchOptions], tuple[Outcome, Sequence[str]]]
"""Given a block's `row` and `text` columns, gives what it found and its warnings."""

OVERLAP = 4
"""How many blocks each text is in."""
LARGEST = 3
"""No block has more texts than this many times the block size."""
_SAMPLE_FOR_A_BLOCK = 64


def search_blocks(
    job: Job, lists: Lists, search: Search[Outcome], options: SearchOptions
) -> tuple[list[Outcome], tuple[str, ...]]:
    if len(rows := lists.distinct()) < 2:
        return [], ()
    count = 1 if len(rows) <= job.block_size else -(-OVERLAP * len(rows) // job.block_size)
    encoded, homes = _placed(job, lists.texts, rows, count)
    members, cut = _members(homes, LARGEST * job.block_size)
    blocks = [number for number, its in enumerate(members) if len(its) > 1]
    deliveries = gather(job, "Sending blocks", encoded, (rows[members[at]] for at in blocks))
    if is_consulted(job.space.recipe.model().system, options):
        _save_neighbourhoods(job, lists, deliveries, [rows[members[at]] for at in blocks])
    tasks = (
        (search, delivery, homes[members[at]], at, options)
        for at, delivery in zip(blocks, deliveries, strict=True)
    )
    found = job.map("Searching blocks", _search, tasks)
    warnings = _summed_up([its for _, its in found])
    if cut:
        warnings += (
            f"{cut:,} texts are in crowds too large for a block, which were cut into parts, so "
            "some matches may be missing. Raise --block-size.",
        )
    return [outcome for outcome, _ in found], warnings


def sample_for(count: int, rows: Array) -> Array:
    """The rows from which the centres of `count` blocks are chosen."""
    size = min(_SAMPLE_FOR_A_BLOCK * count, len(rows) // 2)
    return np.random.default_rng(0).choice(rows, size, replace=False)


def centres_of(sample: Array, count: int) -> Array:
    settings = {"niter": 10, "spherical": True, "min_points_per_centroid": 1}
    means = load_faiss().Kmeans(sample.shape[1], count, **settings)
    means.train(sample)
    centres: Array = means.centroids
    return centres


def homes_of(vectors: Array, centres: Array) -> Array:
    """(text, rank): its blocks, the nearest first."""
    faiss = load_faiss()
    nearest: Array = faiss.knn(vectors, centres, OVERLAP, faiss.METRIC_INNER_PRODUCT)[1]
    return nearest.astype(np.int32)


def _placed(job: Job, texts: Stock, rows: Array, count: int) -> tuple[Stock, Array]:
    """The texts with their vectors, and the blocks of each."""
    scratch, by_piece = job.space.scratch, np.split(rows, np.searchsorted(rows, texts.starts[1:-1]))
    encoded = replace(texts, files=[scratch / f"vectors-{at}" for at in range(len(by_piece))])
    is_sampled = np.zeros(texts.starts[-1], bool)
    is_sampled[sample_for(count, rows)] = True
    tasks = [
        (source, target, its, is_sampled[its])
        for source, target, its in zip(texts.files, encoded.files, by_piece, strict=True)
        if len(its)
    ]
    job.map("Encoding", _encode, tasks)
    if count == 1:
        return encoded, np.zeros((len(rows), 1), np.int32)
    files, centres = [task[1] for task in tasks], scratch / "centres"
    job.map("Choosing centres", _choose_centres, [(files, count, centres)])
    return encoded, np.concatenate(job.map("Placing", _place, ((f, centres) for f in files)))


def _encode(space: Workspace, source: Path, target: Path, rows: Array, is_sampled: Array) -> None:
    batch = load(source)
    batch = batch.take(rows - batch["row"][0].as_py()).select(["row", "text"])
    vectors = search_vectors(space.engine(), batch["text"].to_pylist()).astype(np.float16)
    batch = batch.append_column("vector", _as_column(vectors))
    save(target, batch.schema, [batch])
    save(_sample_of(target), batch.schema, [batch.filter(is_sampled)])


def _choose_centres(_: Workspace, files: Sequence[Path], count: int, target: Path) -> None:
    sample = _vectors_in(Delivery([(_sample_of(file), 0) for file in files]).read())
    batch = pyarrow.record_batch({"vector": _as_column(centres_of(sample, count))})
    save(target, batch.schema, [batch])


def _place(_: Workspace, file: Path, centres: Path) -> Array:
    return homes_of(_vectors_in(load(file)), _vectors_in(load(centres)))


def _members(homes: Array, most: int) -> tuple[list[Array], int]:
    """Each block's texts, and how many were in a block that had to be cut. `homes` is amended."""
    slots, width = homes.reshape(-1), homes.shape[1]
    blocks = np.split(np.argsort(slots, kind="stable"), offsets_of(np.bincount(slots))[1:-1])
    is_cut = np.zeros(len(homes), bool)
    for number, block in [its for its in enumerate(blocks) if len(its[1]) > most]:
        is_cut[block // width] = True
        # Texts that have the same nearest centres stay together.
        ordered = block[np.lexsort(homes[block // width].T[::-1])]
        blocks[number], *others = map(np.sort, np.array_split(ordered, -(-len(block) // most)))
        for part in others:
            slots[part] = len(blocks)
            blocks.append(part)
    for block in blocks:
        block //= width
    return blocks, int(is_cut.sum())


def _save_neighbourhoods(
    job: Job, lists: Lists, deliveries: Sequence[Delivery], blocks: Sequence[Array]
) -> None:
    """A text's true neighbours are in the block where it is most crowded."""
    best = np.zeros(len(lists), NEIGHBOURHOOD)
    by_block = job.map("Finding neighbourhoods", _neighbourhoods, ((its,) for its in deliveries))
    for rows, found in zip(blocks, by_block, strict=True):
        found["nearest"] = rows[found["nearest"]]
        is_better = found["crowding"] > best["crowding"][rows]
        best[rows[is_better]] = found[is_better]
    np.save(job.space.neighbourhoods_file, best[lists.firsts])


def _neighbourhoods(_: Workspace, delivery: Delivery) -> Array:
    return Neighbourhoods(delivery.read()["text"].to_pylist()).of_rows


def _search(
    space: Workspace,
    search: Search[Outcome],
    delivery: Delivery,
    homes: Array,
    number: int,
    options: SearchOptions,
) -> tuple[Outcome, Sequence[str]]:
    table = delivery.read()
    block = Block(unit_rows(_vectors_in(table)), partial(_owns, homes, number))
    return search(space, table.select(["row", "text"]), replace(options, block=block))


def _owns(homes: Array, number: int, pairs: Array) -> Array:
    """Of the blocks that two texts share, the one nearest to the earlier text scores them."""
    ours, theirs = homes[pairs[:, 0]], homes[pairs[:, 1]]
    is_shared = np.any([ours == column[:, None] for column in theirs.T], axis=0)
    is_owned: Array = ours[np.arange(len(pairs)), is_shared.argmax(axis=1)] == number
    return is_owned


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


def _sample_of(file: Path) -> Path:
    return file.with_suffix(".sample")


def _as_column(vectors: Array) -> Any:
    return pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])


def _vectors_in(table: Any) -> Array:
    cells = pyarrow.table(table)["vector"].combine_chunks()
    vectors: Array = cells.flatten().to_numpy().reshape(len(cells), cells.type.list_size)
    return vectors.astype(np.float32)
