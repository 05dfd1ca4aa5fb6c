"""What a search needs of each text, worked out once: its vector and its keywords."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, Ragged, offsets_of, unit_rows
from indexer.parallel import batches, one_ahead
from indexer.progress import Progress
from indexer.text.tokens import folded_tokens, term_of, without_links
from scorer.analysis import Analysis, Resources
from scorer.engine import Engine
from scorer.engine.workers import Workers
from scorer.matching.journal import Arrays, Journal
from scorer.text.markup import readable

_CHARACTERS_AT_ONCE = 20_000
_PART, _STATIC_PART = 100_000, 1_000_000
"""Characters that are saved together: a few seconds of work at most."""


class SearchKeys(NamedTuple):
    vectors: Array
    keywords: Ragged
    """Hashes of each text's terms, or of its words if it has no terms."""


def read(
    texts: Sequence[str],
    workers: Workers,
    known: Array | None,
    journal: Journal,
    progress: Progress,
) -> SearchKeys:
    """`known` has the vectors, if they are there already."""
    engine = workers.engine
    size = _STATIC_PART if engine.model.system.is_static else _PART
    parts = list(batches(texts, lambda text: len(text) + 10, size))
    vectors = np.empty((len(texts), engine.retriever.width), np.float32) if known is None else known
    lengths, keywords, done = [], [], 0

    def keep(arrays: Arrays) -> None:
        nonlocal done
        start, done = done, done + len(arrays["lengths"])
        if known is None:
            vectors[start:done] = arrays["vectors"]
        lengths.append(arrays["lengths"])
        keywords.append(arrays["keywords"])

    for arrays in journal.series("texts"):
        keep(arrays)
    progress("Encoding", done, len(texts))
    for arrays in workers.map(partial(_read, encodes=known is None), parts[len(lengths) :]):
        journal.write(f"texts-{len(lengths)}", arrays)
        keep(arrays)
        progress("Encoding", done, len(texts))
    return SearchKeys(
        vectors, Ragged(offsets_of(np.concatenate(lengths)), np.concatenate(keywords))
    )


def search_vectors(engine: Engine, texts: Iterable[str]) -> Array:
    """The texts are encoded as scoring encodes them, so that it finds them in memory."""
    if engine.extractor.resources.reads_cores:
        texts = (readable(text).text for text in texts)
    if engine.model.system.is_static:  # which remembers nothing, and so needs no states
        encoder = engine.retriever
        tokens = [encoder.split(without_links(text)) for text in texts]
        return unit_rows(encoder.start(tokens)().embeddings)
    resources = Resources(engine.extractor.resources.knowledge, engine.retriever, (), ())
    parts = batches(texts, lambda text: len(text) + 10, _CHARACTERS_AT_ONCE)
    analyses = one_ahead(Analysis(part, resources) for part in parts)
    return np.concatenate([unit_rows(analysis.embeddings) for analysis in analyses])


def _read(engine: Engine, texts: list[str], encodes: bool) -> Arrays:
    keywords = list(map(keywords_of, texts))
    arrays = {
        "lengths": np.array(list(map(len, keywords)), np.int32),
        "keywords": np.fromiter(chain.from_iterable(keywords), np.uint32),
    }
    return arrays | {"vectors": search_vectors(engine, texts)} if encodes else arrays


def keywords_of(text: str) -> list[int]:
    tokens = folded_tokens(without_links(text))
    terms = list(filter(None, map(_hash_of_term, tokens)))
    return terms or [_hash(token) for token in tokens if token[0].isalnum()]


@lru_cache(maxsize=1 << 16)
def _hash_of_term(token: str) -> int:
    return _hash(term_of(token))


def _hash(word: str) -> int:
    """0 for the empty term of a stop word. A rare collision only proposes a pair in vain."""
    return zlib.crc32(word.encode(errors="replace"))
