"""Handing a stage's tasks to Dask. Tasks write whole files, so Dask may run any of them again."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
from distributed import Client, KilledWorker

from indexer.errors import InputError, ModelError, UnavailableError
from indexer.progress import Progress, counted
from scorer.distributed.pauses import Pauses
from scorer.engine import Engine
from scorer.engine.pickling import EngineRecipe
from scorer.matching.neighbourhoods import Neighbourhoods

Outcome = TypeVar("Outcome")

_SECONDS_BETWEEN_CHECKS = 2.0
_MOST_VAIN_CHECKS = 30
"""A minute, in which a paused worker may free some memory, or a new one may start."""


@dataclass(frozen=True)
class Workspace:
    """What every task is given."""

    scratch: Path
    recipe: EngineRecipe
    signature: str

    def engine(self) -> Engine:
        if (engine := self.recipe.load()).signature != self.signature:
            raise ModelError(
                f"A worker would score with {engine.signature}, and not with {self.signature}. "
                "Give it the same samesense and store, and run there: samesense download"
            )
        return engine

    @property
    def neighbourhoods_file(self) -> Path:
        """It is written only by a job that consults them."""
        return self.scratch / "neighbourhoods.npy"

    def neighbourhoods(self, rows: Any = None) -> Neighbourhoods | None:
        """Of a table with the columns `row` and `text`, or else of all rows without their texts."""
        if not self.neighbourhoods_file.exists():
            return None
        known = np.load(self.neighbourhoods_file, mmap_mode="r")
        if rows is None:
            return Neighbourhoods((), known)
        return Neighbourhoods(rows["text"].to_pylist(), known[rows["row"].to_numpy()])

    def engine_for(self, rows: Any) -> Engine:
        return replace(self.engine(), in_list=self.neighbourhoods(rows))


@dataclass(frozen=True)
class Job:
    client: Any
    space: Workspace
    block_size: int
    progress: Progress

    def map(
        self, stage: str, work: Callable[..., Outcome], arguments: Iterable[tuple[Any, ...]]
    ) -> list[Outcome]:
        """`work(space, *its)` for each tuple of arguments, in their order."""
        tasks = [partial(_run, self.space, work, its) for its in arguments]
        try:
            with closing(self._finished(stage, tasks)) as finished:
                outcomes = dict(counted(finished, stage, self.progress, len(tasks)))
        except KilledWorker:
            raise UnavailableError(
                f"{stage}: one task has ended several workers, most likely by filling their "
                "memory. Give them more, or lower --block-size."
            ) from None
        except CancelledError:
            raise UnavailableError(
                f"{stage}: the scheduler has stopped, or cancelled the job. Run it again."
            ) from None
        return [outcomes[at] for at in range(len(tasks))]

    def _finished(
        self, stage: str, tasks: Sequence[Callable[[], Outcome]]
    ) -> Generator[tuple[int, Outcome]]:
        """Each task's place and outcome, as they come."""
        waiting: dict[Any, int] = {}
        done, vain_checks = SimpleQueue[Any](), 0

        def submit(at: int) -> None:
            future = self.client.submit(tasks[at], key=f"{stage}-{uuid4().hex}")
            waiting[future] = at
            future.add_done_callback(done.put)

        try:
            for at in range(len(tasks)):
                submit(at)
            while waiting:
                try:
                    future = done.get(timeout=_SECONDS_BETWEEN_CHECKS)
                except Empty:
                    pauses = Pauses.of(self.client)
                    vain_checks = vain_checks + 1 if pauses.stop_all_work else 0
                    if vain_checks >= _MOST_VAIN_CHECKS:
                        raise UnavailableError(f"{stage}: {pauses}") from None
                    for held in [its for its in waiting if its.key in pauses.held_keys]:
                        held.release()
                        submit(waiting.pop(held))
                    continue
                if future in waiting:
                    yield waiting.pop(future), future.result()
                    future.release()  # or Dask would compute it again if its worker died
        finally:
            for future in waiting:
                future.release()


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """The caller's own client, which stays open, or a new one for an address."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        client: Any = Client(scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{scheduler!r} cannot be used as a scheduler's address ({error}). Give one such as "
            "tcp://host:8786."
        ) from None
    except OSError:
        raise UnavailableError(
            f"No Dask scheduler answers at {scheduler}. Check the address, or start one with: "
            "dask scheduler"
        ) from None
    with client:
        if not client.nthreads():
            warnings.warn(f"{scheduler} has no workers yet, so the job waits.", stacklevel=2)
        yield client


def _run(space: Workspace, work: Callable[..., Outcome], arguments: tuple[Any, ...]) -> Outcome:
    if not space.scratch.is_dir():
        raise InputError(
            f"A worker cannot see the folder {space.scratch.parent}. Put the input and the output "
            "on a file system that every worker has at the same path."
        )
    return work(space, *arguments)
