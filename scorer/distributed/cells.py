"""Encoding distinct texts, and sorting them into overlapping cells by their vectors."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pyarrow

from indexer.arrays import Array, offsets_of, unit_rows
from indexer.forks import load_faiss
from scorer.distributed.exchange import Delivery, Stock, gather, load, save
from scorer.distributed.running import Job, Workspace
from scorer.matching.search_keys import search_vectors

LARGEST = 3
"""No task holds more texts than this many times the block size."""
_SAMPLE_FOR_A_CELL = 64


class Cell(NamedTuple):
    number: int
    rows: Array
    homes: Array
    """(text, rank): the numbers of all the cells that it is in, the nearest first."""

    def owns(self, pairs: Array) -> Array:
        """Of the cells that two texts share, the one nearest to the earlier text scores them."""
        ours, theirs = self.homes[pairs[:, 0]], self.homes[pairs[:, 1]]
        is_shared = np.any([ours == column[:, None] for column in theirs.T], axis=0)
        is_owned: Array = ours[np.arange(len(pairs)), is_shared.argmax(axis=1)] == self.number
        return is_owned


def encode(job: Job, texts: Stock, rows: Array) -> Stock:
    """These rows, each with its `text` and `vector`."""
    files = [file.with_suffix(".vectors") for file in texts.files]
    tasks = zip(texts.files, files, texts.by_piece(rows), strict=True)
    job.map("Encoding", _encode, (task for task in tasks if len(task[2])))
    return replace(texts, files=files)


def cells_of(job: Job, encoded: Stock, rows: Array, overlap: int) -> tuple[list[Cell], int]:
    """Each row is in `overlap` of them. Also gives how many were in a cell that had to be cut."""
    homes = np.zeros((len(rows), 1), np.int32)
    if len(rows) > job.block_size:
        count, centres = -(-overlap * len(rows) // job.block_size), job.space.scratch / uuid4().hex
        size = min(_SAMPLE_FOR_A_CELL * count, len(rows))
        sample = np.sort(np.random.default_rng(0).choice(rows, size, replace=False))
        (delivery,) = gather(job, "Sending a sample", encoded, [sample])
        job.map("Choosing centres", _choose_centres, [(delivery, count, centres)])
        pieces = zip(encoded.files, encoded.by_piece(rows), strict=True)
        tasks = ((file, its, centres, overlap) for file, its in pieces if len(its))
        homes = np.concatenate(job.map("Placing", _place, tasks))
    members, cut = _members(homes, LARGEST * job.block_size)
    cells = (Cell(number, rows[its], homes[its]) for number, its in enumerate(members))
    return [cell for cell in cells if len(cell.rows) > 1], cut


def vectors_in(table: Any) -> Array:
    cells = pyarrow.table(table)["vector"].combine_chunks()
    vectors = cells.flatten().to_numpy().reshape(len(cells), cells.type.list_size)
    return unit_rows(vectors.astype(np.float32))


def _encode(space: Workspace, source: Path, target: Path, rows: Array) -> None:
    batch = load(source, rows).select(["row", "text"])
    vectors = search_vectors(space.engine(), batch["text"].to_pylist()).astype(np.float16)
    batch = batch.append_column("vector", _as_column(vectors))
    save(target, batch.schema, [batch])


def _choose_centres(_: Workspace, delivery: Delivery, count: int, target: Path) -> None:
    sample = vectors_in(delivery.read())
    settings = {"niter": 10, "spherical": True, "min_points_per_centroid": 1}
    means = load_faiss().Kmeans(sample.shape[1], count, **settings)
    means.train(sample)
    batch = pyarrow.record_batch({"vector": _as_column(means.centroids)})
    save(target, batch.schema, [batch])


def _place(_: Workspace, file: Path, rows: Array, centres: Path, overlap: int) -> Array:
    faiss, vectors = load_faiss(), map(vectors_in, (load(file, rows), load(centres)))
    nearest: Array = faiss.knn(*vectors, overlap, faiss.METRIC_INNER_PRODUCT)[1]
    return nearest.astype(np.int32)


def _members(homes: Array, most: int) -> tuple[Sequence[Array], int]:
    """Each cell's texts, and how many were in a cell that had to be cut. `homes` is amended."""
    slots, width = homes.reshape(-1), homes.shape[1]
    cells = np.split(np.argsort(slots, kind="stable"), offsets_of(np.bincount(slots))[1:-1])
    is_cut = np.zeros(len(homes), bool)
    for number, cell in [its for its in enumerate(cells) if len(its[1]) > most]:
        is_cut[cell // width] = True
        # Texts that have the same nearest centres stay together.
        ordered = cell[np.lexsort(homes[cell // width].T[::-1])]
        cells[number], *others = map(np.sort, np.array_split(ordered, -(-len(cell) // most)))
        for part in others:
            slots[part] = len(cells)
            cells.append(part)
    for cell in cells:
        cell //= width
    return cells, int(is_cut.sum())


def _as_column(vectors: Array) -> Any:
    return pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
