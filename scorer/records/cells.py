"""A column's cells as numbered values, so that each distinct value is read and compared once."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from indexer.arrays import Array
from scorer.text.values import Value, ValueKind, kind_of, read_column

BLANK = 0
"""The number of an empty cell or a placeholder."""

_FEWEST_FOR_A_RANGE = 10


class Cells(NamedTuple):
    kind: ValueKind
    kinds: list[ValueKind]
    """This and the next three are the values' parts, by number. Apart, they are quick to send."""
    keys: list[str]
    details: list[str]
    magnitudes: Array
    texts: list[str]
    """Each value as it was first written."""
    numbers: Array
    """Each row's value."""
    spellings: Array
    """For each row, a number that it shares only with cells that are written exactly alike."""

    @classmethod
    def read(cls, parts: Sequence[Sequence[str]]) -> Self:
        """The parts lie end to end. Each is from a table with its own day order and marks."""
        cells = [cell for part in parts for cell in part]
        kind = kind_of(cells)
        values = [value for part in parts for value in read_column(part, kind).values]
        unknown = _unknown_zeros(values)
        number_of, spelling_of = dict[tuple[str, str], int](), dict[str, int]()
        distinct, texts, numbers = [Value(kind, "")], [""], []
        for cell, value in zip(cells, values, strict=True):
            if value is None or not value.key or (unknown and value.magnitude == 0):
                numbers.append(BLANK)
                continue
            numbers.append(number := number_of.setdefault(value[1:3], len(distinct)))
            if number == len(distinct):
                distinct.append(value)
                texts.append(cell)
        spellings = [spelling_of.setdefault(cell.strip(), len(spelling_of)) for cell in cells]
        kinds, keys, details, magnitudes = map(list, zip(*distinct, strict=True))
        rows = np.array(numbers, int), np.array(spellings, int)
        return cls(kind, kinds, keys, details, np.array(magnitudes), texts, *rows)

    def value(self, number: int) -> Value:
        magnitude = self.magnitudes.item(number)
        return Value(self.kinds[number], self.keys[number], self.details[number], magnitude)

    def only(self, rows: Array) -> Self:
        return self._replace(numbers=self.numbers[rows], spellings=self.spellings[rows])

    def counts(self) -> Array:
        """How many rows have each value."""
        return np.bincount(self.numbers[self.numbers != BLANK], minlength=len(self.keys))

    def comparable(self) -> list[str]:
        """Each value in the one spelling under which it is looked for."""
        return self.texts if self.kind in (ValueKind.TEXT, ValueKind.LIST) else self.keys


def _unknown_zeros(values: Sequence[Value | None]) -> bool:
    """Whether 0 stands for "not known", as in coordinates that otherwise lie far from 0."""
    sizes = np.array([abs(v.magnitude) for v in values if v and v.kind is ValueKind.AMOUNT])
    is_like_money = np.allclose(sizes, sizes.round(2), rtol=0)  # a free ticket really costs 0
    if len(np.unique(sizes)) <= _FEWEST_FOR_A_RANGE or sizes.all() or is_like_money:
        return False
    low, high = np.quantile(sizes[sizes > 0], [0.25, 0.75])
    return bool(low > 2 * (high - low))
