"""How far two records agree, field by field and as a whole."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from scorer.learners.kernel_predictor import row_blocks
from scorer.records.fields import RECURRING, Field, have_one_doi
from scorer.records.grams import Sparse, dots, norms, scaled, unit
from scorer.records.levels import Level
from scorer.records.records import Records
from scorer.records.spreading import Spread, in_turn
from scorer.text.values import ValueKind

_PAIRS_AT_ONCE = 25_000
_WORTH_READING = 0.3
"""Under this rough score, a pair's cells are not read word by word."""
_LEAST_AGREEMENT = {Level.EQUAL: 1, Level.RESPELT: 0.9, Level.NEARLY: 0.6, Level.MOVED: 0.6}
_RELABELLED = 0.7
"""The share of its agreement that a text keeps when it has another number or label."""
_IDENTIFIED = 0.85
"""The least score of two rows with one DOI, or with one person's name and date."""
_COINCIDENCE = 0.002
"""Values are rare together if fewer rows than this would have them all by chance."""
_ALMOST = 0.998
"""Only copies get a perfect score."""
_LEAST_COVER = 0.5
"""A pair whose filled fields have under this share of a usual row's weight loses score."""
_MISPLACED = 0.25
"""If this much of two rows' similarity is between different columns, values were entered in the
wrong ones, so the rows are compared as wholes."""
_USUAL_WORDS = 12
_NAMING = 0.85
"""A field identifies rows if it has this share of the variety of the most varied one."""
_SHARE_OF_KIND = {ValueKind.AMOUNT: 0.5, ValueKind.LIST: 0.3}
"""These count for less, since unrelated things often cost about the same, or share a tag."""


class Compared(NamedTuple):
    pairs: Array
    """(pair, side): records, the lower first."""
    agreements: Array
    """(pair, field), from 0 to 1, with NaN where a cell is empty."""
    levels: Array
    """(pair, field): a `Level`."""
    whole: Array
    """How alike the rows are when their columns are ignored."""
    misplaced: Array
    """From 0 to 1: how far the words that they share stand in different columns."""
    is_identified: Array
    """Whether they share a DOI, or a name and a date, however much else has changed."""
    is_common: Array
    """Whether the shared values are all common ones. A name that is respelt does not count."""

    def only(self, chosen: Array) -> "Compared":
        return Compared(*(part[chosen] for part in self))


class Evidence:
    def __init__(self, records: Records) -> None:
        self._records, self._fields = records, records.fields
        self._keys = [
            np.array([hash(text.strip().casefold()) for text in f.cells.texts])[f.cells.numbers]
            for f in self._fields
        ]
        discounts = _length_discounts(self._fields)
        self.weights: Array = discounts * list(map(_weight, self._fields))
        """What each field can say about which row is which, before any pair is looked at."""
        sizes = np.column_stack([f.norms[f.cells.numbers] for f in self._fields]) * np.sqrt(
            discounts
        )
        total = self._summed(sizes)
        self._wholes = unit(total)
        self._parts = sizes / np.maximum(norms(total), 1e-9)[:, None]

    def search_vectors(self) -> Sparse:
        return unit(unit(self._summed(self._records.is_filled * self.weights)) + self._wholes)

    def compare(self, pairs: Array, spread: Spread = in_turn) -> Compared:
        pieces = [pairs[block] for block in row_blocks(len(pairs), _PAIRS_AT_ONCE)] or [pairs]
        parts = zip(*spread("Comparing pairs", self._compare, pieces), strict=True)
        return Compared(*map(np.concatenate, parts))

    def _compare(self, pairs: Array) -> Compared:
        each = np.array([field.compare(pairs) for field in self._fields])
        agreements, cosines = each[:, 0].T, each[:, 1].T
        whole = dots(self._wholes, pairs)
        in_place = (self._parts[pairs[:, 0]] * self._parts[pairs[:, 1]] * cosines).sum(axis=1)
        misplaced = np.clip((whole - in_place) / _MISPLACED, 0, 1)
        unread = np.full(agreements.shape, Level.REPLACED, np.int8)
        rough = Compared(
            pairs, agreements, unread, whole, misplaced, *np.zeros((2, len(pairs)), bool)
        )
        is_read = self.scores(rough, self.weights) >= _WORTH_READING
        levels = np.column_stack([field.levels(pairs, is_read) for field in self._fields])
        levels[self._are_exchanged(pairs, levels >= Level.REPLACED)] = Level.MOVED
        for level, least in _LEAST_AGREEMENT.items():
            agreements[levels == level] = np.fmax(agreements[levels == level], least)
        agreements[levels == Level.RELABELLED] *= _RELABELLED
        is_shared = (levels != Level.BLANK) & (levels < Level.REPLACED)
        is_shared[:, self._records.naming] &= levels[:, self._records.naming] != Level.RESPELT
        counts = self._records.counts(pairs)
        is_rare = is_shared & (levels <= Level.RESPELT) & (counts <= RECURRING)
        is_rare &= [not field.is_category for field in self._fields]
        is_common = (self._by_chance(counts, is_shared) > _COINCIDENCE) & ~is_rare.any(axis=1)
        marks = self._are_identified(counts, levels), is_common
        return Compared(pairs, agreements, levels, whole, misplaced, *marks)

    def scores(self, compared: Compared, weights: Array) -> Array:
        """From 0 to 1: the weighted mean agreement of the fields that both rows have."""
        pairs, agreements, levels, whole, misplaced, is_identified, _ = compared
        if not len(pairs):
            return np.zeros(0)
        is_waived = self._records.is_waived
        is_known = ~np.isnan(agreements) & ~(
            is_waived & (agreements < _LEAST_AGREEMENT[Level.RESPELT])
        )
        needed = weights * ~is_waived
        usual = min(
            np.median(self._records.is_filled[side] @ needed) for side in self._records.sides
        )
        known = np.maximum(is_known @ weights, max(_LEAST_COVER * usual, 1e-9))
        mean = np.where(is_known, agreements, 0) @ weights / known
        mean += misplaced * np.maximum(whole - mean, 0)
        mean = np.maximum(mean, _IDENTIFIED * is_identified)
        are_copies = (levels <= Level.EQUAL).all(axis=1)
        are_copies &= self._records.gaps(pairs) == 0
        scores: Array = np.minimum(mean, np.where(are_copies, 1, _ALMOST)).round(6)
        return scores

    def _are_exchanged(self, pairs: Array, is_replaced: Array) -> Array:
        """(pair, field): a cell that the other row has in another column."""
        found = np.zeros(is_replaced.shape, bool)
        varied = [at for at, field in enumerate(self._fields) if not field.is_category]
        for one, other in permutations(varied, 2):
            asked = np.flatnonzero(is_replaced[:, one] & is_replaced[:, other])
            moved = asked[self._keys[one][pairs[asked, 0]] == self._keys[other][pairs[asked, 1]]]
            found[moved, one] = found[moved, other] = True
        return found

    def _by_chance(self, counts: Array, agrees: Array) -> Array:
        """How many rows would have these values of the pair, if the columns were shuffled."""
        shares = np.where(agrees, counts / max(len(self._records), 1), 1)
        expected: Array = len(self._records) * shares.prod(axis=1)
        return expected

    def _are_identified(self, counts: Array, levels: Array) -> Array:
        """One name with one date is one person, who may have moved house."""
        is_date = [field.kind is ValueKind.DATE for field in self._fields]
        is_name = [field.has_given_names for field in self._fields]
        agrees = np.isin(levels, (Level.EQUAL, Level.RESPELT))
        is_near = agrees | np.isin(levels, (Level.NEARLY, Level.MOVED))
        is_person = is_near[:, is_date].any(axis=1) & any(is_name)
        is_person &= (is_near | (levels == Level.BLANK))[:, is_name].all(axis=1)
        is_person &= self._by_chance(counts, agrees) <= _COINCIDENCE
        found: Array = is_person | have_one_doi(self._fields, levels)
        return found

    def _summed(self, sizes: Array) -> Sparse:
        """Each record as one vector, in which each of its cells has the given size."""
        cells = zip(self._fields, sizes.T, strict=True)
        return sum(scaled(field.vectors[field.cells.numbers], its) for field, its in cells)


def _weight(field: Field) -> float:
    """A field weighs as much as its values vary, and a little more if its cells are fuller."""
    # In a handful of rows, the duplicates themselves make a column look constant.
    doubt = 2 / (len(field.is_filled) + 2)
    variety = field.variety + (min(1.0, field.letters / 20) - field.variety) * doubt
    fullness: float = min(field.letters, 70) ** 0.3
    return variety * fullness * _SHARE_OF_KIND.get(field.kind, 1)


def _length_discounts(fields: list[Field]) -> Array:
    """A factor for the weight of each field, which lowers that of long descriptions.

    It does so only where a shorter column identifies the rows.
    """
    worded = [field for field in fields if field.kind is not ValueKind.AMOUNT]
    most = max((field.variety for field in worded), default=0)
    naming = (field.length for field in worded if field.variety >= _NAMING * most)
    usual = max(min(naming, default=0), _USUAL_WORDS)
    return np.array([usual / max(field.length, usual) for field in fields])
