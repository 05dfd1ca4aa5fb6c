"""A match between records, and a dropped record, each with what its columns say."""

from dataclasses import dataclass
from typing import Any

from scorer.decision import Decision
from scorer.matching.answers import Answer, Hit
from scorer.matching.deduplication import AgainstCollection, Duplicate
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


@dataclass(frozen=True)
class StoredRecordDuplicate(AgainstCollection, RecordDuplicate):
    pass


@dataclass(frozen=True)
class RecordHit(ByColumn, Hit):
    decision: Decision
    """What `pairs` would say of the query and this record."""

    def __post_init__(self) -> None:
        """The threshold of records is chosen from the data, so the decision is given."""


@dataclass(frozen=True)
class RecordAnswer(RecordHit, Answer):
    pass


def by_column(result: ByColumn) -> dict[str, Any]:
    return {name: getattr(result, name) for name in ByColumn.__annotations__}
