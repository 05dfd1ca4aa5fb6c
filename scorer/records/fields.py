"""A field is what two rows are compared on: a column, or several that hold one thing."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from indexer.arrays import Array
from scorer.matching.neighbours import nearest_vectors
from scorer.records.grams import Sparse, norms, unit
from scorer.records.kinds import WORDED, Kind, amount_of, closeness, days_of, kind_of, words_of

Encode = Callable[[Sequence[str]], Array]

_DIGITS = re.compile(r"\d+(?:\.\d+)?")
CLASH = 0.7
"""What is left of an agreement when each cell has a number that the other lacks."""
_SHORT = 20
_SHARE_A_WORD, _ABBREVIATED = 0.3, 0.9
_PARAPHRASES = 6
_USUAL_WORDS = 12
_NAMING = 0.85
_BY_LETTERS, _MOST_LETTERS = 0.3, 70
"""Of two columns that tell every row apart, the fuller one says a little more."""
_IMAGINED_ROWS = 2
_UNRELATED_COSINE = 0.45
_PART_OF_KIND = {Kind.NUMBER: 0.3}


class Field:
    """The cells of both tables lie end to end, and a pair is two places in them."""

    def __init__(self, name: str, cells: Sequence[str], grams: Sparse, encode: Encode) -> None:
        self.name, self.cells, self.vectors = name, cells, unit(grams)
        self.norms = norms(grams)
        self.words = words = list(map(words_of, cells))
        self.kind = kind_of(name, [cell for cell, its in zip(cells, words, strict=True) if its])
        self.keys = np.array(["".join(its) for its in words], object)
        if self.kind is Kind.CODE:  # a spreadsheet drops leading zeros, and may add a fraction
            self.keys = np.array([re.sub(r"^0+(?=.)|\.0$", "", key) for key in self.keys], object)
        self.is_filled: Array = self.keys != ""
        self._values = np.array(list(map(_READERS.get(self.kind, _numbers), cells)), object)
        if self.kind is Kind.NUMBER:  # a price of nothing is a price that is not known
            self.is_filled &= self._values != 0
        self._encode, self._meanings = encode, dict[str, Array]()
        self.length = sum(map(len, words)) / max(self.is_filled.sum(), 1)
        """Words in a usual cell."""
        self.variety = self._entropy()
        self.weight = self._weight(sum(map(len, self.keys)) / max(self.is_filled.sum(), 1))

    def agreement(self, pairs: Array, cosines: Array) -> Array:
        """From 0 to 1 for each pair, and NaN where a cell is empty."""
        found = np.full(len(pairs), np.nan, np.float32)
        both = self.is_filled[pairs].all(axis=1)
        if both.any():
            found[both] = np.clip(self._compare(pairs[both], cosines[both]), 0, 1)
        return found

    def are_equal(self, pairs: Array) -> Array:
        equal: Array = self.keys[pairs[:, 0]] == self.keys[pairs[:, 1]]
        return equal

    def mean_the_same(self, a: int, b: int) -> bool:
        """Whether two cells are one day or one amount, however they are spelt."""
        ours, theirs = self._values[a], self._values[b]
        if self.kind is Kind.DATE:
            return bool(ours & theirs)
        return self.kind is Kind.NUMBER and ours is not None and bool(ours == theirs)

    def clashes(self, pairs: Array) -> Array:
        if self.kind not in WORDED:
            return np.zeros(len(pairs), bool)
        return np.array([bool(a - b and b - a) for a, b in self._values[pairs].tolist()], bool)

    def nearest_in_meaning(self, asking: Array, asked: Array) -> Array:
        """(pair, side): sentences that may say one thing in other words."""
        found = [np.empty((0, 2), int)]
        asking, asked = asking[self.is_filled[asking]], asked[self.is_filled[asked]]
        if self.kind is Kind.PROSE and len(asking) and len(asked):
            meanings = np.array(self._encoded(np.arange(len(self.cells))))
            for rows, _, others in nearest_vectors(meanings, asking, asked, _PARAPHRASES):
                found.append(np.column_stack([rows.repeat(others.shape[1]), others.ravel()]))
        return np.concatenate(found)

    def _encoded(self, records: Array) -> list[Array]:
        """Each cell is encoded once, when it is first wanted."""
        cells = [self.cells[record] for record in records.tolist()]
        if new := [cell for cell in dict.fromkeys(cells) if cell not in self._meanings]:
            self._meanings.update(zip(new, self._encode(new), strict=True))
        return [self._meanings[cell] for cell in cells]

    def _compare(self, pairs: Array, alike: Array) -> Array:
        keys, values, is_equal = self.keys[pairs], self._values[pairs], self.are_equal(pairs)
        if self.kind is Kind.NUMBER:
            close = closeness(*values.astype(float).T)
            return np.where(np.isnan(close), is_equal, close)
        if self.kind is Kind.DATE:
            return np.where(is_equal, True, [bool(a & b) for a, b in values])
        if self.kind is Kind.CODE:
            return np.maximum(is_equal, alike / 2)
        is_short = np.array([max(len(a), len(b)) <= _SHORT for a, b in keys])
        spelt = cpdist(*keys[is_short].T.tolist(), scorer=OSA.normalized_similarity)
        alike[is_short] = np.maximum(alike[is_short], 2 * spelt - 1)
        for at in np.flatnonzero((alike > _SHARE_A_WORD) & (alike < _ABBREVIATED)).tolist():
            if _is_abbreviated(*(self.words[record] for record in pairs[at])):
                alike[at] = _ABBREVIATED
        if self.kind is Kind.PROSE:
            cosines = np.array(list(map(np.dot, *map(self._encoded, pairs.T))))
            alike = np.maximum(alike, (cosines - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE))
        return np.where(is_equal, 1, alike * np.where(self.clashes(pairs), CLASH, 1))

    def _entropy(self) -> float:
        """The entropy of the values, as a share of the most that so many rows could have."""
        counts = np.array(list(Counter(self.keys[self.is_filled]).values()))
        if not len(counts):
            return 0.0
        shares = counts / counts.sum()
        entropy = -(shares * np.log(shares)).sum() / np.log(max(len(self.cells), 2))
        return float(entropy)

    def _weight(self, letters: float) -> float:
        # In a handful of rows, the duplicates themselves make a column look constant.
        imagined = _IMAGINED_ROWS / (len(self.cells) + _IMAGINED_ROWS)
        variety = self.variety + (min(1.0, letters / _SHORT) - self.variety) * imagined
        fullness: float = min(letters, _MOST_LETTERS) ** _BY_LETTERS
        return variety * fullness * _PART_OF_KIND.get(self.kind, 1)


def brevities(fields: Sequence[Field]) -> Array:
    """Long cells count for less, but only beside a shorter column that says which row is which."""
    worded = [field for field in fields if field.kind is not Kind.NUMBER]
    most = max((field.variety for field in worded), default=0)
    naming = (field.length for field in worded if field.variety >= _NAMING * most)
    usual = max(min(naming, default=0), _USUAL_WORDS)
    return np.array([usual / max(field.length, usual) for field in fields])


def stands_for(short: str, long: str) -> bool:
    """As Rd does for Road, or J for John."""
    letters = iter(long)
    is_cut = short.isalpha() and len(short) <= min(4, len(long) - 2) and short[0] == long[0]
    return short == long or (is_cut and all(letter in letters for letter in short))


def _is_abbreviated(ours: list[str], theirs: list[str]) -> bool:
    words = zip(ours, theirs, strict=True)
    return len(ours) == len(theirs) and all(stands_for(*sorted(two, key=len)) for two in words)


def _numbers(cell: str) -> frozenset[str]:
    return frozenset(number.removesuffix(".0").lstrip("0") for number in _DIGITS.findall(cell))


_READERS: dict[Kind, Callable[[str], Any]] = {Kind.NUMBER: amount_of, Kind.DATE: days_of}
