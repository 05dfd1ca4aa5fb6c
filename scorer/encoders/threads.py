"""Sharing the cores among encoders, linear algebra and the program's own threads."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache

from threadpoolctl import ThreadpoolController

from indexer.arrays import Array
from indexer.cancelling import stop_if_cancelled
from indexer.forks import around_forks, fork_safe_lock, without_forking
from indexer.parallel import usable_cores

_MAX_THREADS = 8  # enough to outrun the one thread that computes features


class _Pools:
    """A pool for each calling thread, so that no caller queues behind another one's long text."""

    def __init__(self) -> None:
        self._reset()
        around_forks(in_child=self._reset)

    def _reset(self) -> None:
        self._own = threading.local()

    def map(self, work: Callable[[Array], Array], batches: Iterable[Array]) -> Iterator[Array]:
        if not hasattr(self._own, "pool"):
            self._own.pool = ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS), "encoder")
        pool: ThreadPoolExecutor = self._own.pool
        callers = copy_context()
        return pool.map(lambda batch: callers.copy().run(self._run, work, batch), batches)

    def _run(self, work: Callable[[Array], Array], batch: Array) -> Array:
        stop_if_cancelled()
        with without_forking():  # or ONNX Runtime's locks could be left held in the child
            return work(batch)


class _BlasLimit:
    """The limit is the whole process's. The first block to start sets it, and the last lifts it."""

    def __init__(self) -> None:
        self._controller = cache(ThreadpoolController)
        self._lock = fork_safe_lock()
        self._blocks = 0
        self._limit = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._blocks:
                self._limit.enter_context(self._controller().limit(limits=1, user_api="blas"))
            self._blocks += 1
        try:
            yield
        finally:
            with self._lock:
                self._blocks -= 1
                if not self._blocks:
                    self._limit.close()


on_every_core = _Pools().map
"""Start `work` on all the batches at once. The results come in order."""

one_blas_thread = _BlasLimit().held
"""BLAS threads would spin between our small products, on cores that the encoder needs."""
