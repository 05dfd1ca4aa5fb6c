"""Reading a word2vec or GloVe file as a space."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from indexer.arrays import Array, unit_rows
from indexer.corpus.streams import numbered_lines, opened
from indexer.errors import InputError
from indexer.spaces import BUILDERS
from indexer.stores.arrays import term_keys
from indexer.text.language import Language

MAX_TERMS = 200_000
"""These files list the commonest words first, so the rest are left unread."""

MAX_DIMENSIONS = 4096
_HEADER = re.compile(r"(\d+) (\d+)\s*")


def read_space(name: str, path: Path, language: Language) -> tuple[Array, Array]:
    """Sorted terms and their vectors. Of the words that share a term, the first one counts."""
    if name in (*BUILDERS, "all") or not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise InputError(
            f"'{name}' cannot name an imported space. Use lower-case letters and digits, and not "
            "the name of a built-in space."
        )
    vectors: dict[str, Array] = {}
    with opened(path) as (_, stream):
        read = _binary_rows if ".bin" in path.suffixes else _text_rows
        for word, vector in read(stream, str(path)):
            if not np.isfinite(vector).all() or len(vector) > MAX_DIMENSIONS:
                raise _not_vectors(f"{path}, word {word[:30]!r}")
            if len(terms := language.terms_of(word)) == 1 and word.replace("'", "").isalnum():
                vectors.setdefault(terms[0], unit_rows(vector).astype(np.float16))
            if len(vectors) == MAX_TERMS:
                break
    if not vectors:
        raise _not_vectors(str(path))
    keys = term_keys(list(vectors))
    return np.sort(keys), np.array(list(vectors.values()))[np.argsort(keys)]


def _text_rows(stream: BinaryIO, name: str) -> Iterator[tuple[str, Array]]:
    dimensions = promised = rows = 0
    for number, line in numbered_lines(stream, name):
        if number == 1 and (header := _HEADER.fullmatch(line)):
            promised, dimensions = map(int, header.groups())
        elif cells := line.split():
            dimensions = dimensions or len(cells) - 1
            try:
                vector = np.array(cells[-dimensions:], dtype=np.float32)
            except ValueError:
                vector = np.empty(0, np.float32)
            if not dimensions or len(vector) != dimensions:
                raise _not_vectors(f"{name}, line {number}")
            rows += 1
            yield " ".join(cells[:-dimensions]), vector
    if rows < promised:
        raise _not_vectors(f"{name}, which ends after {rows:,} of {promised:,} words")


def _binary_rows(stream: BinaryIO, name: str) -> Iterator[tuple[str, Array]]:
    header = _HEADER.fullmatch(stream.readline(100).decode(errors="replace"))
    if not header or not 0 < int(header[2]) <= MAX_DIMENSIONS:
        raise _not_vectors(name)
    size = 4 * int(header[2])
    for number in range(1, int(header[1]) + 1):
        word = bytearray()
        while (letter := stream.read(1)) not in (b" ", b"") and len(word) < 1000:
            word += letter
        if len(data := stream.read(size)) < size:
            raise _not_vectors(f"{name}, word {number}")
        yield word.decode(errors="replace").strip(), np.frombuffer(data, "<f4")


def _not_vectors(where: str) -> InputError:
    return InputError(
        f"{where}: not word vectors, or cut short. Give a GloVe or word2vec text file, or a binary "
        "word2vec file with .bin in its name."
    )
