"""Streaming work through a pool, in order and in bounded memory."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, pairwise
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_most_cores: ContextVar[int | None] = ContextVar("most_cores", default=None)


def usable_cores() -> int:
    """loky reads a container's quota, the process's affinity and `LOKY_MAX_CPU_COUNT`."""
    from loky import cpu_count

    cores: int = cpu_count()
    return min(cores, _most_cores.get() or cores)


@contextmanager
def using_cores(most: int | None) -> Iterator[None]:
    """Limit the block's pools, and the threads of the numerical libraries that are loaded."""
    from threadpoolctl import threadpool_info, threadpool_limits

    token = _most_cores.set(most or _most_cores.get())
    try:
        cores = usable_cores()
        limits = {its["prefix"]: min(its["num_threads"], cores) for its in threadpool_info()}
        with threadpool_limits(limits):
            yield
    finally:
        _most_cores.reset(token)


def batches(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Consecutive items, a batch ending as soon as its sizes add up to `limit`."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def one_ahead(started: Iterable[Item]) -> Iterator[Item]:
    """Each item once the next has been made, so that work which that starts goes on meanwhile."""
    return (item for item, _ in pairwise(chain(started, [None])) if item is not None)


def ordered_map(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Like `pool.map`, which would read all of `items` at once, but only `ahead` items early."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def process_pool(count: int | None = None, start: Callable[[], None] | None = None) -> Executor:
    """By default, a process per core. Unlike the standard pool, it needs no `__main__` guard."""
    from loky import ProcessPoolExecutor

    pool: Executor = ProcessPoolExecutor(
        count or usable_cores(), initializer=_follow_parent, initargs=(os.getpid(), start)
    )
    return pool


def _follow_parent(parent: int, start: Callable[[], None] | None) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    if start:
        start()
