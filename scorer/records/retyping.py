"""Telling duplicates from look-alikes by the signs that a row was typed twice.

A duplicate was typed twice, so it often has a misspelling or an abbreviation somewhere. Such a sign
is a *mark*, and a pair with one is *retyped*. Two orders of one customer, or two sizes of one
shirt, were filled in from one record, so what they share is the same to the letter. If the pairs
that differ in a column are often retyped in the other columns, then duplicates differ in that
column.
"""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from indexer.arrays import Array
from scorer.records.evidence import Compared
from scorer.records.fields import Field
from scorer.records.levels import DIFFERENCES, Level
from scorer.text.values import ValueKind

ENOUGH = 5
"""Fewer pairs than this show nothing about a table."""
_COMMON = 0.1
"""Rows are often retyped if this share of the best partners are."""
_NEARLY_ALL = 0.8
_WITNESSES, _AS_OFTEN = 3, 1 / 3
"""A kind of difference is harmless if `_WITNESSES` of its pairs are retyped, and at least
`_AS_OFTEN` as many as would be if all of them were duplicates."""


class Origin(Enum):
    ONE_TABLE = auto()
    ONE_SOURCE = auto()
    """Two tables from one system, such as two exports, so that they are written in one style."""
    TWO_SOURCES = auto()


class Retyping:
    def __init__(self, fields: Sequence[Field], best: Compared, origin: Origin) -> None:
        """`best` has each row's best partner."""
        self._fields, self._levels, self._origin = fields, best.levels, origin
        is_reordered = (best.levels == Level.REWORDED) & np.isclose(best.agreements, 1, atol=1e-3)
        self._respelt = (best.levels == Level.RESPELT) | is_reordered
        spellings = [np.not_equal(*field.cells.spellings[best.pairs].T) for field in fields]
        reformatted = self._respelt | np.column_stack(spellings) & (best.levels == Level.EQUAL)
        # A table may join two exports that each have their own capitals or date format. Two
        # orders of one customer then often differ in format too. So formats count as marks only
        # if there are misspellings as well, or if nearly every best partner has another format.
        is_usual = reformatted.any(axis=1).sum() >= _NEARLY_ALL * len(reformatted)
        if origin is Origin.ONE_TABLE and (is_usual or _is_common(self._respelt.any(axis=1))):
            self._respelt = reformatted
        is_free_text = np.array([f.kind is ValueKind.TEXT and not f.is_category for f in fields])
        # Within one source, two titles that are worded alike are more often two things than one.
        wordings = [Level.CLOSE, *[Level.REWORDED] * (origin is Origin.TWO_SOURCES)]
        self._reworded = self._respelt | (is_free_text & np.isin(best.levels, wordings))
        self.is_common = _is_common(self._reworded.any(axis=1))

    def respelt_beside(self, at: int) -> Array:
        """For each pair, whether a field other than this one has one value in two spellings."""
        found: Array = np.delete(self._respelt, at, 1).any(axis=1)
        return found

    def harmless_levels(self, at: int) -> list[bool]:
        """For each `Level` of one field, whether duplicates are shown to differ in that way."""
        is_harmless = [level not in DIFFERENCES or self._is_shown(at, level) for level in Level]
        # Two short samples of a long list may well have nothing in common.
        if self._fields[at].kind is ValueKind.LIST and is_harmless[Level.CLOSE]:
            is_harmless[Level.REPLACED] = True
        if is_harmless[Level.REPLACED]:
            for milder in (Level.CLOSE, Level.REWORDED, Level.NEARLY):
                is_harmless[milder] = True
        return is_harmless

    def _is_shown(self, at: int, level: Level) -> bool:
        """Whether the table shows that duplicates differ in this field at this level."""
        kind, levels = self._fields[at].kind, self._levels[:, at]
        has_two_sources = self._origin is Origin.TWO_SOURCES
        # A product and its Pro model differ by an added word in both name and description. So
        # within one source, added words in one text are no sign that another text was retyped.
        marks = self._reworded if has_two_sources or kind is not ValueKind.TEXT else self._respelt
        is_retyped = _is_common(marks.any(axis=1))
        is_usually_equal = 2 * np.sum(levels == Level.EQUAL) > np.count_nonzero(levels)
        if kind is ValueKind.AMOUNT and level is Level.REPLACED and is_usually_equal:
            return False  # no typo doubles an amount or changes its sign
        if has_two_sources and not is_usually_equal:
            # Each source has its own wording or prices.
            return is_retyped or level in (Level.CLOSE, Level.REWORDED)
        if level is Level.MOVED or not (is_retyped and is_well_filled(levels)):
            return is_retyped
        others, has_level = np.delete(marks, at, 1), levels == level
        if has_two_sources and not _is_common(others.any(axis=1)):
            return True  # this field is the only one that the sources word in their own ways
        witnesses = others[has_level].any(axis=1).sum()
        expected = _chances_of_a_mark(others, np.delete(self._levels, at, 1))[has_level].sum()
        if level is Level.NEARLY and kind is not ValueKind.DOI:
            # Where rows are retyped, what looks like a typo is one, unless the pairs say otherwise.
            return bool(witnesses + 1 >= _AS_OFTEN * expected)
        return bool(witnesses >= max(_WITNESSES, _AS_OFTEN * expected))


def are_mostly_retyped(is_retyped: Array) -> bool:
    """Whether so many of some pairs are retyped that they must be duplicates."""
    return bool(is_retyped.sum() >= max(ENOUGH, _AS_OFTEN * len(is_retyped)))


def is_well_filled(levels: Array) -> bool:
    """A column that most pairs lack cannot be what tells the table's rows apart."""
    return bool(2 * np.count_nonzero(levels) >= len(levels))


def _is_common(is_retyped: Array) -> bool:
    return bool(is_retyped.sum() >= max(ENOUGH, _COMMON * len(is_retyped)))


def _chances_of_a_mark(marks: Array, levels: Array) -> Array:
    """Each pair's chance of a mark if it is a duplicate. Only agreeing fields can have one."""
    is_shared = marks | (levels == Level.EQUAL)
    rates = marks.sum(axis=0) / np.maximum(is_shared.sum(axis=0), 1)
    chances: Array = 1 - (1 - is_shared * rates).prod(axis=1)
    return chances
