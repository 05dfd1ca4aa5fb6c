from datetime import date, datetime
from decimal import Decimal
from itertools import combinations

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from scorer.text.values import ValueKind, is_placeholder, read_amount, read_column, read_date

LOCALES = st.sampled_from(["en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "pt_BR"])


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("number", ["1,299.50", "1.299,50 €", "1299.5", "1 299,50 EUR", "1.2995E+03", "€1'299.50"]),
        ("number", ["-39.90", "(39.90)", "39.90-", "\u221239.9", "-$39.90", "$-39.90"]),
        ("number", ["1.5 kg", "1500 g", "1500g", "1.5 KG", "1,5 kilograms"]),
        ("number", ["2 kW", "2000 W", "2 KW"]),
        ("number", ["0.5", ".5", "0,50", "\u0660\u066b\u0665"]),
        ("date", ["2024-03-15 00:00:00", "15.03.2024", "March 15th, 2024", "15-MAR-24"]),
        ("date", ["20240315", "Fri, 15 Mar 2024", "15. März 2024", "2024年3月15日", "2024/3/15"]),
        ("date", ["2024-03-15T14:30:00Z", "2024-03-15 15:30+01:00", "15 March 2024 2:30 pm"]),
        ("code", ["KX-TG6700", "kxtg 6700", "KX/TG-6700"]),
        ("code", ["00501", "501", "501.0", "501."]),
        ("code", ["07700 900101", "+44 7700 900101", "0044 7700 900101", "+44 (0)7700 900101"]),
        ("code", ["(202) 555-0134", "+12025550134", "1-202-555-0134", "202.555.0134"]),
        ("code", ["https://www.example.org/a/", "http://example.org/a", "www.example.org/a"]),
        ("code", ["Ann@Example.org", "mailto:ann@example.org"]),
        ("doi", ["10.5555/a.1", "https://doi.org/10.5555/a.1", "doi:10.5555/A.1"]),
        ("list", ["red; blue; green", "green|red|blue", '["blue", "green", "red"]']),
    ],
)
def test_every_spelling_gives_one_value(kind, cells):
    column = read_column(cells)
    assert column.kind == kind
    assert all(a.agrees_with(b) for a, b in combinations(column.values, 2)), column.values


@pytest.mark.parametrize(
    "cells",
    [
        ["39.90", "-39.90", "3990", "399.0", "39.91"],
        ["$5.00", "€5.00", "5 GBP", "5%", "5 kg", "5 g"],
        ["5 mW", "5 MW", "5 Mb", "5 MB"],
        ["1/12/2024", "11/2/2024", "03/04/2024", "04/03/2024", "25/04/2024"],
        ["2024-03-05 01:00", "2024-03-05 02:00", "2024-03-05 01:00:01", "2024-03-05 01:00+02:00"],
        ["1-23", "12-3", "123", "1.2.3"],
        ["192.168.10.116", "192.168.101.16", "12-345-678", "123-45-678"],
        ["bit.ly/3aBcD", "bit.ly/3AbCd"],
        ["2000", "(2000)", "-2000", *map(str, range(30))],
        ["0.2 dB/km", "0.3 dB/km", "1e+999", "3 dB"],
        ["None", "Penicillin"],
        ["10.1.11.1", "10.11.1.1", "101.1.1.1"],
        ["+1 202 555 0134", "+44 202 555 0134", "+1 202 555 0135"],
        ["9007199254740993", "9007199254740992"],
        ["A", "A-", "A+", "No", "Yes"],
    ],
)
def test_neighbouring_values_stay_apart(cells):
    values = read_column(cells).values
    assert not any(a.agrees_with(b) for a, b in combinations(values, 2)), values


def test_a_columns_clear_cells_settle_its_ambiguous_ones():
    assert read_column(["03/04/2024", "25/04/2024"]).values[0].key == "2024-04-03"
    assert read_column(["03/04/2024", "04/25/2024"]).values[0].key == "2024-03-04"
    assert read_column(["1.500", "12,50"]).values[0].magnitude == 1500
    assert read_column(["1.500", "12.50"]).values[0].magnitude == 1.5


def test_a_date_whose_order_nothing_shows_agrees_with_neither_reading():
    unclear, *others = read_column(["03/04/2024", "2024-03-04", "2024-04-03"]).values
    assert not any(map(unclear.agrees_with, others))


@pytest.mark.parametrize(
    "cell",
    ["", " ", "N/A", "#REF!", "NULL", "--", "Unknown Unknown", "No Name", "none@example.org"],
)
def test_a_placeholder_is_a_blank(cell):
    assert read_column([cell, "000-000-0000", "x1"]).values[:2] == [None, None]


@pytest.mark.parametrize("cell", ["No", "0", "0.00", "Nat", "XXXL", "No Doubt", "999", "Nana", "+"])
def test_a_value_is_no_placeholder(cell):
    assert not is_placeholder(cell)


def test_names_and_addresses_are_text():
    assert read_column(["12 Mill Road", "4 Abbey Lane", "Blue Door Cafe"]).kind is ValueKind.TEXT


@given(st.integers(-(10**11), 10**11), st.sampled_from(["USD", "EUR", "GBP"]), LOCALES)
def test_money_is_read_as_any_country_writes_it(cents, currency, locale):
    written = format_currency(Decimal(cents) / 100, currency, locale=locale)
    assert read_amount(written).magnitude == cents / 100


@given(st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.sampled_from(["long", "medium"]), LOCALES)
def test_a_date_is_read_as_any_country_writes_it(day, length, locale):
    written = format_date(day, length, locale=locale)
    assert read_date(written, day_first=True).key == day.isoformat()


@given(st.lists(st.text("0123456789 .,-+/:()$%eEkgmMTz°@*", max_size=14) | st.text(max_size=9)))
def test_any_cells_can_be_read_as_any_kind(cells):
    for kind in ValueKind:
        assert len(read_column(cells, kind).values) == len(cells)


def test_dates_are_ordered_by_their_times_too():
    early, late = read_column(["2024-03-05 06:00", "2024-03-05 18:00"]).values
    assert (early.magnitude, late.magnitude - early.magnitude) == (
        datetime(2024, 3, 5).toordinal() + 0.25,
        0.5,
    )
