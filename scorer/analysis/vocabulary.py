"""The distinct words of a batch, for features that look each word up once and then use arrays."""

from collections.abc import Callable
from itertools import chain

import numpy as np

from indexer.arrays import Array, find_sorted, unit_rows
from indexer.stores import bm25
from indexer.threads import cached_property
from scorer.analysis.batch import Pairs
from scorer.analysis.words import MAX_WEIGHT, STOP_WORD_WEIGHT

_ROWS_IN_CACHE = 1024


class Vocabulary:
    """Arrays have a row for each distinct word. Get one with `pairs.shared(Vocabulary)`."""

    def __init__(self, pairs: Pairs) -> None:
        # Not `pairs` itself, which holds this: only the slow collector would free such a cycle.
        self._resources = pairs.analysis.resources
        self._lengths, self._offsets = pairs.lengths.ravel(), pairs.offsets
        every = list(chain.from_iterable(pairs.analysis.words))
        self.words = list(dict.fromkeys(every))
        row_of = dict(zip(self.words, range(len(self.words)), strict=True))
        self.rows: Array = np.fromiter(map(row_of.__getitem__, every), np.intp)[pairs.words]
        """Over sides' words: each one's row."""
        self.terms = list(map(self._resources.knowledge.language.term_of, self.words))

    def each(self, test: Callable[[str], object]) -> Array:
        """Over sides' words: whether each passes the test."""
        passes: Array = np.fromiter(map(test, self.words), bool, len(self.words))[self.rows]
        return passes

    @cached_property
    def vectors(self) -> Array:
        """What the encoder makes of each word alone."""
        assert self._resources.encoder
        return self._resources.encoder.start([(word,) for word in self.words])().embeddings

    @cached_property
    def directions(self) -> Array:
        return unit_rows(self.vectors)

    @cached_property
    def salience(self) -> Array:
        """Over sides' words: the length of each one's vector."""
        lengths: Array = np.sqrt(np.einsum("wi,wi->w", self.vectors, self.vectors))[self.rows]
        return lengths

    @cached_property
    def is_content(self) -> Array:
        """Over sides' words."""
        has_term: Array = np.fromiter(map(bool, self.terms), bool)[self.rows]
        return has_term

    @cached_property
    def idf(self) -> Array:
        """Over sides' words."""
        knowledge = self._resources.knowledge
        counts = knowledge.document_frequencies(self.terms)
        weights = np.minimum(bm25.idf(counts, knowledge.manifest.corpus_articles), MAX_WEIGHT)
        return np.where(self.is_content, weights[self.rows], STOP_WORD_WEIGHT)

    @cached_property
    def stems(self) -> Array:
        """Over sides' words: a number that the forms of one word share."""
        number_of: dict[str, int] = {}
        keys = (term or word for term, word in zip(self.terms, self.words, strict=True))
        return np.array([number_of.setdefault(key, len(number_of)) for key in keys])[self.rows]

    @cached_property
    def has_shared_stem(self) -> Array:
        """Over sides' words: whether the other side has some form of it."""
        return self.is_shared(self.stems)

    def is_shared(self, keys: Array) -> Array:
        """Given a number for each of the sides' words, whether the other side has it too."""
        sides = np.repeat(np.arange(len(self._lengths)), self._lengths)
        span = int(keys.max()) + 1
        return find_sorted(np.sort(sides * span + keys), (sides ^ 1) * span + keys) >= 0

    def sums(self, table: Array, *weights: Array) -> Array:
        """(weighting, pair, side, width): weighted sums of the sides' words' rows of a table."""
        lengths, starts = self._lengths, self._offsets
        shares = np.array(weights, np.float32)
        sums = np.empty((len(lengths), len(weights), table.shape[1]), np.float32)
        for length in np.unique(lengths).tolist():
            sides, step = np.flatnonzero(lengths == length), max(_ROWS_IN_CACHE // length, 1)
            for some in (sides[start : start + step] for start in range(0, len(sides), step)):
                words = starts[some, None] + np.arange(length)
                sums[some] = shares[:, words].transpose(1, 0, 2) @ table[self.rows[words]]
        return sums.transpose(1, 0, 2).reshape(len(weights), -1, 2, table.shape[1])
