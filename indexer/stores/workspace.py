"""The local folder in which one indexing job at a time keeps its unfinished work."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.errors import InputError, UnavailableError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_IS_WINDOWS = os.name == "nt"


@contextmanager
def locked_workspace(folder: Path, store: str) -> Iterator[Path]:
    """Yield a folder that is removed after success or bad input, and else kept to resume from."""
    from filelock import FileLock, Timeout

    work, lock = folder / "work", FileLock(folder / "lock")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UnavailableError(
            f"Another job is indexing into {store}. Wait for it to end, or stop it."
        ) from None
    is_over = False
    try:
        work.mkdir(exist_ok=True)
        yield work
        is_over = True
    except InputError:
        is_over = True
        raise
    finally:
        if is_over:
            shutil.rmtree(work, ignore_errors=True)
            _release_and_remove(lock)
        else:
            lock.release()


def _release_and_remove(lock: "BaseFileLock") -> None:
    """Remove the lock's file and folder, unless the next job has already taken them."""
    path = Path(lock.lock_file)
    # POSIX would let us delete the next job's lock, so there it goes while it is still ours.
    # Windows refuses to delete any open file, so there it goes afterwards.
    if not _IS_WINDOWS:
        path.unlink(missing_ok=True)
    lock.release()
    with suppress(OSError):
        if _IS_WINDOWS:
            path.unlink(missing_ok=True)
        path.parent.rmdir()
