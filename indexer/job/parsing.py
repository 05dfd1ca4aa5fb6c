"""Parsing an even sample of the corpus, for the spaces that need its dependencies."""

import random
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from indexer.arrays import Array, Ragged
from indexer.parallel import batches, ordered_map, process_pool, usable_cores
from indexer.progress import Progress
from indexer.stores.arrays import ArrayFolder, term_keys
from indexer.text.annotation import Annotation, annotate

_PASSAGE_WORDS = 200
_WORDS_A_TASK = 20_000


def shuffled_passages(texts: Iterable[str]) -> list[str]:
    passages = [
        " ".join(words[start : start + _PASSAGE_WORDS])
        for text in texts
        for words in map(str.split, text.splitlines())
        for start in range(0, len(words), _PASSAGE_WORDS)
    ]
    random.Random(0).shuffle(passages)
    return passages


def keep_sample(chunk: ArrayFolder, passages: Iterable[str], words: float) -> None:
    packed = Ragged.from_strings(_first(passages, words))
    chunk.update({"sample.offsets": packed.offsets, "sample.values": packed.values})


def parse_sample(chunks: Sequence[ArrayFolder], words: int, progress: Progress) -> None:
    """Give each chunk the `dependencies` of its share of the sample. A finished one is kept."""
    with process_pool() as pool:
        for done, chunk in enumerate(chunks, 1):
            if not (parsed := chunk.path / "parsed").exists():
                sample = chunk.ragged("sample")
                share = _first(map(sample.string, range(len(sample))), words / len(chunks))
                tasks = batches(share, _words_in, _WORDS_A_TASK)
                found = ordered_map(pool, _parse, tasks, ahead=2 * usable_cores())
                chunk["dependencies"] = np.concatenate(list(found))
                chunk.flush()
                parsed.touch()
            progress("Parsing a sample", done, len(chunks))


def dependencies(text: Annotation) -> Iterator[tuple[str, str, str]]:
    """(head, relation, dependent) between terms. A preposition is skipped over: flew to Rome."""
    for token in text.tokens:
        head, relation = text.tokens[token.head], token.relation
        if relation == "pobj":
            head, relation = text.tokens[head.head], head.relation
        if token.term and head.term and token.relation != "ROOT":
            yield head.term, relation, token.term


def _parse(passages: list[str]) -> Array:
    texts = annotate(passages, entities=False)
    cells = [cell for text in texts for link in dependencies(text) for cell in link]
    return term_keys(cells).reshape(-1, 3)


def _first(passages: Iterable[str], words: float) -> list[str]:
    return next(batches(passages, _words_in, int(words)), [])


def _words_in(passage: str) -> int:
    return passage.count(" ") + 1
