"""A match between records, and a dropped record, each with what its columns say."""

from dataclasses import dataclass

from scorer.matching.deduplication import Duplicate
from scorer.matching.matches import Match


@dataclass(frozen=True)
class ByColumn:
    agreed: tuple[str, ...]
    differed: tuple[str, ...]
    """A column that is empty in either row is in neither list."""
    agreement: dict[str, float]
    """From 0 to 1, for each column that both rows have."""
    confidence: float
    """The estimated chance that the rows are one thing. It is 1 or 0 if a person has decided."""


@dataclass(frozen=True)
class RecordMatch(ByColumn, Match):
    pass


@dataclass(frozen=True)
class RecordDuplicate(ByColumn, Duplicate):
    pass
