"""Finding a corpus's files, telling their formats, and reading them in a fixed order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from indexer.corpus.page import Page
from indexer.corpus.streams import opened
from indexer.errors import InputError
from indexer.progress import READING, Progress
from indexer.versioned_tables import refuse_versioned_table

# Each reader is a module of this package. Dumps have no dependable names, so content decides.
_OPENINGS = {
    "parquet": re.compile(rb"PAR1"),
    "mediawiki": re.compile(rb"(?:<\?xml.*?\?>\s*)?<mediawiki", re.DOTALL),
    "wikiextractor": re.compile(rb"<doc id="),
    "json_lines": re.compile(rb'\{[^\n]*"(?:text|index)"\s*:'),
}
_SUFFIXES = {".jsonl": "json_lines", ".ndjson": "json_lines", ".parquet": "parquet"}
_TEXT_SUFFIXES = {".txt", ".text", ".md", ".rst"}
_ABOUT_DUMP = re.compile(r"^readme|^licen[cs]e|-index\d*\.txt|sums\.txt", re.IGNORECASE)
_FORMATS = (
    "MediaWiki XML, WikiExtractor output, a CirrusSearch dump, Parquet, JSON Lines or .txt files"
)


class SourceFile(NamedTuple):
    path: Path
    reader: str


class Position(NamedTuple):
    """How far a corpus has been read: whole files, then pages of the next."""

    files: int = 0
    pages: int = 0


def find_files(sources: Iterable[Path]) -> tuple[list[SourceFile], int]:
    """The files to read, each once, and how many others in the folders were passed over."""
    files: dict[Path, SourceFile] = {}
    ignored = 0
    for source in sources:
        if not source.exists():
            raise InputError(f"{source} does not exist. Check the path.")
        paths = list(_walk(source))
        found = [SourceFile(path, reader) for path in paths if (reader := _reader_of(path))]
        if any(reader != "plain_text" for _, reader in found):
            found = [
                f for f in found if f.reader != "plain_text" or not _ABOUT_DUMP.search(f.path.name)
            ]
        if not found:
            raise InputError(f"No article was found in {source}. Give {_FORMATS}.")
        ignored += len(paths) - len(found)
        files |= {file.path.resolve(): file for file in found}
    if not files:
        raise InputError(f"No source was given. Give {_FORMATS}.")
    return list(files.values()), ignored


def read_pages(
    files: Sequence[SourceFile], start: Position, progress: Progress
) -> Iterator[tuple[Page, Position]]:
    """The pages after `start`, each with the position just past it."""
    sizes = [file.path.stat().st_size for file in files]
    total, done = sum(sizes), sum(sizes[: start.files])
    for number, (path, reader) in islice(enumerate(files), start.files, None):
        read = import_module(f"{__package__}.{reader}").read
        with opened(path) as (raw, stream):
            for count, page in enumerate(read(stream, str(path)), 1):
                if (position := Position(number, count)) > start:
                    yield page, position
                    progress(READING, done + raw.tell(), total)
        done += sizes[number]


def _walk(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not _is_store(path):
        refuse_versioned_table(path)
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and not (child.is_symlink() and child.is_dir()):
                yield from _walk(child)


def _is_store(folder: Path) -> bool:
    return (folder / "manifest.json").exists() and any(folder.glob("samesense-kb-*"))


def _reader_of(path: Path) -> str | None:
    with opened(path) as (_, stream):
        opening = stream.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    suffix = Path(path.name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix
    by_content = next((name for name, start in _OPENINGS.items() if start.match(opening)), None)
    return (
        _SUFFIXES.get(suffix) or by_content or ("plain_text" if suffix in _TEXT_SUFFIXES else None)
    )
