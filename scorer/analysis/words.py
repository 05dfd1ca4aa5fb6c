"""What a knowledge base says of words, with an answer for stop words and unknown ones too."""

from collections.abc import Callable, Sequence

import numpy as np

from indexer.arrays import Array, Ragged, offsets_of, unit_rows
from indexer.spaces.index_vectors import index_vectors
from indexer.stores import KnowledgeBase, bm25

STOP_WORD_WEIGHT = 0.5
MAX_WEIGHT = 9.5
"""The IDF of a term in one article of 13,000. Rarer ones weigh alike in a corpus of any size."""


def word_vectors(
    knowledge: KnowledgeBase, space: str, words: Sequence[str], dimensions: int | None = None
) -> Array:
    """Unit vectors. A word that the space lacks gets its index vector, and matches only itself."""
    terms = list(map(knowledge.language.term_of, words))
    vectors = knowledge.vectors(space, terms)[:, :dimensions]
    unknown = np.flatnonzero(~vectors.any(axis=1)).tolist()
    vectors[unknown] = index_vectors([terms[at] or words[at] for at in unknown], vectors.shape[1])
    return unit_rows(vectors)


def frequencies(knowledge: KnowledgeBase, words: Sequence[str]) -> Array:
    """How many articles have each word: all for a stop word, and at least 1 for any."""
    terms = list(map(knowledge.language.term_of, words))
    found = np.maximum(knowledge.document_frequencies(terms), 1)
    return np.where(list(map(bool, terms)), found, knowledge.manifest.corpus_articles)


def idf(knowledge: KnowledgeBase, words: Sequence[str]) -> Array:
    terms = list(map(knowledge.language.term_of, words))
    weights = bm25.idf(knowledge.document_frequencies(terms), knowledge.manifest.corpus_articles)
    return np.where(list(map(bool, terms)), np.minimum(weights, MAX_WEIGHT), STOP_WORD_WEIGHT)


def for_each_word(texts: Sequence[Sequence[str]], look_up: Callable[[list[str]], Array]) -> Ragged:
    """One look-up for all the texts' distinct words, spread over the texts again."""
    row_of: dict[str, int] = {}
    rows = [row_of.setdefault(word, len(row_of)) for words in texts for word in words]
    return Ragged(offsets_of([len(words) for words in texts]), look_up(list(row_of))[rows])
