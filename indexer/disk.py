"""Local files: writing them whole, noticing later damage, and where the cache is."""

import glob
import os
import re
import secrets
import socket
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import copymode
from typing import Self

from platformdirs import user_cache_path

from indexer.errors import InputError

_LONGEST_PREFIX = 50
"""Characters of a name that its scratch file repeats. Names have a limit of 255 bytes."""
_URL = re.compile(r"([A-Za-z][\w+.-]+):/")
"""`Path` has already made one slash of the two. A single letter is a drive."""
_LOGIN = re.compile(r"[^/:]*:(?!/).*@")
"""An address that lacks its scheme, as in `user:password@host/index`."""


def local_path(address: str | os.PathLike[str]) -> Path:
    """A path that a user gave. The error does not repeat a URL, which may hold credentials."""
    path = Path(address).expanduser()
    if (url := _URL.match(path.as_posix())) and not Path(path.parts[0]).exists():
        raise InputError(
            f"An address that starts with {url[1]}:// cannot be read or written. Give a path on "
            "this machine, and copy the files there and back, or mount that storage as a folder."
        )
    if _LOGIN.match(path.as_posix()) and not Path(path.parts[0]).exists():
        raise InputError(
            "That looks like an address with a password in it. Start an index's address with "
            "elasticsearch+https://, and put the password in SAMESENSE_PASSWORD."
        )
    return path


def check_writable(path: Path) -> None:
    """Refuse a destination before any long work is spent on it."""
    path = local_path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path}: no permission to write there. Choose another place.")


class Replacements:
    """Files that are written aside, and take their places together if the block succeeds.

    After an error, all the old files are there as they were. After a kill, the files that are
    there are all old or all new, and none is there without those that were written before it.
    """

    def __init__(self) -> None:
        self._written: list[tuple[Path, Path]] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            if failure is None:
                self._move_into_place()

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Yield a scratch path to write in place of `path`."""
        check_writable(path)
        try:
            if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/null
                yield path
                return
            target = path.resolve()
            scratch = self._cleanup.enter_context(_scratch_file(target))
            yield scratch
            flush_to_disk(scratch)
            if target.exists():
                copymode(target, scratch)
            self._written.append((scratch, target))
        except OSError as error:
            if error.errno and not error.filename:  # a full disk does not say which file met it
                error.filename = str(path)
            raise

    def _move_into_place(self) -> None:
        with ExitStack() as undo:
            # No one call can replace several files, so the old ones first step aside.
            for _, path in reversed(self._written) if len(self._written) > 1 else ():
                if path.exists():
                    old = self._cleanup.enter_context(_scratch_file(path))
                    path.replace(old)
                    undo.callback(old.replace, path)
            for scratch, path in self._written:
                scratch.replace(path)
                undo.callback(path.unlink)
            undo.pop_all()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block succeeds."""
    with Replacements() as files, files.writing(path) as scratch:
        yield scratch


@contextmanager
def _scratch_file(path: Path) -> Iterator[Path]:
    """A hidden name beside `path`. What killed processes left under such names is removed."""
    prefix = f".{path.name[:_LONGEST_PREFIX]}.{zlib.crc32(socket.gethostname().encode()):08x}-"
    for left in path.parent.glob(f"{glob.escape(prefix)}*.partial"):
        if not _is_running(left.name.removeprefix(prefix).partition("-")[0]):
            with suppress(OSError):
                left.unlink()
    scratch = path.with_name(f"{prefix}{os.getpid()}-{secrets.token_hex(4)}.partial")
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


def _is_running(process: str) -> bool:
    """True when in doubt. On Windows, asking in this way would end the process."""
    if sys.platform != "win32":
        with suppress(ValueError, OverflowError, PermissionError):
            try:
                os.kill(int(process), 0)
            except ProcessLookupError:
                return False
    return True


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def checksum(path: Path) -> int:
    """The file's CRC-32."""
    crc32 = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc32 = zlib.crc32(block, crc32)
    return crc32


def cache_folder() -> Path:
    return local_path(os.environ.get("SAMESENSE_CACHE") or user_cache_path("samesense")).absolute()
