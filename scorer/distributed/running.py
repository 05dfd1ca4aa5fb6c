"""Handing a stage's tasks to Dask. Tasks write whole files, so Dask may run any of them again."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from distributed import Client, KilledWorker, as_completed

from indexer.errors import InputError, ModelError, UnavailableError
from indexer.progress import Progress, counted
from scorer.engine import Engine
from scorer.engine.pickling import EngineRecipe

Outcome = TypeVar("Outcome")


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
        waiting, outcomes = {}, {}
        try:
            for at, its in enumerate(arguments):
                task, key = partial(_run, self.space, work, its), f"{stage}-{uuid4().hex}"
                waiting[self.client.submit(task, key=key)] = at
            finished = as_completed(waiting, loop=self.client.loop)  # type: ignore[no-untyped-call]
            for future in counted(finished, stage, self.progress, len(waiting)):
                outcomes[waiting.pop(future)] = future.result()
                future.release()  # or Dask would compute it again if its worker died
        except KilledWorker:
            raise UnavailableError(
                f"{stage}: one task has ended several workers, most likely by filling their "
                "memory. Give them more, or lower --block-size."
            ) from None
        except CancelledError:
            raise UnavailableError(
                f"{stage}: the scheduler has stopped, or cancelled the job. Run it again."
            ) from None
        finally:
            for future in waiting:
                future.release()
        return [outcomes[at] for at in range(len(outcomes))]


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
