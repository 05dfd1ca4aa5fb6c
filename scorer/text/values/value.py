"""What a piece of text stands for, apart from how it is written."""

from enum import StrEnum
from math import nan
from typing import NamedTuple


class ValueKind(StrEnum):
    AMOUNT = "number"
    DATE = "date"
    CODE = "code"
    DOI = "doi"
    LIST = "list"
    TEXT = "text"


class Value(NamedTuple):
    kind: ValueKind
    key: str
    """The same for every spelling of the value."""
    detail: str = ""
    """A part that one spelling may leave out: a currency, a time of day, or a country code."""
    magnitude: float = nan
    """An amount in its base unit, or a date in days, so that values can be ordered."""

    def agrees_with(self, other: "Value") -> bool:
        """5 agrees with $5 and with €5, but those two do not agree with each other."""
        details = {self.detail, other.detail} - {""}
        return self.key == other.key and len(details) <= 1
