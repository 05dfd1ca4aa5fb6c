"""Rows that are alike but for one value: two flats of a house, two sizes, two first names.

A score cannot part them from duplicates, since the value is a small share of a row. But rows that
were typed in twice show which columns change between duplicates. If a column has far more swapped
values than those rows would explain, its values tell things apart, and a swap in it is a conflict.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntFlag

import numpy as np
from rapidfuzz.distance import OSA

from indexer.arrays import Array
from scorer.records.fields import Field, stands_for
from scorer.records.kinds import Kind, is_money

_MOST_SWAPPED = 2
_KNOWN_FROM, _KNOWN_SHARE = 4, 0.1
"""A word in so many rows, and with such a share of the other's, is no slip: Maria is not Mario."""
_WEIGHTY = 0.1
_EXCESS = 3
_IMAGINED_PAIRS, _USUAL_RATE = 5, 0.02
_SERIAL = 0.5
"""A code with so many values a row may number the rows, and not the things."""
_SHORT_WORDS = 3
_TELLS_APART = re.compile(
    r"name|first|given|flat|ap(ar)?t|unit|suite|room|size|colou?r|model|variant|edition|birth|dob",
    re.IGNORECASE,
)
_OF_THE_ROW = re.compile(r"source|origin|channel|status|import|created|updated", re.IGNORECASE)


class Change(IntFlag):
    NONE = 0
    RETYPED = 1
    """Misspelt, shortened or partly left out."""
    REWRITTEN = 2
    WORD = 4
    """Swapped for another word."""
    NUMBER = 8


_SWAPS = np.array([Change.WORD, Change.NUMBER])


class Swaps:
    def __init__(self, fields: Sequence[Field], weights: Array, alike: Array, best: Array) -> None:
        """`alike` are the pairs that may be matches, and `best` the best partners among them."""
        self._fields = fields
        self._is_weighty = weights >= _WEIGHTY * weights.sum()
        self._rows = [Counter(w for words in f.words for w in set(words)) for f in fields]
        self._is_read = [
            f.kind not in (Kind.PROSE, Kind.LONG_TEXT)
            and not (f.kind is Kind.NUMBER and is_money(f.name, f.cells))
            for f in fields
        ]
        self._known: dict[tuple[int, int], list[Change]] = {}
        self._is_strict = self._strict(self._changes(alike), self._changes(best))

    def conflicts(self, pairs: Array) -> Array:
        """(pair, field): whether the field has a swap that keeps the rows apart."""
        changes = self._changes(pairs)
        is_close = self._are_close(changes)[:, None]
        swapped: Array = (_swaps(changes) & self._is_strict).any(axis=2) & is_close
        return swapped

    def _strict(self, alike: Array, best: Array) -> Array:
        """(field, kind of swap)."""
        alike, best = alike[self._are_close(alike)], best[self._are_close(best)]
        is_retyped = (best & Change.RETYPED) > 0
        # A short cell that is retyped has no room left for a swap.
        is_short = np.array([field.length <= _SHORT_WORDS for field in self._fields])
        is_witness = is_retyped.sum(axis=1, keepdims=True) > (is_retyped & is_short)
        is_stamp = np.array(list(map(_may_be_a_stamp, self._fields)))
        imagined = _IMAGINED_PAIRS * np.where(is_stamp, 1, _USUAL_RATE)[:, None]
        witnesses = is_witness.sum(axis=0)[:, None] + _IMAGINED_PAIRS
        rates = (_swaps(best * is_witness).sum(axis=0) + imagined) / witnesses
        exact = alike[~(alike & (Change.RETYPED | Change.REWRITTEN)).any(axis=1)]
        seen, of_any_kind = _swaps(exact).sum(axis=0), rates.sum(axis=1)
        # Neighbours may be typed in differently too. But noise would swap other columns as often.
        for at, field in enumerate(self._fields):
            others = of_any_kind[~is_stamp & self._is_read & (np.arange(len(rates)) != at)]
            noise = np.median(others) if len(others) else 1
            if is_short[at] and _TELLS_APART.search(field.name):
                rates[at], seen[at] = (
                    np.minimum(rates[at].sum(), noise),
                    _swaps(alike)[:, at].sum(axis=0),
                )
            elif field.kind is Kind.NAME:
                rates[at, 1] = min(rates[at, 1], noise)
        is_strict: Array = seen > _EXCESS * rates * len(alike)
        return is_strict

    def _are_close(self, changes: Array) -> Array:
        close: Array = ~((changes == Change.REWRITTEN) & self._is_weighty).any(axis=1)
        return close

    def _changes(self, pairs: Array) -> Array:
        """(pair, field)."""
        wanted = [(a, b) for a, b in pairs.tolist()]
        for a, b in set(wanted) - self._known.keys():
            rows = [{w for field in self._fields for w in field.words[r]} for r in (a, b)]
            self._known[a, b] = [self._change(at, a, b, rows) for at in range(len(self._fields))]
        return np.array([self._known[pair] for pair in wanted], int).reshape(-1, len(self._fields))

    def _change(self, at: int, a: int, b: int, rows: Sequence[set[str]]) -> Change:
        field, counts = self._fields[at], self._rows[at]
        if field.keys[a] == field.keys[b] or not self._is_read[at]:
            return Change.NONE
        if not (field.is_filled[a] and field.is_filled[b]):
            return Change.RETYPED
        ours, theirs = field.words[a], field.words[b]
        if field.kind is not Kind.NAME:
            is_moved = any(
                len(field.keys[own]) > 2 and row.issuperset(field.words[own])
                for own, row in ((a, rows[1]), (b, rows[0]))
            )
            if is_moved or field.mean_the_same(a, b):
                return Change.RETYPED
            ours, theirs = [field.keys[a]], [field.keys[b]]
        else:  # a word that stands in another column of the other row is only misplaced
            ours, theirs = (
                [w for w in own if w not in other and (w not in row or len(w) < 3)]
                for own, other, row in ((ours, theirs, rows[1]), (theirs, ours, rows[0]))
            )
        lone = [
            [w for w in own if not _is_respelt(w, other, field.keys[record], counts)]
            for own, other, record in ((ours, theirs, b), (theirs, ours, a))
        ]
        if not all(lone):
            return Change.RETYPED
        is_another_place = all({w.isdigit() for w in words} == {True, False} for words in lone)
        if is_another_place or max(map(len, lone)) > _MOST_SWAPPED:
            return Change.REWRITTEN
        has_digits = all(any(map(str.isdigit, "".join(words))) for words in lone)
        is_exact = len(ours) == len(theirs) == min(map(len, lone))
        swap = Change.NUMBER if has_digits else Change.WORD
        return swap if is_exact else swap | Change.RETYPED


def _swaps(changes: Array) -> Array:
    """(pair, field, kind of swap)."""
    swaps: Array = (changes[:, :, None] & _SWAPS) > 0
    return swaps


def _is_respelt(word: str, others: Sequence[str], joined: str, rows: Counter[str]) -> bool:
    if len(word) > 3 and word.isalpha() and word in joined:
        return True
    for other in others:
        short, long = sorted((word, other), key=len)
        if stands_for(short, long) or (len(short) > 3 and short.isalpha() and short in long):
            return True
        rarer, commoner = sorted((rows[word], rows[other]))
        are_known = rarer >= max(_KNOWN_FROM, _KNOWN_SHARE * commoner)
        slips = len(long) // 4 if word.isdigit() else min(len(long) * 2 // 5, 3)
        if not are_known and OSA.distance(word, other) <= slips:
            return True
    return False


def _may_be_a_stamp(field: Field) -> bool:
    """Such as the day of entry, which differs between rows that are otherwise exact copies."""
    keys = field.keys[field.is_filled]
    is_serial = field.kind is not Kind.NAME and len(set(keys)) > _SERIAL * len(keys)
    is_stamp = is_serial or field.kind is Kind.DATE or _OF_THE_ROW.search(field.name)
    return bool(is_stamp) and not _TELLS_APART.search(field.name)
