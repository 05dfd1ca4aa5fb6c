"""A text file is one article, and its name is the title."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from indexer.corpus.page import Page
from indexer.corpus.streams import MAX_PAGE_BYTES, numbered_lines, too_long


def read(stream: BinaryIO, name: str) -> Iterator[Page]:
    lines = []
    for _, line in numbered_lines(stream, name):
        lines.append(line)
        if stream.tell() > MAX_PAGE_BYTES:
            raise too_long(name)
    title = Path(name.removesuffix(".gz").removesuffix(".bz2")).stem.replace("_", " ")
    yield Page(title, "".join(lines))
