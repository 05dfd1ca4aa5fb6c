"""Bringing groups of rows together from all the pieces, through files in the scratch folder.

Dask's own shuffle starts again from the first task when a worker dies. These files outlive it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow
from pyarrow import ipc

from indexer.arrays import Array
from indexer.disk import replacing
from scorer.distributed.running import Job, Workspace


@dataclass(frozen=True)
class Stock:
    """Arrow files, one for each piece, whose `row` column rises from the first to the last."""

    files: list[Path]
    starts: Array
    """The first row of each piece, and the number of rows."""

    def by_piece(self, rows: Array) -> list[Array]:
        return np.split(rows, np.searchsorted(rows, self.starts[1:-1]))


@dataclass(frozen=True)
class Delivery:
    """Where the rows of one group lie: files, and a batch in each."""

    places: list[tuple[Path, int]]

    def read(self) -> Any:
        return pyarrow.Table.from_batches([_batch(*place) for place in self.places])


def gather(job: Job, stage: str, stock: Stock, groups: Iterable[Array]) -> list[Delivery]:
    """Each group is some rows in rising order. A row may be in several."""
    name = uuid4().hex
    sent = [job.space.scratch / f"{name}-{at}" for at in range(len(stock.files))]
    wanted: list[list[Array]] = [[] for _ in sent]
    deliveries = []
    for rows in groups:
        bounds, places = np.searchsorted(rows, stock.starts), []
        for piece in np.flatnonzero(np.diff(bounds)):
            places.append((sent[piece], len(wanted[piece])))
            wanted[piece].append(rows[bounds[piece] : bounds[piece + 1]])
        deliveries.append(Delivery(places))
    job.map(stage, _send, (its for its in zip(stock.files, sent, wanted, strict=True) if its[2]))
    return deliveries


def save(path: Path, schema: Any, batches: Iterable[Any]) -> None:
    with replacing(path) as scratch, ipc.new_file(str(scratch), schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def load(path: Path, rows: Array | None = None) -> Any:
    return _batch(path, 0) if rows is None else _take(load(path), rows)


def _send(_: Workspace, source: Path, target: Path, wanted: Sequence[Array]) -> None:
    batch = load(source)
    save(target, batch.schema, (_take(batch, rows) for rows in wanted))


def _take(batch: Any, rows: Array) -> Any:
    return batch.take(np.searchsorted(batch["row"].to_numpy(), rows))


def _batch(path: Path, number: int) -> Any:
    with pyarrow.OSFile(str(path)) as file:
        return ipc.open_file(file).get_batch(number)
