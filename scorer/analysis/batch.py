"""A batch of pairs over one analysis, and the sums that feature groups take over it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from indexer.arrays import Array, offsets_of, unit_rows
from indexer.threads import cached_property
from scorer.analysis.texts import Analysis, Resources
from scorer.text import Pair
from scorer.text.spans import tidy
from scorer.text.wrappers import Cores, cores_of

Value = TypeVar("Value")
Held_co = TypeVar("Held_co", covariant=True)


class _PerText(Protocol[Held_co]):
    def __getitem__(self, text: int, /) -> Held_co: ...


class Pairs:
    """Pairs of texts that are not blank.

    A pair has two *sides*. An array *over sides' words* has the words of pair 0's first side,
    then its second, then pair 1's. `total` and `mean` reduce one to the shape (pair, side).
    """

    def __init__(self, pairs: Sequence[Pair], resources: Resources) -> None:
        self.given = pairs
        self.cores = [(cores_of if resources.reads_cores else Cores.whole)(*pair) for pair in pairs]
        """The part of each pair that is analysed."""
        # One spelling and one order for each pair, so that not even rounding can depend on them.
        neat = [sorted(tidy(core.text) for core in cores.excerpts) for cores in self.cores]
        number_of: dict[str, int] = {}
        self.sides = np.array([[number_of.setdefault(t, len(number_of)) for t in p] for p in neat])
        """(pair, side): the number of each text in the analysis."""
        self.analysis = Analysis(list(number_of), resources)
        self.is_spared = np.zeros(len(pairs), bool)
        """The pairs that the judge need not read. Set it before the judge is asked."""
        self._shared: dict[object, Any] = {}

    def __len__(self) -> int:
        return len(self.sides)

    def shared(self, work: Callable[["Pairs"], Value]) -> Value:
        """`work(self)`, done once however many feature groups ask."""
        if work not in self._shared:
            self._shared[work] = work(self)
        value: Value = self._shared[work]
        return value

    def each(self, per_text: _PerText[Value]) -> Iterator[tuple[Value, Value]]:
        """For each pair, its two texts' values."""
        return ((per_text[first], per_text[second]) for first, second in self.sides.tolist())

    def each_way(self, per_text: _PerText[Value]) -> Iterator[tuple[Value, Value]]:
        """For each side, its own text's value and the other side's."""
        for first, second in self.each(per_text):
            yield first, second
            yield second, first

    @cached_property
    def lengths(self) -> Array:
        """(pair, side): how many words."""
        lengths: Array = np.diff(self.analysis.word_offsets)[self.sides]
        return lengths

    @cached_property
    def offsets(self) -> Array:
        """Where each side starts in an array over sides' words."""
        return offsets_of(self.lengths.ravel())

    @cached_property
    def positions(self) -> Array:
        """Over sides' words: each one's place in its text, from 0."""
        return np.arange(self.offsets[-1]) - self.spread(self.offsets[:-1])

    @cached_property
    def words(self) -> Array:
        """Over sides' words: each one's row in the analysis's arrays over words."""
        rows: Array = self.positions + self.spread(self.analysis.word_offsets[self.sides])
        return rows

    def spread(self, per_side: Array) -> Array:
        """Give each word its side's value."""
        return np.repeat(per_side.ravel(), self.lengths.ravel())

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self.offsets[:-1], dtype=np.float64).reshape(-1, 2)

    def greatest(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.offsets[:-1]).reshape(-1, 2)

    def mean(self, values: Array, weights: Array, otherwise: float = 0) -> Array:
        """The weighted mean of each side, or `otherwise` where nothing has weight."""
        prior = 1e-6
        means: Array = (self.total(values * weights) + prior * otherwise) / (
            self.total(weights) + prior
        )
        return means


def cosine(sides: Array) -> Array:
    """The cosine between the two sides of (pair, side, ..., width) vectors."""
    units = unit_rows(sides)
    cosines: Array = np.einsum("...i,...i->...", units[:, 0], units[:, 1])
    return cosines
