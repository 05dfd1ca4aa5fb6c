"""Finding a corpus's files and reading them in a fixed order."""

import gzip
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, cast

from indexer.corpus.article import Article
from indexer.corpus.json_lines import read_json_lines
from indexer.errors import InputError
from indexer.progress import Progress

_SUFFIXES = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz", ".json.gz")


def find_files(sources: Iterable[Path]) -> list[Path]:
    """The files named, and those of a known kind in the folders named: each one once."""
    files: dict[Path, Path] = {}
    for source in sources:
        if source.is_dir():
            found = sorted(p for p in source.rglob("*") if p.name.lower().endswith(_SUFFIXES))
            if not found:
                raise InputError(f"{source} has no .jsonl or .jsonl.gz files. Check the path.")
        elif source.exists():
            found = [source]
        else:
            raise InputError(f"{source} does not exist. Check the path.")
        files |= {path.resolve(): path for path in found}
    return list(files.values())


def read_articles(files: Sequence[Path], progress: Progress) -> Iterator[Article]:
    total, done = sum(path.stat().st_size for path in files), 0
    for path in files:
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
            try:
                for article in read_json_lines(cast(BinaryIO, stream), str(path)):
                    yield article
                    progress("Reading articles", done + raw.tell(), total)
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise InputError(
                    f"{path} is truncated or damaged ({error}). Fetch or compress it again."
                ) from error
            done += raw.tell()
