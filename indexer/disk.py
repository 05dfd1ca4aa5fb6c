"""Local files: writing them whole, noticing later damage, and where the cache is."""

import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode

from platformdirs import user_cache_path

from indexer.errors import InputError


def check_writable(path: Path) -> None:
    """Refuse a destination before any long work is spent on it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path}: no permission to write there. Choose another place.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block succeeds."""
    check_writable(path)
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/null
        yield path
        return
    path = path.resolve()
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield scratch
        flush_to_disk(scratch)
        if path.exists():
            copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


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
    return Path(os.environ.get("SAMESENSE_CACHE") or user_cache_path("samesense"))
