"""Sharing a long job among the cores, for a model that runs no network.

A network's threads use every core by themselves. A static model's work is all in Python, so only
processes can share it.
"""

import gc
import multiprocessing
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from indexer.parallel import ordered_map, process_pool, usable_cores
from scorer.engine import Engine
from scorer.engine.extraction import STATIC_BATCH_CHARACTERS, pair_batches
from scorer.engine.pickling import shared_extractor
from scorer.engine.results import Result
from scorer.systems import Model
from scorer.text import Pair

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_WORTH_STARTING = 5
"""Parts of a job. Fewer take less time than starting the processes does."""
_MOST_PROCESSES = 8  # enough to outrun the one process that reads and writes

_engine: Engine
"""In a worker, its own."""


class Workers:
    """The processes start with the first job that is long enough. Close this to end them."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._count = min(usable_cores(), _MOST_PROCESSES)
        self._pool: Executor | None = None

    def map(
        self, work: Callable[[Engine, Item], Outcome], parts: Iterable[Item]
    ) -> Iterator[Outcome]:
        """`work(engine, part)` for each part, in order."""
        rest = iter(parts)
        first = list(islice(rest, _WORTH_STARTING if self._can_share else 0))
        if len(first) == _WORTH_STARTING and self._pool is None:
            knowledge = self.engine.extractor.resources.knowledge.manifest.fingerprint
            start = partial(_start, replace(self.engine.model), self.engine.store, knowledge)
            self._pool = process_pool(self._count, start)
        if self._pool is None or len(first) < 2:
            return map(partial(work, self.engine), chain(first, rest))
        return ordered_map(self._pool, partial(_run, work), chain(first, rest), 2 * self._count)

    def results(self, pairs: Iterable[Pair]) -> Iterator[Result]:
        if not self._can_share:
            return self.engine.results(pairs)
        parts = pair_batches(pairs, STATIC_BATCH_CHARACTERS)
        return chain.from_iterable(self.map(_results, parts))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    @property
    def _can_share(self) -> bool:
        """A caller that is itself one of several threads or processes has shared out the cores."""
        return (
            self.engine.model.system.is_static
            and self.engine.store is not None
            and len(self.engine.model.domains) < 2
            and self._count > 1
            and threading.current_thread() is threading.main_thread()
            and multiprocessing.parent_process() is None
        )


def results_on_every_core(engine: Engine, pairs: Iterable[Pair]) -> Iterator[Result]:
    with closing(Workers(engine)) as workers:
        yield from workers.results(pairs)


def _results(engine: Engine, pairs: list[Pair]) -> list[Result]:
    return list(engine.results(pairs))


def _start(model: Model, store: str | None, knowledge: str) -> None:
    global _engine
    _engine = Engine(model, shared_extractor(model.system, store, knowledge))
    threadpool_limits(1)  # every core has a process already
    gc.set_threshold(100_000)  # a batch makes many small objects, and no cycles


def _run(work: Callable[[Engine, Item], Outcome], part: Item) -> Outcome:
    return work(_engine, part)
