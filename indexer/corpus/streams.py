"""Opening a file that may be compressed, and reading its lines."""

import bz2
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from indexer.errors import InputError

MAX_PAGE_BYTES = 20_000_000
"""Wikipedia's own limit is 2 MB."""


@contextmanager
def opened(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file as it is on disk, and decompressed."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    with path.open("rb") as raw:
        suffix = path.suffix.lower()
        stream = gzip.open(raw) if suffix == ".gz" else bz2.open(raw) if suffix == ".bz2" else raw  # noqa: SIM115
        try:
            yield raw, cast(BinaryIO, stream)
        except (EOFError, OSError, zlib.error) as error:
            if getattr(error, "errno", None):  # the system's fault, not the content's
                raise
            raise InputError(
                f"{path} is truncated or damaged ({error}). Fetch it again."
            ) from error


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    with opened(path) as (_, stream):
        yield from numbered_lines(stream, str(path))


def numbered_lines(stream: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_PAGE_BYTES + 1), b""), 1):
        if len(line) > MAX_PAGE_BYTES:
            raise too_long(f"{name}, line {number}")
        try:
            yield number, line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(
                f"{name}, line {number}: not UTF-8 text. Save the file as UTF-8."
            ) from None


def too_long(where: str) -> InputError:
    return InputError(f"{where}: over {MAX_PAGE_BYTES:,} bytes. Split it into shorter articles.")
