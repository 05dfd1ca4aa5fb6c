"""Reading a column of cells. Unambiguous cells, such as 25/04/2024, show how to read the rest."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import time
from functools import partial
from typing import NamedTuple

from scorer.text.identity import identity
from scorer.text.values.amounts import read_amount, shown_decimal_mark
from scorer.text.values.codes import read_code
from scorer.text.values.dates import read_date, shown_day_first
from scorer.text.values.placeholders import is_placeholder
from scorer.text.values.value import Value, ValueKind

Reader = Callable[[str], Value | None]

_SAMPLE = 500
_MOST = 0.75
"""A column is of a kind if over this share of its distinct cells are."""
_SOME = 0.1
"""If this share of cells have a unit, a currency or a decimal mark, the plain numbers are amounts
too. If this share are lists, the other cells are lists of one item."""
_BARE_NUMBER = re.compile(r"\+?[\d ]+(?:\.0)?")
_LIST_SEPARATOR = re.compile(r"\s*(?:[;|]|\*\*+|,(?!\d{3}\b))\s*")


class Column(NamedTuple):
    kind: ValueKind
    values: list[Value | None]
    """One for each cell, with None for a blank or a placeholder."""


def read_column(cells: Sequence[str], kind: ValueKind | None = None) -> Column:
    """A cell that is not of the column's kind is read as text, so that it still counts."""
    filled = [cell for cell in dict.fromkeys(cells) if not is_placeholder(cell)]
    kind = kind or kind_of(filled)
    read = _reader(kind, filled)
    values = {cell: read(cell) or Value(ValueKind.TEXT, identity(cell)) for cell in filled}
    # Spreadsheets and databases give midnight to dates that have no time.
    if {value.detail for value in values.values()} - {""} == {time().isoformat()}:
        values = {cell: value._replace(detail="") for cell, value in values.items()}
    if (
        kind is not ValueKind.TEXT
    ):  # among dates or codes, this word can only mean that there is none
        values = {cell: value for cell, value in values.items() if value.key != "none"}
    return Column(kind, list(map(values.get, cells)))


def kind_of(cells: Iterable[str]) -> ValueKind:
    filled = sorted(cell for cell in set(cells) if not is_placeholder(cell))
    sample = filled[:: len(filled) // _SAMPLE + 1]

    def share(holds: Callable[[str], object]) -> float:
        return sum(map(bool, map(holds, sample))) / max(len(sample), 1)

    if share(read_date) > _MOST:
        return ValueKind.DATE
    # Whole numbers such as years and postcodes are codes: being near says nothing about them.
    is_marked = share(lambda cell: not _BARE_NUMBER.fullmatch(cell.strip())) > _SOME
    if is_marked and share(_looks_like_amount) > _MOST and share(read_amount) > _MOST:
        return ValueKind.AMOUNT
    items = [len(item.split()) == 1 for cell in sample for item in _items(cell)]
    if share(lambda cell: len(_items(cell)) > 2) > _SOME and sum(items) > _MOST * len(items):
        return ValueKind.LIST
    if share(read_code) > _MOST:
        has_dois = (
            share(lambda cell: (code := read_code(cell)) and code.kind is ValueKind.DOI) > _MOST
        )
        return ValueKind.DOI if has_dois else ValueKind.CODE
    return ValueKind.TEXT


def _reader(kind: ValueKind, cells: Sequence[str]) -> Reader:
    if kind is ValueKind.DATE:
        orders = set(map(shown_day_first, cells)) - {None}
        return partial(read_date, day_first=orders.pop() if len(orders) == 1 else None)
    if kind is ValueKind.AMOUNT:
        marks = Counter(filter(None, map(shown_decimal_mark, cells)))
        return partial(read_amount, decimal_mark="," if marks[","] > marks["."] else ".")
    if kind in (ValueKind.CODE, ValueKind.DOI):
        international = (read_code(cell) for cell in cells if "+" in cell[:2])
        countries = {code.detail for code in international if code} - {""}
        return partial(read_code, countries=countries)
    return _read_list if kind is ValueKind.LIST else lambda _: None


def _looks_like_amount(cell: str) -> bool:
    """A quick test, which spares most columns of text the loading of the units."""
    return bool(re.fullmatch(r"\D{0,6}\d[\d.,' ]*\S{0,13}\)?", cell.strip()))


def _read_list(cell: str) -> Value:
    return Value(ValueKind.LIST, "\n".join(sorted(set(map(identity, _items(cell))))))


def _items(cell: str) -> list[str]:
    items = (item.strip("\"' ") for item in _LIST_SEPARATOR.split(cell.strip(" []{}")))
    return list(filter(None, items))
