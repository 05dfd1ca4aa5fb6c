"""Stopping a long job from another thread, once nobody wants its result."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_signal: ContextVar[Event | None] = ContextVar("cancellation", default=None)


@contextmanager
def cancelled_by(signal: Event) -> Iterator[None]:
    """Once `signal` is set, the block's work stops at its next `stop_if_cancelled`."""
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def stop_if_cancelled() -> None:
    """Call this between the steps of anything that can take more than a moment."""
    if (signal := _signal.get()) and signal.is_set():
        raise CancelledError
