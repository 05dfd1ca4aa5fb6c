"""Staying usable in a forked child, which inherits the parent's state but none of its threads."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from indexer.parallel import usable_cores

_IMPORTED_BY = os.getpid()


def load_faiss() -> Any:
    """The Faiss module, ready for this thread. Call this before each use, instead of importing.

    In a forked child, OpenMP would wait for ever for the parent's worker threads. So Faiss uses
    one thread there. OpenMP also knows nothing of a container's quota.
    """
    import faiss

    most = usable_cores() if os.getpid() == _IMPORTED_BY else 1
    faiss.omp_set_num_threads(min(faiss.omp_get_max_threads(), most))
    return faiss


def around_forks(
    before: Callable[[], object] = lambda: None,
    in_parent: Callable[[], object] = lambda: None,
    in_child: Callable[[], object] = lambda: None,
) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=before, after_in_parent=in_parent, after_in_child=in_child)


def fork_safe_lock() -> threading.Lock:
    """For a module's own use. A fork waits for it, so no child finds it held by a lost thread.

    It must not be taken inside `without_forking`.
    """
    lock = threading.Lock()
    around_forks(lock.acquire, lock.release, lock.release)
    return lock


class _ForkGate:
    def __init__(self) -> None:
        self._open()
        around_forks(self._close, lambda: self._entrance.release(), self._open)

    @contextmanager
    def passing(self) -> Iterator[None]:
        with self._entrance, self._changed:
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify()

    def _open(self) -> None:
        self._entrance, self._changed = threading.Lock(), threading.Condition()
        self._inside = 0

    def _close(self) -> None:
        self._entrance.acquire()
        with self._changed:
            self._changed.wait_for(lambda: not self._inside)


without_forking = _ForkGate().passing
"""A block that a fork in another thread waits for. Such blocks must not be nested.

No child then inherits a lock or a SQLite connection that is held only within one.
"""
