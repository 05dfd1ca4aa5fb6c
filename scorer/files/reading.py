"""Opening a file, standard input or a user's index as a table."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, repeat
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, cast

from indexer.disk import local_path
from indexer.errors import InputError
from indexer.stores import Address, is_index
from scorer.files.columns import PairShape, Shape
from scorer.files.formats import sts
from scorer.files.formats.delimited import delimited_table
from scorer.files.formats.json_lines import json_table
from scorer.files.formats.search_index import index_table
from scorer.files.table import Table, TableFile, format_of, option_of
from scorer.limits import MAX_ROW_CHARACTERS

_UNDECODED = re.compile("[\udc80-\udcff]")
_SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx"}


@contextmanager
def open_table(source: Address, shape: Shape, *, labelled: bool = False) -> Iterator[Table]:
    """The table in a file or an index, or on standard input for `-`. Rows are checked as read."""
    if is_index(source):
        yield index_table(source, shape, labelled)
        return
    if os.fspath(source).startswith(("http:/", "https:/")):
        raise InputError(
            "A web address cannot be read. For an index, start it with elasticsearch+ or "
            "opensearch+. For a file, download it first."
        )
    file = source if isinstance(source, TableFile) else TableFile(source)
    path = local_path(file)
    name = "standard input" if str(path) == "-" else str(path)
    kind = format_of(path)
    with ExitStack() as stack:
        raw = stack.enter_context(opened_file(path))
        if not raw.peek(1):
            raise InputError(f"{name} is empty. Check that it is the right file.")
        signed = (its for mark, its in _SIGNATURES.items() if raw.peek(8).startswith(mark))
        kind = next(signed, kind)
        if kind == "parquet":
            from scorer.files.formats.parquet import parquet_table

            yield parquet_table(name, _seekable(raw, stack))
        elif kind == "xlsx":
            from scorer.files.formats.xlsx import xlsx_table

            yield xlsx_table(name, raw.read(), shape, file)
        elif isinstance(shape, PairShape) and not kind and (gold := sts.gold_file(path)):
            scores = (
                text_lines(stack.enter_context(opened_file(gold)), str(gold)) if labelled else None
            )
            yield sts.semeval_table(name, text_lines(raw, name, file.encoding), scores)
        else:
            yield _text_table(name, kind, raw, shape, file)


def opened_file(path: Path) -> io.BufferedReader:
    if str(path) == "-":
        stream = sys.stdin.buffer
        return cast(io.BufferedReader, stream) if hasattr(stream, "peek") else _buffered(stream)
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def _buffered(stream: IO[bytes]) -> io.BufferedReader:
    return io.BufferedReader(cast(io.RawIOBase, stream))


def _seekable(raw: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Parquet keeps its list of contents at the end of the file."""
    if raw.seekable():
        return raw
    copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
    copyfileobj(raw, copy)
    return copy


def _text_table(
    name: str, kind: str | None, raw: io.BufferedReader, shape: Shape, file: TableFile
) -> Table:
    has_mark = raw.peek(3).startswith(codecs.BOM_UTF8)
    lines = text_lines(raw, name, file.encoding, option_of(file, "encoding"))
    above, first = next(((at, line) for at, line in enumerate(lines) if line.strip()), (0, ""))
    if not first:
        raise InputError(f"{name} is empty. Check that it is the right file.")
    lines = chain(repeat("\n", above), [first], lines)
    if file.delimiter is not None:
        kind = None if kind == "jsonl" else kind
    elif kind == "jsonl" or (not kind and re.match(r'\s*(\[\s*)?\{\s*"', first)):
        return json_table(name, lines)
    elif file.header is None and sts.is_sts_benchmark(first):
        return sts.sts_benchmark_table(name, lines)
    # We write UTF-8, and Excel, which is what saves other encodings, knows it only by the mark.
    was_not_utf8 = not codecs.lookup(file.encoding or "utf-8").name.startswith("utf-8")
    return delimited_table(name, kind, lines, shape, file, has_mark or was_not_utf8)


def text_lines(
    raw: io.BufferedReader, name: str, encoding: str | None = None, option: str = "--encoding"
) -> Iterator[str]:
    remedy = f"Save the file as UTF-8, or name its encoding, as in {option} cp1252 or utf-16."
    try:
        with io.TextIOWrapper(raw, encoding or "utf-8", "surrogateescape", newline="") as text:
            lines = iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), "")
            for number, line in enumerate(lines, 1):
                if _UNDECODED.search(line):
                    raise InputError(
                        f"{name}, line {number}: not {encoding or 'UTF-8'} text. {remedy}"
                    )
                if number == 1 and "\0" in line.rstrip("\0\r\n"):
                    raise InputError(
                        f"{name}, line 1: has NUL characters, as UTF-16 and binary files do. "
                        f"{remedy}"
                    )
                if len(line) > MAX_ROW_CHARACTERS:
                    raise InputError(
                        f"{name}, line {number}: longer than the limit of {MAX_ROW_CHARACTERS:,} "
                        "characters. Put each row on a line of its own."
                    )
                yield line.removeprefix("\ufeff") if number == 1 else line
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}. {remedy}") from None
    except UnicodeError:
        raise InputError(f"{name} is not {encoding} text. {remedy}") from None
