"""The one parser of values: amounts, dates, codes and lists, however they are written."""

from scorer.text.values.amounts import read_amount
from scorer.text.values.codes import read_code
from scorer.text.values.columns import Column, kind_of, read_column
from scorer.text.values.dates import read_date
from scorer.text.values.placeholders import is_placeholder
from scorer.text.values.value import Value, ValueKind

__all__ = [
    "Column",
    "Value",
    "ValueKind",
    "is_placeholder",
    "kind_of",
    "read_amount",
    "read_code",
    "read_column",
    "read_date",
]
