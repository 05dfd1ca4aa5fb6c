"""What a long search has finished, kept in the cache so that the same search can take it up.

The search is simply run again, and each step that the journal has is read instead of worked out.

Vectors and hashes of words give a text away, so the journal is encrypted. Its key is a digest of
all the texts and is stored nowhere, so only someone who has the whole list can read it.
"""

import hashlib
import json
import secrets
import shutil
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from io import BytesIO
from itertools import count
from pathlib import Path

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from indexer.arrays import Array
from indexer.disk import cache_folder, replacing
from indexer.errors import InputError
from indexer.parallel import batches
from indexer.progress import RESUMING, Progress

Arrays = Mapping[str, Array]

_FORMAT_VERSION = 5
_NONCE_BYTES, _TAG_BYTES = 12, 16
_WORTH_KEEPING = 200_000
"""Characters. A shorter list is quickly searched again."""
_KEPT_SECONDS = 7 * 24 * 3600

_until_saved: ContextVar[ExitStack | None] = ContextVar("until_saved", default=None)


class JournalWarning(UserWarning):
    """A long search goes on, but could not resume if it were stopped."""


class Journal:
    """With no folder, it keeps nothing."""

    def __init__(self, folder: Path | None = None, key: bytes = b"") -> None:
        self._folder, self._key = folder, key

    def section(self, name: str) -> "Journal":
        """One whose steps may have the same names as this one's."""
        return Journal(self._folder and self._folder / name, self._key)

    def read(self, name: str) -> Arrays | None:
        if self._folder is None:
            return None
        try:
            content = self._decrypted((self._folder / f"{name}.step").read_bytes())
        except (OSError, ValueError, InvalidTag):  # so the step is worked out again
            return None
        with np.load(BytesIO(content), allow_pickle=False) as saved:
            return dict(saved)

    def write(self, name: str, arrays: Arrays) -> None:
        if self._folder:
            try:
                self._folder.mkdir(exist_ok=True)
                np.savez(content := BytesIO(), allow_pickle=False, **arrays)
                with replacing(self._folder / f"{name}.step") as path, path.open("wb") as stream:
                    stream.writelines(self._encrypted(content.getbuffer()))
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

    def _encrypted(self, content: memoryview) -> list[bytes]:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        cipher = Cipher(algorithms.AES(self._key), modes.GCM(nonce)).encryptor()
        return [nonce, cipher.update(content), cipher.finalize(), cipher.tag]

    def _decrypted(self, content: bytes) -> bytes:
        mode = modes.GCM(content[:_NONCE_BYTES], content[-_TAG_BYTES:])
        cipher = Cipher(algorithms.AES(self._key), mode).decryptor()
        return cipher.update(memoryview(content)[_NONCE_BYTES:-_TAG_BYTES]) + cipher.finalize()


@contextmanager
def journal_of(texts: Sequence[str], settings: object, progress: Progress) -> Iterator[Journal]:
    """The journal of the search of just these texts with these settings.

    Success removes it, and those that searches of these texts with other settings have left.
    """
    _remove_abandoned()
    with ExitStack() as own:
        if sum(map(len, texts)) < _WORTH_KEEPING:
            yield Journal()
            return
        digest = hashlib.sha256(str(_FORMAT_VERSION).encode())
        for some in batches(texts, len, 1 << 20):
            digest.update(json.dumps(some).encode())
        key = digest.digest()
        names = (
            hashlib.sha256(key + its.encode()).hexdigest()[:24] for its in ("", repr(settings))
        )
        folder = cache_folder() / "searches" / "-".join(names)
        if any(folder.rglob("*.step")):
            progress(RESUMING, 1, 1)
        yield (_until_saved.get() or own).enter_context(_kept(folder, key))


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
def _kept(folder: Path, key: bytes) -> Iterator[Journal]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.touch()
    except OSError as error:
        _warn(error)
        yield Journal()
        return
    left = list(folder.parent.glob(folder.name.partition("-")[0] + "-*"))
    yield Journal(folder, key)
    for finished in left:
        shutil.rmtree(finished, ignore_errors=True)


def _remove_abandoned() -> None:
    for folder in cache_folder().glob("searches/*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder)


def _warn(error: Exception) -> None:
    warnings.warn(
        f"If this search is stopped, it will start again from the beginning ({error}). Make room "
        f"in {cache_folder()}, or set SAMESENSE_CACHE to another folder.",
        JournalWarning,
        stacklevel=2,
    )
