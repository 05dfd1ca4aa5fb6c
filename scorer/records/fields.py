"""A field is what two rows are compared on: a column, or several that hold one thing."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist
from scipy.special import entr

from indexer.arrays import Array
from indexer.text.stop_words import STOP_WORDS
from scorer.matching.neighbours import nearest_vectors
from scorer.records.cells import BLANK, Cells
from scorer.records.grams import Sparse, Tally, dots, norms, unit
from scorer.records.levels import CLOSE_DAYS, Level, level_of_texts, level_of_values
from scorer.records.linking import distinct_pairs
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
_MOST_CATEGORIES = 100
"""However long the table, or its surnames would count as few."""
_MOST_REMEMBERED = 100_000
_REPEATED = 0.3
"""The cosine from which one cell repeats words of another."""


class Field:
    """The records of both tables lie end to end, and a pair is two places in them."""

    def __init__(
        self, name: str, cells: Cells, words: Tally, grams: Sparse, encode: Encode
    ) -> None:
        """`words` and `grams` have a row for each distinct value."""
        self.name, self.cells, self.kind = name, cells, cells.kind
        self.counts, self.is_filled = cells.counts(), cells.numbers != BLANK
        self.vectors, self.norms = unit(grams), norms(grams)
        """Each distinct value's unit vector of grams, and that vector's length before scaling."""
        filled = sorted(map(cells.texts.__getitem__, cells.numbers[self.is_filled].tolist()))
        sample = list(map(words_of, filled[:: len(filled) // _SAMPLE + 1]))
        said = [word for its in sample for word in its]
        self.length = len(said) / max(len(sample), 1)
        """Words in a usual cell."""
        self.letters = sum(map(len, said)) / max(len(sample), 1)
        rows_of_words = self.counts @ words.counts
        # Few rows have one list, but many have each of its items.
        counts = rows_of_words if self.kind is ValueKind.LIST else self.counts
        entropy = entr(counts / max(counts.sum(), 1)).sum()
        self.variety = float(entropy / np.log(max(len(self.is_filled), 2)))
        """The entropy of the values, as a share of the most that so many rows could have."""
        self.is_category = bool(self.variety < 0.5 and entropy < np.log(_MOST_CATEGORIES))
        """Whether it has few values: in effect, under the square root of the number of rows."""
        is_text, is_short = self.kind is ValueKind.TEXT, self.length <= _SENTENCE
        is_few = self.is_category and len(cells.keys) < _FEWEST_NAMES
        is_named = sum(any(map(is_given_name, its)) for its in sample) > _NAMED * len(sample)
        self.has_given_names = is_text and is_short and is_named and not is_few
        """Whether each cell names one person."""
        grammar = sum(word in STOP_WORDS and word not in _IN_NAMES for word in said)
        self.is_prose = (
            is_text and _SENTENCE < self.length <= _LONG and grammar > _GRAMMAR * len(said)
        )
        if self.is_prose:
            self._meanings = np.pad(encode(cells.texts[1:]), ((1, 0), (0, 0)))
        self._recurring = frozenset(compress(words.terms, rows_of_words >= RECURRING))
        self._is_short = np.fromiter(map(len, cells.keys), int) <= _SHORT
        self._levels = dict[tuple[int, int], Level]()

    @property
    def label(self) -> str:
        """The kind, as users are told it."""
        if self.kind is not ValueKind.TEXT:
            return str(self.kind)
        return "prose" if self.is_prose else "long text" if self.length > _LONG else "name"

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
        values, back = distinct_pairs(self.cells.numbers[pairs])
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
        values, back = distinct_pairs(self.cells.numbers[pairs[asked]])
        if len(self._levels) > _MOST_REMEMBERED:
            self._levels = {}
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

    def _agreement(self, values: Array, cosines: Array) -> Array:
        if self.kind is ValueKind.AMOUNT:
            amounts = self.cells.magnitudes[values]
            # Catalogues give 0 for a price that they do not know, so a 0 is no evidence.
            return np.where(
                (amounts == 0).any(axis=1), np.nan, np.nan_to_num(closeness(*amounts.T))
            )
        if self.kind is ValueKind.DATE:
            days = np.abs(np.diff(self.cells.magnitudes[values])[:, 0])
            return np.where(np.isnan(days), 0, np.exp(-days / CLOSE_DAYS) / 2)
        if self.kind in (ValueKind.CODE, ValueKind.DOI):
            return np.where(self.kind is ValueKind.CODE, cosines / 2, 0)
        is_short = self._is_short[values].all(axis=1)
        found = cosines.copy()
        if is_short.any() and self.kind is ValueKind.TEXT:
            keys = (
                list(map(self.cells.keys.__getitem__, its)) for its in values[is_short].T.tolist()
            )
            spelt = cpdist(*keys, scorer=OSA.normalized_similarity)
            found[is_short] = np.maximum(found[is_short], 2 * spelt - 1)
        if self.is_prose:
            alike = np.array([self._meanings[a] @ self._meanings[b] for a, b in values.tolist()])
            found = np.maximum(found, (alike - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE))
        return found

    def _level(self, a: int, b: int) -> Level:
        if (a, b) not in self._levels:
            kinds, texts = self.cells.kinds, self.cells.texts
            if kinds[a] is kinds[b] is ValueKind.TEXT:
                level = level_of_texts(texts[a], texts[b], self._recurring, self.has_given_names)
            else:
                level = level_of_values(self.cells.value(a), self.cells.value(b))
            # Two values that each recur are two categories, as the sizes S and Slim may be.
            are_two = self.is_category and min(self.counts[a], self.counts[b]) >= RECURRING
            self._levels[a, b] = Level.NEARLY if are_two and level is Level.RESPELT else level
        return self._levels[a, b]


def have_one_doi(fields: Sequence[Field], levels: Array) -> Array:
    """For each pair. One DOI is one work, however its authors and its pages are cut short."""
    found: Array = (levels[:, [f.kind is ValueKind.DOI for f in fields]] == Level.EQUAL).any(axis=1)
    return found


def closeness(a: Array, b: Array) -> Array:
    """1 for equal amounts, and 0 if one is half the other or less. NaN stays NaN."""
    apart = np.abs(a - b) / np.maximum(np.maximum(np.abs(a), np.abs(b)), 1e-300)
    close: Array = np.maximum(1 - 2 * apart, 0)
    return close
