"""What a long search has finished, kept in the cache so that the same search can take it up.

The search is simply run again, and each step that the journal has is read instead of worked out.
The journal holds numbers only: vectors, hashes of words, scores and places. It has no text.
"""

import hashlib
import json
import shutil
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from indexer.arrays import Array
from indexer.disk import cache_folder, replacing
from indexer.errors import InputError
from indexer.parallel import batches
from indexer.progress import RESUMING, Progress

Arrays = Mapping[str, Array]

_FORMAT_VERSION = 2
_WORTH_KEEPING = 200_000
"""Characters. A shorter list is quickly searched again."""
_KEPT_SECONDS = 7 * 24 * 3600

_until_saved: ContextVar[ExitStack | None] = ContextVar("until_saved", default=None)


class JournalWarning(UserWarning):
    """A long search goes on, but could not resume if it were stopped."""


class Journal:
    """With no folder, it keeps nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder

    def section(self, name: str) -> "Journal":
        """One whose steps may have the same names as this one's."""
        return Journal(self._folder and self._folder / name)

    def read(self, name: str) -> Arrays | None:
        if self._folder is None:
            return None
        try:
            with np.load(self._folder / f"{name}.npz", allow_pickle=False) as saved:
                return dict(saved)
        except (OSError, ValueError, EOFError, BadZipFile):  # so the step is worked out again
            return None

    def write(self, name: str, arrays: Arrays) -> None:
        if self._folder:
            try:
                self._folder.mkdir(exist_ok=True)
                with replacing(self._folder / f"{name}.npz") as path, path.open("wb") as stream:
                    np.savez(stream, allow_pickle=False, **arrays)
            except (OSError, InputError) as error:
                _warn(error)
                self._folder = None

    def step(self, name: str, work: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.read(name)) is None:
            self.write(name, arrays := work())
        return arrays

    def series(self, name: str) -> Iterator[Arrays]:
        """What was written as `name-0`, `name-1` and so on, up to the first that is missing."""
        for number in count():
            if (arrays := self.read(f"{name}-{number}")) is None:
                return
            yield arrays


@contextmanager
def journal_of(texts: Sequence[str], settings: object, progress: Progress) -> Iterator[Journal]:
    """The journal of the search of just these texts with these settings. Success removes it."""
    with ExitStack() as own:
        if sum(map(len, texts)) < _WORTH_KEEPING:
            yield Journal()
            return
        digest = hashlib.sha256(repr((_FORMAT_VERSION, settings)).encode())
        for some in batches(texts, len, 1 << 20):
            digest.update(json.dumps(some).encode())
        folder = cache_folder() / "searches" / digest.hexdigest()[:24]
        if any(folder.rglob("*.npz")):
            progress(RESUMING, 1, 1)
        yield (_until_saved.get() or own).enter_context(_kept(folder))


@contextmanager
def resumable_until_saved() -> Iterator[None]:
    """Keep the journals of the block's searches until all of the block has succeeded."""
    with ExitStack() as stack:
        token = _until_saved.set(stack)
        try:
            yield
        finally:
            _until_saved.reset(token)


@contextmanager
def _kept(folder: Path) -> Iterator[Journal]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.touch()
    except OSError as error:
        _warn(error)
        yield Journal()
        return
    for other in folder.parent.iterdir():
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(other)
    yield Journal(folder)
    shutil.rmtree(folder, ignore_errors=True)


def _warn(error: Exception) -> None:
    warnings.warn(
        f"If this search is stopped, it will start again from the beginning ({error}). Make room "
        f"in {cache_folder()}, or set SAMESENSE_CACHE to another folder.",
        JournalWarning,
        stacklevel=2,
    )
