"""Keeping the linear algebra library to one thread while the encoder has the cores."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.RLock()  # the limit is the whole process's, so overlapping blocks would clash
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads would spin between our small products, on cores that the encoder needs."""
    with _lock, _controller().limit(limits=1, user_api="blas"):
        yield
