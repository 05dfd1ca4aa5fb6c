"""What a search for matches looks for, and how hard."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from indexer.arrays import Array
from indexer.errors import InputError
from scorer.decision import THRESHOLD, check_threshold
from scorer.engine.results import Result

_FAR_BELOW = 1.0


@dataclass(frozen=True)
class Block:
    """What is known of distinct texts that are one of the overlapping blocks of a longer list."""

    vectors: Array
    """From `search_vectors`, in the order of the rows."""
    owns: Callable[[Array], Array]
    """Given (pair, side) rows, tells which pairs no other block will score."""


@dataclass(frozen=True)
class SearchOptions:
    threshold: float
    neighbours: int
    exhaustive: bool
    """Whether to score all of each text's neighbours, however unlikely they are to match."""
    with_doubts: bool = True
    """Whether a pair that reaches the threshold counts even if it is in conflict or unreadable."""
    block: Block | None = None
    """Set by the jobs that run on Dask, so that no work is done twice."""
    is_cut_free: bool = field(default=False, repr=False)
    """Whether the caller gave no threshold, so that the data or a person's decisions may set it."""
    is_strict: bool = False
    """Whether only texts whose relation is `same` are merged."""

    @classmethod
    def of(
        cls,
        threshold: float | None,
        neighbours: int,
        exhaustive: bool,
        with_doubts: bool = True,
        strict: bool = False,
    ) -> Self:
        if strict and with_doubts:
            raise InputError(
                "--strict merges only rows that say the same, so it cannot go with "
                "--merge-conflicts. Leave one out."
            )
        least = THRESHOLD if threshold is None else threshold
        return cls(
            least,
            neighbours,
            exhaustive,
            with_doubts,
            is_cut_free=threshold is None,
            is_strict=strict,
        )

    def __post_init__(self) -> None:
        check_threshold(self.threshold)
        if self.neighbours < 1:
            raise InputError(f"The number of neighbours is {self.neighbours}. Give at least 1.")

    def counts(self, result: Result) -> bool:
        return self.worth(result) >= self.threshold

    def worth(self, result: Result) -> float:
        """The score, lowered if the pair can never count, so that the search avoids its like."""
        if self.with_doubts or not result.has_doubts(self.is_strict):
            return result.score
        return min(result.score, self.threshold - _FAR_BELOW)
