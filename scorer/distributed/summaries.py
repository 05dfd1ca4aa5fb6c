"""What a job on Dask tells its caller. The rows themselves are in its folders."""

from dataclasses import dataclass

from scorer.matching.matches import Cut


@dataclass(frozen=True)
class PairsSummary:
    rows: int
    """In the list, or in both."""
    pairs: int
    unmatched: int
    """The rows that are in no pair whose decision is a match."""
    warnings: tuple[str, ...]
    cut: Cut | None = None
    """For records."""


@dataclass(frozen=True)
class DedupeSummary:
    kept: int
    dropped: int
    warnings: tuple[str, ...]
    cut: Cut | None = None
    """For records."""
