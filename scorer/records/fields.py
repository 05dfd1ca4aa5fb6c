"""A field is what two rows are compared on: a column, or several that hold one thing."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from indexer.arrays import Array
from indexer.text.stop_words import STOP_WORDS
from indexer.threads import cached_property
from scorer.matching.neighbours import nearest_vectors
from scorer.records.cells import BLANK, Cells
from scorer.records.grams import Sparse, dots, norms, unit
from scorer.records.levels import CLOSE_DAYS, Level, level_of_texts, level_of_values
from scorer.records.vocabulary import is_given_name
from scorer.records.words import words_of
from scorer.text.values import ValueKind

Encode = Callable[[Sequence[str]], Array]

_SHORT = 20
"""Characters. A shorter text is also compared by edit distance."""
_LONG, _SENTENCE = 30, 3.5
"""Words in a usual cell."""
_GRAMMAR = 0.1
"""Sentences have over this share of words such as "is" and "my"."""
_IN_NAMES = frozenset("a an and at by d de for from in m of on s t the to with".split())
_UNRELATED_COSINE = 0.45
_PARAPHRASES = 6
RECURRING = 3
"""A word or a value that so many rows have is not a typing error."""
_SAMPLE = 1000
_NAMED, _FEWEST_NAMES = 0.75, 100
"""A column holds people if `_NAMED` of its cells have a given name. A category column also needs
`_FEWEST_NAMES` values, since a few towns may have such names."""
_REPEATED = 0.3
"""The cosine from which one cell repeats words of another."""


class Field:
    """The records of both tables lie end to end, and a pair is two places in them."""

    def __init__(self, name: str, cells: Cells, grams: Sparse, encode: Encode) -> None:
        self.name, self.cells, self.kind = name, cells, cells.kind
        self.counts, self.is_filled = cells.counts(), cells.numbers != BLANK
        self.vectors, self.norms = unit(grams), norms(grams)
        """Each distinct value's unit vector of grams, and that vector's length before scaling."""
        filled = sorted(map(cells.texts.__getitem__, cells.numbers[self.is_filled].tolist()))
        self._sample = sample = filled[:: len(filled) // _SAMPLE + 1]
        words = [word for text in sample for word in words_of(text)]
        self.length = len(words) / max(len(sample), 1)
        """Words in a usual cell."""
        self.letters = sum(map(len, words)) / max(len(sample), 1)
        grammar = sum(word in STOP_WORDS and word not in _IN_NAMES for word in words)
        self.is_prose = (
            self.kind is ValueKind.TEXT
            and _SENTENCE < self.length <= _LONG
            and grammar > _GRAMMAR * len(words)
        )
        self._encode, self._levels = encode, dict[tuple[int, int], Level]()
        self._keys = np.array([value.key for value in cells.values], object)
        self._magnitudes = np.array([value.magnitude for value in cells.values])

    @property
    def label(self) -> str:
        """The kind, as users are told it."""
        if self.kind is not ValueKind.TEXT:
            return str(self.kind)
        return "prose" if self.is_prose else "long text" if self.length > _LONG else "name"

    @cached_property
    def variety(self) -> float:
        """The entropy of the values, as a share of the most that so many rows could have."""
        counts = self.counts[self.counts > 0]
        if self.kind is ValueKind.LIST:  # few rows have one list, but many have each of its items
            counts = np.array(list(self._rows_of_words.values()))
        shares = counts / max(counts.sum(), 1)
        return float(-(shares * np.log(shares)).sum() / np.log(max(len(self.is_filled), 2)))

    @property
    def is_category(self) -> bool:
        """Whether it has few values: in effect, under the square root of the number of rows."""
        return self.variety < 0.5

    @cached_property
    def has_given_names(self) -> bool:
        """Whether each cell names one person."""
        named = [any(map(is_given_name, words_of(text))) for text in self._sample]
        is_few = self.is_category and len(self.cells.values) < _FEWEST_NAMES
        is_short = self.kind is ValueKind.TEXT and self.length <= _SENTENCE
        return is_short and not is_few and sum(named) > _NAMED * len(named)

    def repeats(self, other: "Field") -> bool:
        """Whether two texts usually share words within a row, as a full name and a surname do."""
        ours, theirs = (f.vectors[f.cells.numbers[:_SAMPLE]] for f in (self, other))
        is_shared = ours.multiply(theirs).sum(axis=1) > _REPEATED
        return self.kind is other.kind is ValueKind.TEXT and bool(
            2 * is_shared.sum() > len(is_shared)
        )

    def text(self, record: int) -> str:
        return self.cells.texts[int(self.cells.numbers[record])]

    def compare(self, pairs: Array) -> tuple[Array, Array]:
        """For each pair, an agreement from 0 to 1 (NaN for a blank) and the cosine of the grams."""
        values, back = self._distinct(pairs)
        cosines = dots(self.vectors, values)
        agreements = np.where(values[:, 0] == values[:, 1], 1, self._agreement(values, cosines))
        agreements = np.where(values[:, 0] == BLANK, np.nan, np.clip(agreements, 0, 1))
        return agreements[back].astype(np.float32), cosines[back]

    def levels(self, pairs: Array, is_read: Array) -> Array:
        """Only the pairs in `is_read` are compared in detail. The rest are equal or replaced."""
        a, b = self.cells.numbers[pairs].T
        found = np.where(a == b, Level.EQUAL, Level.REPLACED).astype(np.int8)
        found[(a == BLANK) | (b == BLANK)] = Level.BLANK
        asked = is_read & (found == Level.REPLACED)
        values, back = self._distinct(pairs[asked])
        found[asked] = np.array([self._level(*two) for two in values.tolist()], np.int8)[back]
        return found

    def nearest_in_meaning(self, asking: Array, asked: Array) -> Array:
        """(pair, side): sentences that may say one thing in other words."""
        found = [np.empty((0, 2), int)]
        asking, asked = asking[self.is_filled[asking]], asked[self.is_filled[asked]]
        if self.is_prose and len(asking) and len(asked):
            meanings = self._meanings[self.cells.numbers]
            for rows, _, others in nearest_vectors(meanings, asking, asked, _PARAPHRASES):
                found.append(np.column_stack([rows.repeat(others.shape[1]), others.ravel()]))
        return np.concatenate(found)

    def _distinct(self, pairs: Array) -> tuple[Array, Array]:
        """The distinct pairs of values, the lower first, and which of them each pair has."""
        a, b = self.cells.numbers[pairs].T
        size = len(self.cells.values)
        keys, back = np.unique(np.minimum(a, b) * size + np.maximum(a, b), return_inverse=True)
        return np.column_stack(np.divmod(keys, size)), back

    def _agreement(self, values: Array, cosines: Array) -> Array:
        if self.kind is ValueKind.AMOUNT:
            amounts = self._magnitudes[values]
            # Catalogues give 0 for a price that they do not know, so a 0 is no evidence.
            return np.where(
                (amounts == 0).any(axis=1), np.nan, np.nan_to_num(closeness(*amounts.T))
            )
        if self.kind is ValueKind.DATE:
            days = np.abs(np.diff(self._magnitudes[values])[:, 0])
            return np.where(np.isnan(days), 0, np.exp(-days / CLOSE_DAYS) / 2)
        if self.kind in (ValueKind.CODE, ValueKind.DOI):
            return np.where(self.kind is ValueKind.CODE, cosines / 2, 0)
        is_short = np.fromiter(map(len, self._keys), int)[values].max(axis=1, initial=0) <= _SHORT
        found = cosines.copy()
        if is_short.any() and self.kind is ValueKind.TEXT:
            spelt = cpdist(*self._keys[values[is_short]].T, scorer=OSA.normalized_similarity)
            found[is_short] = np.maximum(found[is_short], 2 * spelt - 1)
        if self.is_prose:
            alike = np.array([self._meanings[a] @ self._meanings[b] for a, b in values.tolist()])
            found = np.maximum(found, (alike - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE))
        return found

    def _level(self, a: int, b: int) -> Level:
        if (a, b) not in self._levels:
            values, texts = self.cells.values, self.cells.texts
            if values[a].kind is values[b].kind is ValueKind.TEXT:
                level = level_of_texts(texts[a], texts[b], self._recurring, self.has_given_names)
            else:
                level = level_of_values(values[a], values[b])
            # Two values that each recur are two categories, as the sizes S and Slim may be.
            are_two = self.is_category and min(self.counts[a], self.counts[b]) >= RECURRING
            self._levels[a, b] = Level.NEARLY if are_two and level is Level.RESPELT else level
        return self._levels[a, b]

    @cached_property
    def _recurring(self) -> frozenset[str]:
        return frozenset(word for word, rows in self._rows_of_words.items() if rows >= RECURRING)

    @cached_property
    def _rows_of_words(self) -> Counter[str]:
        rows = Counter[str]()
        for text, count in zip(self.cells.texts, self.counts.tolist(), strict=True):
            for word in words_of(text):
                rows[word] += count
        return +rows

    @cached_property
    def _meanings(self) -> Array:
        found = self._encode(self.cells.texts[1:])
        return np.vstack([np.zeros_like(found[:1]), found])


def closeness(a: Array, b: Array) -> Array:
    """1 for equal amounts, and 0 if one is half the other or less. NaN stays NaN."""
    apart = np.abs(a - b) / np.maximum(np.maximum(np.abs(a), np.abs(b)), 1e-300)
    close: Array = np.maximum(1 - 2 * apart, 0)
    return close
