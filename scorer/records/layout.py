"""Pairing the columns of two tables that hold the same information."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from scorer.records.cells import Cells
from scorer.records.fields import closeness
from scorer.records.grams import Search, dots, grams_of, unit, weighted_grams
from scorer.text.values import ValueKind

ByColumn = Mapping[str, Sequence[str]]
"""A table's cells, by column."""

_ASKED, _SEEDS, _SHARPNESS = 1000, 100, 8
_ALIKE, _GAIN = 0.15, 0.02
_NEARLY_ALL = 0.9


class Pairing(NamedTuple):
    left: list[str]
    right: list[str]

    def __str__(self) -> str:
        left, right = "+".join(self.left), "+".join(self.right)
        return left if left == right else f"{left}/{right}"


def paired_columns(left: ByColumn, right: ByColumn) -> list[Pairing]:
    """Columns pair by name, and the rest by what they hold in the rows that are most alike."""
    named = {column.strip().casefold(): column for column in right}
    found = [
        Pairing([column], [named.pop(key)])
        for column in left
        if (key := column.strip().casefold()) in named
    ]
    if len(found) == len(left) == len(right):
        return found
    seeds = _Seeds(left, right)
    ours, theirs = _unpaired(left, found, 0), _unpaired(right, found, 1)
    alike = np.array([[seeds.alike(Pairing([a], [b])) for b in theirs] for a in ours])
    alike = alike.reshape(len(ours), len(theirs))
    for a, b in zip(*linear_sum_assignment(alike, maximize=True), strict=True):
        if alike[a, b] >= _ALIKE:
            found.append(Pairing([ours[a]], [theirs[b]]))
    for side, table in enumerate((left, right)):
        for column in _unpaired(table, found, side):
            wider = [_with(pairing, side, column, list(table)) for pairing in found]
            gains = [seeds.alike(w) - seeds.alike(p) for w, p in zip(wider, found, strict=True)]
            if max(gains, default=0) > _GAIN:
                best = int(np.argmax(gains))
                found[best] = wider[best]
    # With no true matches, only columns such as the town are seen to pair. Those cannot tell rows
    # apart, so the remaining columns are compared as one field.
    rest = Pairing(_unpaired(left, found, 0), _unpaired(right, found, 1))
    if all(rest) and not any(_singles_out(t, found, side) for side, t in enumerate((left, right))):
        found.append(rest)
    return found


def _singles_out(table: ByColumn, found: Sequence[Pairing], side: int) -> bool:
    """Whether the paired columns tell nearly all of the table's distinct rows apart."""
    paired = zip(*(table[column] for pairing in found for column in pairing[side]), strict=True)
    return len(set(paired)) > _NEARLY_ALL * len(set(zip(*table.values(), strict=True)))


def _unpaired(table: ByColumn, found: Sequence[Pairing], side: int) -> list[str]:
    return [column for column in table if not any(column in pairing[side] for pairing in found)]


def _with(pairing: Pairing, side: int, column: str, order: list[str]) -> Pairing:
    sides = [pairing.left, pairing.right]
    sides[side] = sorted([*sides[side], column], key=order.index)
    return Pairing(*sides)


class _Seeds:
    """The pairs of rows that are most alike when their columns are ignored."""

    def __init__(self, left: ByColumn, right: ByColumn) -> None:
        sizes = [len(next(iter(table.values()))) for table in (left, right)]
        # Each column gets blanks for the rows of the other table, so that all have one length.
        columns = [Cells.read([cells, [""] * sizes[1]]) for cells in left.values()]
        columns += [Cells.read([[""] * sizes[0], cells]) for cells in right.values()]
        grams = weighted_grams(
            [grams_of(c.comparable()) for c in columns], [c.counts() for c in columns]
        )
        vectors = [unit(its)[cells.numbers] for its, cells in zip(grams, columns, strict=True)]
        names = [(side, name) for side, table in enumerate((left, right)) for name in table]
        self._vectors = dict(zip(names, vectors, strict=True))
        self._amounts = {
            name: cells.magnitudes[cells.numbers]
            for name, cells in zip(names, columns, strict=True)
            if cells.kind is ValueKind.AMOUNT
        }
        rows = unit(sum(vectors[1:], vectors[0]))
        asking = np.arange(sizes[0])[:: sizes[0] // _ASKED + 1]
        near = Search(rows, asking, np.arange(*np.cumsum(sizes))).nearest(1)
        pairs = np.array([(a, b) for a, best, _ in near for b in best], int).reshape(-1, 2)
        alike = dots(rows, pairs)
        best = np.argsort(-alike, kind="stable")[:_SEEDS]
        # If few rows have a partner, only the very best pairs are true.
        self._pairs, self._weights = pairs[best], alike[best].astype(float) ** _SHARPNESS

    def alike(self, pairing: Pairing) -> float:
        ours, theirs = (
            self._amounts.get((side, "+".join(its))) for side, its in enumerate(pairing)
        )
        if ours is not None and theirs is not None:
            close = closeness(ours[self._pairs[:, 0]], theirs[self._pairs[:, 1]])
            return float(
                np.nan_to_num(close) ** 4 @ self._weights / max(self._weights.sum(), 1e-30)
            )
        left, right = (
            unit(sum(self._vectors[side, column][self._pairs[:, side]] for column in columns))
            for side, columns in enumerate(pairing)
        )
        filled = (np.diff(left.indptr) * np.diff(right.indptr) > 0) @ self._weights
        total = left.multiply(right).sum(axis=1) @ self._weights
        return float(total / max(filled, self._weights.sum() / 5, 1e-30))
