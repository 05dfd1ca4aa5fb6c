"""The pairs of rows that may be one thing, and how far each field agrees in each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress, counted
from scorer.files.lists import TextList
from scorer.matching.rulings import RowPair
from scorer.records.fields import Encode, Field, brevities
from scorer.records.grams import Sparse, dots, nearest, norms, scaled, unit, weighted_grams
from scorer.records.kinds import words_of
from scorer.records.layout import Pairing, paired_columns
from scorer.records.linking import best_partners
from scorer.text.identity import identity

_ALMOST = 0.998
"""Only copies get a perfect score."""
_LEAST_COVER = 0.5
"""Rows that share under this part of a usual row's weight lose score in proportion."""
_MISPLACED = 0.25
"""If so much of two rows' likeness is across columns, their columns are not to be trusted."""
_USUAL_AGREEMENT, _IMAGINED_PAIRS = 0.8, 5


class Compared(NamedTuple):
    pairs: Array
    """(pair, side): records, the lower first."""
    agreements: Array
    """(pair, field), with NaN where a cell is empty."""
    whole: Array
    """How alike the rows are when their columns are ignored."""
    misplaced: Array
    """From 0 to 1: how far the words that they share stand in different columns."""


class Scope(NamedTuple):
    """Which pairs of rows are worth comparing, if not every row with its nearest."""

    stored: int = 0
    """So many of the first rows come from a collection, and are not merged with each other."""
    pairs: Sequence[RowPair] | None = None


EVERY_ROW = Scope()


class Evidence:
    """A record is a row and its copies. The records of two tables are numbered end to end."""

    def __init__(
        self,
        lists: Sequence[TextList],
        neighbours: int,
        scope: Scope,
        encode: Encode,
        progress: Progress,
    ) -> None:
        tables = [{c: texts.cells(c) for c in texts.text_columns} for texts in lists]
        self.pairings = paired_columns(tables[0], tables[-1])
        self.warnings: tuple[str, ...] = ()
        self.copies: list[list[int]] = []
        """Each record's rows. A blank row has no record."""
        self.sides: list[Array] = []
        cells: list[list[str]] = [[] for _ in self.pairings]
        for side, (texts, table) in enumerate(zip(lists, tables, strict=True)):
            self.warnings += tuple(unused_columns(texts, self.pairings, side))
            joined = [_joined([table[c] for c in pairing[side]]) for pairing in self.pairings]
            copies = _copies(joined)
            self.sides.append(len(self.copies) + np.arange(len(copies)))
            self.copies += copies
            for column, its in zip(cells, joined, strict=True):
                column += [its[rows[0]] for rows in copies]
            if blank := sorted(set(range(len(texts.rows))).difference(*copies)):
                where = texts.table.places(texts.rows[row] for row in blank)
                self.warnings += (f"{where}: a row with nothing to compare matches nothing.",)
        self.record_of = [np.full(len(texts.ids), -1) for texts in lists]
        for record_of, records in zip(self.record_of, self.sides, strict=True):
            for record in records.tolist():
                record_of[self.copies[record]] = record
        self.is_stored = np.array([rows[0] < scope.stored for rows in self.copies], bool)
        columns = zip(self.pairings, cells, weighted_grams(cells), strict=True)
        self.fields = [Field(str(name), its, vectors, encode) for name, its, vectors in columns]
        numbers: dict[tuple[str, ...], int] = {}
        keys = (tuple(map(identity, record)) for record in zip(*cells, strict=True))
        self._contents = np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
        self._filled = np.column_stack([field.is_filled for field in self.fields])
        brevity = brevities(self.fields)
        self._telling = brevity * [field.weight for field in self.fields]
        self._wholes, self._parts = self._whole_rows(np.sqrt(brevity))
        given = scope.pairs
        pairs = np.sort(
            self._propose(neighbours, progress) if given is None else self.records(given)
        )
        is_pair = (pairs[:, 0] >= 0) & (pairs[:, 0] != pairs[:, 1])
        self.candidates = self.compare(np.unique(pairs[is_pair], axis=0))
        self.weights = self._telling * self._reliability()

    def records(self, pairs: Sequence[RowPair]) -> Array:
        """(pair, side), with -1 for a blank row."""
        a, b = np.array(pairs, int).reshape(-1, 2).T
        return np.column_stack([self.record_of[0][a], self.record_of[-1][b]])

    def compare(self, pairs: Array) -> Compared:
        cosines = np.column_stack([dots(f.vectors, f.vectors, pairs) for f in self.fields])
        agreements = [
            f.agreement(pairs, its) for f, its in zip(self.fields, cosines.T, strict=True)
        ]
        whole = dots(self._wholes, self._wholes, pairs)
        in_place = (self._parts[pairs].prod(axis=1) * cosines).sum(axis=1)
        misplaced = np.clip((whole - in_place) / _MISPLACED, 0, 1)
        return Compared(pairs, np.column_stack(agreements), whole, misplaced)

    def scores(self, compared: Compared, weights: Array) -> Array:
        """From 0 to 1: the weighted mean agreement of the fields that both rows have."""
        pairs, agreements, whole, misplaced = compared
        if not len(pairs):
            return np.zeros(0)
        usual = min(np.median(self._filled[side] @ weights) for side in self.sides)
        known = np.maximum(~np.isnan(agreements) @ weights, max(_LEAST_COVER * usual, 1e-9))
        are_copies = np.equal(*self._contents[pairs].T)
        mean = np.nan_to_num(agreements) @ weights / known
        mean += misplaced * np.maximum(whole - mean, 0)
        scores: Array = np.minimum(mean, np.where(are_copies, 1, _ALMOST)).round(6)
        return scores

    def _whole_rows(self, damping: Array) -> tuple[Sparse, Array]:
        """Each record as one vector, whichever fields its words are in; and each cell's part."""
        sizes = np.column_stack([field.norms for field in self.fields]) * damping
        total = sum(scaled(f.vectors, its) for f, its in zip(self.fields, sizes.T, strict=True))
        return unit(total), sizes / np.maximum(norms(total), 1e-9)[:, None]

    def _propose(self, neighbours: int, progress: Progress) -> Array:
        by_weight = unit(
            sum(f.vectors * w for f, w in zip(self.fields, self._telling, strict=True))
        )
        vectors, found = unit(by_weight + self._wholes), [np.empty((0, 2), int)]
        for asking, asked in zip(self.sides, self.sides[::-1], strict=True):
            near = nearest(vectors, asking, asked, neighbours + (len(self.sides) == 1))
            found += counted(near, "Finding candidates", progress, len(asking))
            found += (field.nearest_in_meaning(asking, asked) for field in self.fields)
        order = np.argsort(self._contents, kind="stable")
        found.append(np.column_stack([order[:-1], order[1:]])[np.diff(self._contents[order]) == 0])
        return np.concatenate(found)

    def _reliability(self) -> Array:
        """How well each field agrees in the surest pairs. A row number or a timestamp does not."""
        pairs, agreements, *_ = self.candidates
        joins = best_partners(pairs, self.scores(self.candidates, self._telling), len(self.copies))
        surest = np.argsort(joins.rivals - 2 * joins.scores, kind="stable")[: len(joins.pairs) // 5]
        key = np.array([len(self.copies), 1])
        sure = agreements[np.searchsorted(pairs @ key, joins.pairs[surest] @ key)]
        total = np.nansum(sure, axis=0) + _USUAL_AGREEMENT * _IMAGINED_PAIRS
        reliability: Array = total / ((~np.isnan(sure)).sum(axis=0) + _IMAGINED_PAIRS)
        return reliability


def _joined(columns: Sequence[Sequence[str]]) -> list[str]:
    return [" ".join(filter(str.strip, cells)) for cells in zip(*columns, strict=True)]


def _copies(columns: Sequence[Sequence[str]]) -> list[list[int]]:
    rows_of: dict[tuple[str, ...], list[int]] = {}
    for row, cells in enumerate(zip(*columns, strict=True)):
        if any(map(words_of, cells)):
            rows_of.setdefault(tuple(map(identity, cells)), []).append(row)
    return list(rows_of.values())


def unused_columns(texts: TextList, pairings: Sequence[Pairing], side: int) -> Iterator[str]:
    if unused := [c for c in texts.text_columns if not any(c in p[side] for p in pairings)]:
        yield (
            f"{texts.table.name}: nothing in the other table is like "
            f"{', '.join(map(repr, unused))}, so it is not compared. To have a column "
            "compared, give it the same name in both."
        )
