"""The distinct records of one table or two, with their fields."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.files.lists import TextList
from scorer.matching.rulings import RowPair
from scorer.records.cells import BLANK, Cells
from scorer.records.fields import Encode, Field
from scorer.records.grams import Tally, grams_of, weighted_grams
from scorer.records.layout import Pairing, paired_columns
from scorer.records.linking import Joins, best_partners, best_two, distinct_pairs
from scorer.records.spreading import Spread
from scorer.records.words import words_of
from scorer.text.values import ValueKind, is_placeholder

NONE = -1
"""The record of a blank row."""


class Scope(NamedTuple):
    """Limits on which pairs of rows may match. By default, any row may match any other."""

    stored: int = 0
    """So many of the first rows come from a collection, and are not merged with each other."""
    pairs: Sequence[RowPair] | None = None
    is_lookup: bool = False
    """Whether each row of the first table seeks its own partner, so that several may share one."""


EVERY_ROW = Scope()


class Records:
    """A record is a row and its copies. The records of two tables are numbered end to end."""

    def __init__(
        self, lists: Sequence[TextList], scope: Scope, encode: Encode, spread: Spread
    ) -> None:
        tables = [{c: texts.cells(c) for c in texts.text_columns} for texts in lists]
        if len(lists) == 1 and _has_sku_for_id(lists[0]):
            tables[0][str(lists[0].id_column)] = lists[0].cells(str(lists[0].id_column))
        self._paired = paired_columns(tables[0], tables[-1])
        ignored = {column for texts in lists for column in texts.ignored}
        self.pairings = [p for p in self._paired if ignored.isdisjoint(p.left + p.right)]
        if not self.pairings:
            raise InputError("Every column would be ignored. Leave one to compare.")
        parts = [
            [_joined([table[c] for c in its[side]]) for side, table in enumerate(tables)]
            for its in self.pairings
        ]
        columns, words, grams = zip(*spread("Reading columns", _read, parts), strict=True)
        sizes = [len(texts.ids) for texts in lists]
        starts, side_of = np.cumsum([0, *sizes]), np.arange(len(lists)).repeat(sizes)
        self.naming = int(np.argmax([len(cells.keys) for cells in columns]))
        """The field with the most distinct values, which best says which row is which."""
        firsts = _first_copies(columns, side_of, self.naming)
        distinct = np.flatnonzero(firsts == np.arange(len(firsts)))
        self.sides = [np.flatnonzero(side_of[distinct] == side) for side in range(len(lists))]
        self.first_rows: Array = distinct - starts[side_of[distinct]]
        """For each record, its first row in its own table."""
        numbers = np.where(firsts == NONE, NONE, np.searchsorted(distinct, firsts))
        self.record_of = np.split(numbers, starts[1:-1])
        """For each table, the record of each row."""
        columns = tuple(cells.only(distinct) for cells in columns)
        vectors = weighted_grams(grams, [cells.counts() for cells in columns])
        each = zip(map(str, self.pairings), columns, words, vectors, strict=True)
        self.fields = [Field(*its, encode) for its in each]
        self.is_filled = np.column_stack([field.is_filled for field in self.fields])
        self.is_stored, self.is_lookup = self.first_rows < scope.stored, scope.is_lookup
        self.things = np.arange(len(self))
        """For each record, a number that only its aliases share: the rows with the same id."""
        if scope.is_lookup:
            ids = [str(lists[-1].ids[row]) for row in self.first_rows[self.sides[-1]]]
            self.things[self.sides[-1]] = len(self) + np.unique(ids, return_inverse=True)[1]
        self.must_agree = self._with_role([texts.must_agree for texts in lists])
        self.may_differ = self._with_role([texts.may_differ for texts in lists]) & ~self.must_agree
        names = self.fields[self.naming].cells
        self.has_names = names.kind is ValueKind.TEXT and any(" " in text for text in names.texts)
        """Whether the naming field holds words, and not labels such as a SKU."""
        self.is_waived = self.may_differ.copy()
        """The fields in which a difference does not lower the score. Names always lower it."""
        self.is_waived[self.naming] &= not self.has_names
        self.warnings = tuple(
            warning for side, texts in enumerate(lists) for warning in self._warnings(texts, side)
        )

    def __len__(self) -> int:
        return len(self.first_rows)

    def of_rows(self, pairs: Sequence[RowPair]) -> Array:
        """(pair, side): records."""
        a, b = np.array(pairs, int).reshape(-1, 2).T
        return np.column_stack([self.record_of[0][a], self.record_of[-1][b]])

    def keys(self, pairs: Array) -> Array:
        """One number for each pair, in the pairs' order."""
        keys: Array = pairs @ [len(self), 1]
        return keys

    def distinct(self, pairs: Array) -> Array:
        """The pairs of two records, each once and in order."""
        return distinct_pairs(pairs[(np.minimum(*pairs.T) != NONE) & np.not_equal(*pairs.T)])[0]

    def counts(self, pairs: Array) -> Array:
        """(pair, field): how many records have the commoner of the pair's two values."""
        return np.column_stack(
            [np.maximum(*f.counts[f.cells.numbers[pairs.T]]) for f in self.fields]
        )

    def gaps(self, pairs: Array) -> Array:
        """For each pair, how many fields only one of its records has."""
        counts: Array = np.not_equal(*self.is_filled[pairs.T]).sum(axis=1)
        return counts

    def partners(self, pairs: Array, scores: Array) -> Joins:
        """Across two tables, each record's best partner and the score of its rival."""
        if not self.is_lookup:
            return best_partners(pairs, scores, len(self))
        best, second = best_two(pairs, scores, self.things)
        return Joins(pairs[best], scores[best], np.append(scores, 0)[second])

    def rows(self, record: int) -> list[int]:
        side = -1 if record in self.sides[-1] else 0
        return np.flatnonzero(self.record_of[side] == record).tolist()

    def _with_role(self, columns: Sequence[Sequence[str]]) -> Array:
        """Which fields have one of these columns of the first table, or of the last."""
        named = [{*p.left} & {*columns[0]} or {*p.right} & {*columns[-1]} for p in self.pairings]
        return np.array(list(map(bool, named)), bool)

    def _warnings(self, texts: TextList, side: int) -> Iterator[str]:
        yield from unused_columns(texts, self._paired, side)
        if blank := np.flatnonzero(self.record_of[side] == NONE).tolist():
            where = texts.table.places(texts.rows[row] for row in blank)
            yield f"{where}: a row with nothing to compare matches nothing."


def _read(parts: Sequence[Sequence[str]]) -> tuple[Cells, Tally, Tally]:
    """A field's cells, and the words and the grams of its values."""
    cells = Cells.read(parts)
    return cells, Tally.of(map(words_of, cells.texts)), grams_of(cells.comparable())


def _has_sku_for_id(texts: TextList) -> bool:
    """Whether the id column is a SKU and all others are compared. A SKU is then compared too."""
    left_out = set(texts.table.columns) - {*texts.text_columns, *texts.ignored}
    return left_out == {texts.id_column} and str(texts.id_column).strip().casefold() == "sku"


def _joined(columns: Sequence[Sequence[str]]) -> Sequence[str]:
    if len(columns) == 1:
        return columns[0]
    rows = zip(*columns, strict=True)
    return [" ".join(cell for cell in cells if not is_placeholder(cell)) for cells in rows]


def _first_copies(columns: Sequence[Cells], side_of: Array, naming: int) -> Array:
    """For each row, the first one of its table that has the same values."""
    numbers = np.column_stack([cells.numbers for cells in columns])
    is_filled = numbers != BLANK
    # Two rows that say only "Leeds" are not one thing, unless towns are what the table lists.
    is_vague = (is_filled.sum(axis=1) == 1) & ~is_filled[:, naming]
    own = np.where(is_vague, np.arange(len(numbers)), NONE)
    _, firsts, back = np.unique(
        np.column_stack([numbers, side_of, own]), axis=0, return_index=True, return_inverse=True
    )
    return np.where(is_filled.any(axis=1), firsts[back.ravel()], NONE)


def unused_columns(texts: TextList, pairings: Sequence[Pairing], side: int) -> Iterator[str]:
    if unused := [c for c in texts.text_columns if not any(c in p[side] for p in pairings)]:
        yield (
            f"{texts.table.name}: nothing in the other table is like "
            f"{', '.join(map(repr, unused))}, so it is not compared. To have a column "
            "compared, give it the same name in both."
        )
