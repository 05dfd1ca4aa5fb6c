"""The local folder in which one indexing job at a time keeps its unfinished work."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from indexer.errors import InputError, UnavailableError


@contextmanager
def locked_workspace(folder: Path, store: str) -> Iterator[Path]:
    """Yield a folder that is removed after success or bad input, and else kept to resume from."""
    from filelock import FileLock, Timeout

    work = folder / "work"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise UnavailableError(
            f"Another job is indexing into {store}. Wait for it to end, or stop it."
        ) from None
    with lock:
        work.mkdir(exist_ok=True)
        try:
            yield work
        except InputError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        shutil.rmtree(folder, ignore_errors=True)
