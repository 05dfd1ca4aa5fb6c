"""What is known about each distinct text of a batch.

The encoder starts at once, in the background. Every other part is worked out on first use.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from indexer.arrays import Array, Ragged, offsets_of
from indexer.stores import ConceptVector, KnowledgeBase, bm25
from indexer.text.tokens import folded_tokens, term_of
from scorer.encoder import Encoder, Encoding

Fact = TypeVar("Fact")

STOP_WORD_WEIGHT = 0.5
MAX_WEIGHT = 9.5
"""The IDF of a term in one article of 13,000. Rarer ones weigh alike in a corpus of any size."""

_REMEMBERED_WORDS = 8192


class Resources:
    """What outlives a batch: the knowledge base, the encoder, and bounded memories of words."""

    def __init__(self, knowledge: KnowledgeBase, encoder: Encoder) -> None:
        self.knowledge = knowledge
        self.encoder = encoder
        self._memories: dict[object, Callable[[str], Any]] = {}

    def remembering(self, look_up: Callable[[KnowledgeBase, str], Fact]) -> Callable[[str], Fact]:
        """`look_up` as a function of the word alone, with its recent answers kept."""
        if look_up not in self._memories:
            remember = lru_cache(maxsize=_REMEMBERED_WORDS)
            self._memories[look_up] = remember(lambda word: look_up(self.knowledge, word))
        return self._memories[look_up]


class Analysis:
    """Texts that are not blank. Arrays over words have the words of all texts end to end."""

    def __init__(self, texts: Sequence[str], resources: Resources) -> None:
        self.texts = texts
        self.resources = resources
        self._vectors: dict[str, Array] = {}
        self._await_encoding = self._start_encoding()

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [_without_idle_marks(folded_tokens(text)) for text in self.texts]

    @cached_property
    def words(self) -> list[list[str]]:
        """The tokens without punctuation, unless that is all there is."""
        return [
            [tokens[at] for at in positions]
            for tokens, positions in zip(self.tokens, self._word_positions, strict=True)
        ]

    @cached_property
    def word_offsets(self) -> Array:
        return offsets_of([len(words) for words in self.words])

    def per_text(self, over_words: Array) -> Ragged:
        return Ragged(self.word_offsets, over_words)

    def weighted_sums(self, over_words: Array, weights: Array) -> Array:
        """Each text's sum of its words' vectors."""
        vectors = self.per_text(over_words.reshape(len(over_words), -1))
        shares = self.per_text(weights.astype(np.float32))
        sums = np.array([shares[text] @ vectors[text] for text in range(len(self.texts))])
        return sums.reshape(-1, *over_words.shape[1:])

    @cached_property
    def terms(self) -> list[list[str]]:
        return [list(filter(None, map(term_of, words))) for words in self.words]

    @cached_property
    def word_terms(self) -> list[str]:
        """Each word's term; empty for a stop word."""
        return list(map(term_of, chain.from_iterable(self.words)))

    @cached_property
    def is_content(self) -> Array:
        return np.array(list(map(bool, self.word_terms)))

    @cached_property
    def idf(self) -> Array:
        knowledge = self.resources.knowledge
        frequencies = self._for_each_word(knowledge.document_frequencies)
        idf = np.minimum(bm25.idf(frequencies, knowledge.manifest.corpus_articles), MAX_WEIGHT)
        return np.where(self.is_content, idf, STOP_WORD_WEIGHT)

    @cached_property
    def concepts(self) -> list[ConceptVector]:
        return self.resources.knowledge.concepts(self.terms)

    def vectors(self, space: str) -> Array:
        """Each word's unit vector in a distributional space, or zeros."""
        if space not in self._vectors:
            knowledge = self.resources.knowledge
            self._vectors[space] = self._for_each_word(lambda ts: knowledge.vectors(space, ts))
        return self._vectors[space]

    @property
    def embeddings(self) -> Array:
        return self._encoding.embeddings

    @property
    def states(self) -> Array:
        """(word, layer, width): the direction of each word's contextual state."""
        return self._encoding.states

    @property
    def salience(self) -> Array:
        """The length of each word's last state: how far it moves the text's embedding."""
        return self._encoding.salience

    @cached_property
    def _encoding(self) -> Encoding:
        return self._await_encoding()

    def _start_encoding(self) -> Callable[[], Encoding]:
        starts = offsets_of([len(tokens) for tokens in self.tokens])[:-1]
        words = np.repeat(starts, np.diff(self.word_offsets)) + np.concatenate(self._word_positions)
        return self.resources.encoder.start(self.tokens, words)

    @cached_property
    def _word_positions(self) -> list[Sequence[int]]:
        return [
            [at for at, token in enumerate(tokens) if token[0].isalnum()] or range(len(tokens))
            for tokens in self.tokens
        ]

    def _for_each_word(self, look_up: Callable[[list[str]], Array]) -> Array:
        row_of = {term: row for row, term in enumerate(dict.fromkeys(self.word_terms))}
        return look_up(list(row_of))[[row_of[term] for term in self.word_terms]]


def _without_idle_marks(tokens: list[str]) -> list[str]:
    """Commas, quotes and the final stop take a tenth of the encoder's time, and add no accuracy."""
    body = tokens[:-1] if tokens[-1] == "." else tokens
    return [token for token in body if token not in (",", '"')] or tokens
