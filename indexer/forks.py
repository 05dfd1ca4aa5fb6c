"""Staying usable in a forked child, which inherits the parent's state but none of its threads."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_IMPORTED_BY = os.getpid()


def load_faiss() -> Any:
    """The Faiss module, ready for this thread. Call this before each use, instead of importing.

    In a forked child, OpenMP would wait for ever for the parent's worker threads. So Faiss uses
    one thread there.
    """
    import faiss

    if os.getpid() != _IMPORTED_BY:
        faiss.omp_set_num_threads(1)
    return faiss


class _ForkGate:
    def __init__(self) -> None:
        self._open()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self._close,
                after_in_parent=lambda: self._entrance.release(),
                after_in_child=self._open,
            )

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
