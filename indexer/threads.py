"""Versions of two standard tools that are safe in a program with threads and forks."""

import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

__all__ = ["around_forks", "cached_property", "fork_safe_lock"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property:  # noqa: N801
        """Python 3.11's has one lock for all instances, so a long text would hold up any other."""

        def __init__(self, compute):
            self._compute, self.__doc__ = compute, compute.__doc__

        def __set_name__(self, owner, name):
            self._name = name

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self._name, self._compute(instance))


def fork_safe_lock() -> threading.Lock:
    """For a module's own use. A fork waits for it, so no child finds it held by a lost thread."""
    lock = threading.Lock()
    around_forks(lock.acquire, lock.release, lock.release)
    return lock


def around_forks(
    before: Callable[[], object], in_parent: Callable[[], object], in_child: Callable[[], object]
) -> None:
    if sys.platform != "win32":
        os.register_at_fork(before=before, after_in_parent=in_parent, after_in_child=in_child)
