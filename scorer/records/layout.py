"""Which columns of one table hold what which columns of the other hold."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from indexer.arrays import Array
from scorer.records.grams import dots, nearest, unit, vectors_of
from scorer.records.kinds import Kind, amount_of, closeness, days_of, kind_of

Cells = Mapping[str, Sequence[str]]
"""A table's cells, by column."""

_ASKED, _SEEDS, _SHARPNESS = 1000, 100, 8
_ALIKE, _GAIN = 0.15, 0.02


class Pairing(NamedTuple):
    left: list[str]
    right: list[str]

    def __str__(self) -> str:
        left, right = "+".join(self.left), "+".join(self.right)
        return left if left == right else f"{left}/{right}"


def paired_columns(left: Cells, right: Cells) -> list[Pairing]:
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
    return found or [Pairing(list(left), list(right))]


def _unpaired(table: Cells, found: Sequence[Pairing], side: int) -> list[str]:
    return [column for column in table if not any(column in pairing[side] for pairing in found)]


def _with(pairing: Pairing, side: int, column: str, order: list[str]) -> Pairing:
    sides = [pairing.left, pairing.right]
    sides[side] = sorted([*sides[side], column], key=order.index)
    return Pairing(*sides)


class _Seeds:
    """The pairs of rows that are most alike when their columns are ignored."""

    def __init__(self, left: Cells, right: Cells) -> None:
        sizes = [len(next(iter(table.values()))) for table in (left, right)]
        padded = [[*_spelt(*column), *[""] * sizes[1]] for column in left.items()]
        padded += [[*[""] * sizes[0], *_spelt(*column)] for column in right.items()]
        vectors = vectors_of(padded)
        self._columns = [
            dict(zip(left, vectors, strict=False)),
            dict(zip(right, vectors[len(left) :], strict=True)),
        ]
        self._amounts: list[dict[tuple[str, ...], Array]] = [
            {
                (column,): np.array(list(map(amount_of, cells)), float)
                for column, cells in table.items()
                if kind_of(column, cells) is Kind.NUMBER
            }
            for table in (left, right)
        ]
        rows = unit(sum(vectors[1:], vectors[0]))
        asking = np.arange(sizes[0])[:: sizes[0] // _ASKED + 1]
        pairs: Array = np.concatenate(
            [np.empty((0, 2), int), *nearest(rows, asking, np.arange(*np.cumsum(sizes)), 1)]
        )
        alike = dots(rows, rows, pairs)
        best = np.argsort(-alike, kind="stable")[:_SEEDS]
        # If few rows have a partner, only the very best pairs are true.
        self._pairs, self._weights = pairs[best], alike[best].astype(float) ** _SHARPNESS

    def alike(self, pairing: Pairing) -> float:
        ours, theirs = (self._amounts[side].get(tuple(its)) for side, its in enumerate(pairing))
        if ours is not None and theirs is not None:
            close = closeness(ours[self._pairs[:, 0]], theirs[self._pairs[:, 1] - len(ours)])
            return float(
                np.nan_to_num(close) ** 4 @ self._weights / max(self._weights.sum(), 1e-30)
            )
        left, right = (
            unit(sum(self._columns[side][column][self._pairs[:, side]] for column in columns))
            for side, columns in enumerate(pairing)
        )
        filled = (np.diff(left.indptr) * np.diff(right.indptr) > 0) @ self._weights
        total = left.multiply(right).sum(axis=1) @ self._weights
        return float(total / max(filled, self._weights.sum() / 5, 1e-30))


def _spelt(heading: str, cells: Sequence[str]) -> Sequence[str]:
    """Dates and amounts in one spelling, so that they are found under any other."""
    kind = kind_of(heading, cells)
    if kind is Kind.DATE:
        return [" ".join(f"{day:%Y%m%d}" for day in sorted(days_of(cell))) for cell in cells]
    if kind is Kind.NUMBER:
        return [f"{amount:.0f}" if (amount := amount_of(cell)) else "" for cell in cells]
    return cells
