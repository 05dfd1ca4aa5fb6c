"""What is known about each distinct text of a batch.

An encoder starts at once, in the background. Every other part is worked out on first use.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from indexer.arrays import Array, Ragged, offsets_of
from indexer.stores import ConceptVector, KnowledgeBase
from indexer.text.annotation import Annotation, annotate
from indexer.text.tokens import fold, folded_tokens, without_links
from indexer.threads import cached_property
from scorer.analysis.words import for_each_word, idf, word_vectors
from scorer.encoders import Encoder, Encoding, Judge, TunedJudge

Fact = TypeVar("Fact")

_REMEMBERED_WORDS = 1 << 15


class Resources:
    """What outlives a batch: the knowledge base, the encoder, and bounded memories of words."""

    def __init__(
        self,
        knowledge: KnowledgeBase,
        encoder: Encoder | None,
        spaces: Sequence[str],
        weightings: Sequence[str],
        judge: Judge | TunedJudge | None = None,
        large_encoder: Encoder | None = None,
        editions: Mapping[str, str] | None = None,
        *,
        any_language: bool = False,
        reads_cores: bool = False,
        screens: bool = False,
        asks_judge: bool = False,
        judges_all: bool = False,
    ) -> None:
        self.judges_all = judges_all
        """Whether the judge reads every pair, and not only the close ones."""
        self.asks_judge = asks_judge
        """Whether the judge has a say in the conflicts of close pairs."""
        self.reads_cores = reads_cores
        """Whether markup, and what the two texts of a pair share, are set aside first."""
        self.screens = screens
        """Whether the diff reads only the pairs that are close."""
        self.any_language = any_language
        """Whether the diff reads other languages than English."""
        self.knowledge = knowledge
        self.encoder = encoder
        self.judge = judge
        self.large_encoder = large_encoder
        self.editions = editions or {}
        """Which edition of each shipped resource the features are to read."""
        self.spaces = spaces
        self.weightings = weightings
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
        if resources.encoder:
            self._encoder = resources.encoder
            tokens = self._written if self._encoder.spec.verbatim else self.tokens
            self._await_encoding = self._encoder.start(tokens, self._word_positions)
        if resources.large_encoder:
            self.await_large_encoding = resources.large_encoder.start(self.tokens)

    @cached_property
    def tokens(self) -> list[list[str]]:
        if self.resources.encoder and self.resources.encoder.spec.verbatim:
            return [[fold(token.lstrip()) for token in tokens] for tokens in self._written]
        # A link would swamp the encoder with word pieces. The papers' systems take texts whole.
        is_encoded = self.resources.encoder or self.resources.large_encoder
        texts = map(without_links, self.texts) if is_encoded else self.texts
        return [_without_idle_marks(folded_tokens(text)) for text in texts]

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
    def spellings(self) -> list[Sequence[str]]:
        """The words, as the knowledge base's language needs them to find their terms."""
        return list(map(self.resources.knowledge.language.spellings, self.words, self.texts))

    @cached_property
    def terms(self) -> list[list[str]]:
        term_of = self.resources.knowledge.language.term_of
        return [list(filter(None, map(term_of, words))) for words in self.spellings]

    @cached_property
    def word_terms(self) -> list[str]:
        """Each word's term; empty for a stop word."""
        term_of = self.resources.knowledge.language.term_of
        return list(map(term_of, chain.from_iterable(self.spellings)))

    @cached_property
    def is_content(self) -> Array:
        return np.array(list(map(bool, self.word_terms)))

    @cached_property
    def idf(self) -> Array:
        return for_each_word(self.spellings, partial(idf, self.resources.knowledge)).values

    @cached_property
    def annotations(self) -> list[Annotation]:
        return annotate(text.encode(errors="replace").decode() for text in self.texts)

    @cached_property
    def concepts(self) -> list[ConceptVector]:
        return self.resources.knowledge.concepts(self.terms)

    def vectors(self, space: str) -> Array:
        """Each word's unit vector in a distributional space, or zeros."""
        look_up = partial(self.resources.knowledge.vectors, space)
        return for_each_word([self.word_terms], look_up).values

    def word_vectors(self, space: str, texts: Sequence[Sequence[str]] | None = None) -> Ragged:
        """The same for each text's words, or for others given, with index vectors for zeros."""
        look_up = partial(word_vectors, self.resources.knowledge, space)
        return for_each_word(self.spellings if texts is None else texts, look_up)

    @property
    def layers(self) -> tuple[int, ...]:
        return self._encoder.spec.layers

    @property
    def embeddings(self) -> Array:
        return self._encoding.embeddings

    @cached_property
    def centres(self) -> Array:
        """A vector for each text that can be compared with its words' last states."""
        if self._encoder.spec.modules is None:
            return self.embeddings
        return self.weighted_sums(self.states[:, -1], self.salience)

    @property
    def states(self) -> Array:
        """(word, layer, width): the direction of each word's contextual state."""
        return self._encoding.states

    @property
    def salience(self) -> Array:
        """The length of each word's last state: how far it moves the text's embedding."""
        return self._encoding.salience

    @cached_property
    def _written(self) -> list[list[str]]:
        return [self._encoder.split(without_links(text)) for text in self.texts]

    @cached_property
    def _encoding(self) -> Encoding:
        return self._await_encoding()

    @cached_property
    def _word_positions(self) -> list[Sequence[int]]:
        return [
            [at for at, token in enumerate(tokens) if token[0].isalnum()] or range(len(tokens))
            for tokens in self.tokens
        ]


def _without_idle_marks(tokens: list[str]) -> list[str]:
    """Commas, quotes and the final stop take a tenth of the encoder's time, and add no accuracy."""
    body = tokens[:-1] if tokens[-1] == "." else tokens
    return [token for token in body if token not in (",", '"')] or tokens
