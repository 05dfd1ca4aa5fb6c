"""Doing a stage's independent pieces of work: in turn, on every core, or on other machines.

The pieces are the same wherever they are done, and so are the results.
"""

import gc
import hashlib
import multiprocessing
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeVar
from uuid import uuid4

import numpy as np

from indexer.errors import InputError
from indexer.parallel import process_pool, usable_cores
from indexer.progress import Progress, counted, silent
from scorer.learners.kernel_predictor import row_blocks

Piece = TypeVar("Piece")
Result = TypeVar("Result")
Task = Callable[[], list[Any]]
_Saved = tuple[Path, bytes]
"""A folder, and the digest of its pickle. Loading one runs code, and the folder may be shared."""

_WORTH_STARTING = 20_000
"""Rows. Fewer take less time than starting the processes does."""
_MOST_PROCESSES = 8
_TASKS_FOR_A_WORKER = 4
"""Enough that the workers end together, and few enough that the work is seldom loaded."""
_MAPPED_BYTES = 1 << 20


class Spread(Protocol):
    def __call__(
        self, stage: str, work: Callable[[Piece], Result], pieces: Sequence[Piece]
    ) -> list[Result]:
        """`work(piece)` for each piece, in order."""


def in_turn(
    stage: str,
    work: Callable[[Piece], Result],
    pieces: Sequence[Piece],
    progress: Progress = silent,
) -> list[Result]:
    return list(map(work, counted(pieces, stage, progress, len(pieces))))


@dataclass(frozen=True)
class Among:
    """Spreads work among processes that all see one folder.

    The work may hold a whole table. It is saved once, and the workers map its arrays into memory,
    so that those of one machine share one copy.
    """

    workers: int
    folder: Path
    run: Callable[[str, list[Task]], Iterable[list[Any]]]
    """Has the workers do a stage's tasks, and gives their results in order."""

    def __call__(
        self, stage: str, work: Callable[[Piece], Result], pieces: Sequence[Piece]
    ) -> list[Result]:
        if len(pieces) < 2:
            return in_turn(stage, work, pieces)
        shares = row_blocks(len(pieces), -(-len(pieces) // (_TASKS_FOR_A_WORKER * self.workers)))
        saved = [self._save(its) for its in (work, *(pieces[share] for share in shares))]
        results = list(chain(*self.run(stage, [partial(_do, saved[0], its) for its in saved[1:]])))
        for folder, _ in saved:
            rmtree(folder, ignore_errors=True)
        return results

    def _save(self, value: object) -> _Saved:
        folder, numbers = self.folder / uuid4().hex, count()

        def stays_inside(array: pickle.PickleBuffer) -> bool:
            if not (is_small := array.raw().nbytes < _MAPPED_BYTES):
                (folder / str(next(numbers))).write_bytes(array.raw())
            return is_small

        folder.mkdir()
        content = pickle.dumps(value, 5, buffer_callback=stays_inside)
        (folder / "pickle").write_bytes(content)
        return folder, hashlib.sha256(content).digest()


@contextmanager
def on_every_core(rows: int, progress: Progress) -> Iterator[Spread]:
    """A caller that is itself one of several threads or processes has shared out the cores."""
    cores = min(usable_cores(), _MOST_PROCESSES) if rows >= _WORTH_STARTING else 1
    is_main = threading.current_thread() is threading.main_thread()
    if cores == 1 or not is_main or multiprocessing.parent_process():
        yield partial(in_turn, progress=progress)
        return

    def run(stage: str, tasks: list[Task]) -> Iterator[list[Any]]:
        futures = list(map(pool.submit, tasks))
        return counted((future.result() for future in futures), stage, progress, len(tasks))

    start = partial(gc.set_threshold, 100_000)  # a piece makes many small objects, and no cycles
    with TemporaryDirectory(prefix="samesense-") as folder:
        pool: Any = process_pool(cores, start)
        try:
            yield Among(cores, Path(folder), run)
        finally:
            pool.shutdown(kill_workers=True)  # or Ctrl-C would wait for the tasks to end


def _do(work: _Saved, pieces: _Saved) -> list[Any]:
    return list(map(_load(work), _load(pieces)))


def _load(saved: _Saved) -> Any:
    folder, digest = saved
    if hashlib.sha256(content := (folder / "pickle").read_bytes()).digest() != digest:
        raise InputError(
            f"Another program changed {folder} during the job. Run it again, with an output "
            "folder that only you write to."
        )
    arrays = (np.memmap(folder / str(number), mode="c") for number in count())
    return pickle.loads(content, buffers=arrays)
