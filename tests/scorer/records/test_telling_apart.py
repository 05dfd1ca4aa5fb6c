"""Different things stay apart, and duplicates among them are still found."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from distinct_tables import MAKERS, made_up
from people import people, with_typos
from scorer import Columns, Scorer
from tools.benchmark.distinct import with_rows_entered_again
from tools.benchmark.people import made_up_people
from tools.benchmark.records import Case, read_case
from tools.gold import DATA

ALL = Columns(all_columns=True)
CASES = DATA.parent / "cases" / "tables"
EXPECTED = CASES / "expected.jsonl"


def ids(matches):
    return {(match.left, match.right) for match in matches if match.decision == "match"}


def traced(result):
    return {(row.id, row.kept) for row in result.dropped}


@pytest.mark.parametrize("name", MAKERS)
def test_only_the_rows_that_were_entered_again_are_dropped(fast, name):
    table, entered = with_rows_entered_again(made_up(name, seed=1), seed=1)
    found = traced(fast.dedupe(table, columns=ALL))
    # In a survey, one person's answers may by chance be another's with one left out.
    assert len(found - entered) <= (name == "survey")
    # A row that lost the one cell which told it from its neighbours cannot be traced.
    assert len(found) >= 2 / 3 * len(entered)


@pytest.mark.parametrize("name", ["orders", "order_lines", "variants_in_the_title", "models"])
@pytest.mark.parametrize("shared", [0, 20])
def test_two_exports_match_only_in_the_rows_that_both_have(fast, name, shared):
    table = made_up(name, seed=1).sample(frac=1, random_state=0).astype(str)
    table.insert(0, "id", [f"R{number}" for number in range(len(table))])
    middle = len(table) // 2
    ours, theirs = table[:middle], table[middle - shared :].map(str.upper)
    expected = {(key, key) for key in ours.id[middle - shared :]}
    assert ids(fast.pairs(ours, theirs, columns=ALL, one_to_one=True)) == expected
    assert ids(filter(None, fast.join(ours, theirs, columns=ALL).partners)) == expected
    assert traced(fast.dedupe(theirs, against=ours, columns=ALL)) == expected


def test_a_collection_of_orders_takes_new_orders_and_refuses_old_ones(tmp_path):
    table = made_up("orders").assign(id=lambda rows: [f"r{at}" for at in rows.index])
    orders = Scorer.load("fast", tmp_path / "store", create=True).collection("orders", create=True)
    orders.add(table[:300], columns=ALL)
    assert traced(orders.dedupe(table[290:], columns=ALL)) == {(k, k) for k in table.id[290:300]}
    answers = orders.search_list(table[295:330], top=1, columns=ALL).to_frame()
    assert list(answers.decision == "match") == [True] * 5 + [False] * 30


def test_the_summary_names_the_column_and_the_option_that_would_merge(fast):
    rows = [p | {"seen": f"2024-0{month}-15"} for p in people(20) for month in (1, 5)]
    rows = [row | {"id": number} for number, row in enumerate(rows)]
    result = fast.dedupe(rows, columns=ALL)
    assert (len(result.kept), result.cut.roles["seen"]) == (40, "tells apart")
    assert "seen tells rows apart: it differs in 20 of 20 pairs" in result.cut.message
    assert "--may-differ seen" in result.cut.message
    assert len(fast.dedupe(rows, columns=ALL, merge_conflicts=True).kept) == 40
    for role in ("may_differ", "ignore"):
        assert (
            len(fast.dedupe(rows, columns=Columns(all_columns=True, **{role: "seen"})).kept) == 20
        )


def test_the_summary_says_what_waiving_a_column_of_sentences_costs(fast):
    said = [
        ("flo", "The lift in block C is working again."),
        ("flo", "The lift in block C is not working again."),
        ("ana", "There is no hot water in the flat."),
        ("bo", "I have lost the key to my front door."),
    ]
    rows = [{"who": who, "text": text} for who, text in said]
    result = fast.dedupe(rows, columns=ALL)
    assert not result.dropped
    assert "--may-differ text" in result.cut.message
    assert "text holds sentences. With --may-differ, rows would merge" in result.cut.message
    waived = fast.dedupe(rows, columns=Columns(all_columns=True, may_differ="text"))
    assert "text may differ, so its sentences were not checked" in waived.cut.message
    other = fast.dedupe(rows[1:], columns=Columns(all_columns=True, may_differ="who"))
    assert "Take care" not in other.cut.message


def _with_serial_numbers(rows):
    return [row | {"id": at, "customer": f"C{at:04}"} for at, row in enumerate(rows)]


def test_a_serial_number_parts_exact_rows_but_not_retyped_ones(fast):
    retyped = _with_serial_numbers(people(60) + with_typos(people(20)))
    result = fast.dedupe(retyped, columns=ALL)
    assert traced(result) == {(60 + at, at) for at in range(20)}
    assert (result.cut.roles["customer"], result.cut.weights["customer"]) == ("not compared", 0)
    assert not fast.dedupe(_with_serial_numbers(people(60) + people(20)), columns=ALL).dropped
    strict = Columns(all_columns=True, must_agree="customer")
    assert not fast.dedupe(retyped, columns=strict, merge_conflicts=True, threshold=1).dropped


def test_roles_reach_columns_that_the_other_table_names_otherwise(fast):
    ours = people(40)
    theirs = [{"id": p["id"], "who": f"{p['first']} {p['last']}", "city": p["town"]} for p in ours]
    theirs[0]["city"] = "Elsewhere"
    strict, loose = (Columns(all_columns=True, **{r: "city"}) for r in ("must_agree", "may_differ"))
    everyone = {(p["id"], p["id"]) for p in ours}
    assert ids(fast.pairs(ours, theirs, columns=strict)) == everyone - {("p0", "p0")}
    assert ids(fast.pairs(ours, theirs, columns=loose)) == everyone


def test_a_column_that_keeps_rows_apart_has_some_weight(fast):
    rows = [p | {"state": "paid"} for p in people(300)]
    result = fast.dedupe([*rows, rows[0] | {"id": "refund", "state": "refunded"}], columns=ALL)
    assert not result.dropped
    assert f"{result.cut.weights['state']:.0%}" != "0%"


def test_a_row_that_fits_two_different_people_joins_neither(fast):
    home = {"street": "3 Elm Way", "town": "Bath", "phone": "01225 496 001"}
    rows = [{"name": name} | home for name in ("Anna Berg", "Arne Berg", "A. Berg", "")]
    result = fast.dedupe(rows, columns=ALL)
    assert not result.dropped
    assert "fits both" in {conflict.kind for pair in result.held for conflict in pair.conflicts}
    assert fast.dedupe(rows[1:3], columns=ALL).kept == (1,)


def test_rows_that_share_only_a_town_are_not_merged(fast):
    rows = [*people(5), {"id": "a", "town": "Leeds"}, {"id": "b", "town": "Leeds", "last": "N/A"}]
    assert not fast.dedupe(rows, columns=ALL, threshold=0.1).dropped


def test_many_rows_find_one_partner_under_any_of_its_names(fast):
    known = people(60)
    aliases = known + with_typos(known[:30])
    asked = [
        p | {"id": f"{p['id']}-{n}", "first": p["first"] + "x" * n} for p in known for n in (0, 1)
    ]
    partners = fast.join(asked, aliases, columns=ALL).partners
    assert [match.right for match in partners] == [p["id"] for p in known for _ in range(2)]
    assert min(match.confidence for match in partners) > 0.9


def test_people_who_share_a_home_stay_apart_from_those_who_moved(fast):
    table, truth = made_up_people(1500, seed=7, households=0.2)
    case = Case([table], truth)
    found = case.keys(ids(fast.pairs(table, columns=ALL)))
    assert len(found - case.keys(truth)) <= 0.01 * len(found)
    assert case.f1(found) > 0.9


CELLS = st.sampled_from(
    ["", "N/A", "a", "Ann", "Anne", "0", "1.5", "-2", "2024-01-05", "x; y; z", "?!"]
)
ROWS = st.lists(st.fixed_dictionaries(dict.fromkeys("abc", CELLS)), min_size=1, max_size=12)


@settings(max_examples=40)
@given(ROWS, ROWS)
def test_any_small_tables_give_a_result_that_loses_no_row(fast, ours, theirs):
    result = fast.dedupe(ours, columns=ALL)
    assert sorted([*result.kept, *(row.id for row in result.dropped)]) == [*range(1, len(ours) + 1)]
    assert all(0 <= match.confidence <= 1 for match in fast.pairs(ours, theirs, columns=ALL))
    assert len(fast.join(ours, theirs, columns=ALL).partners) == len(ours)


@pytest.mark.skipif(not EXPECTED.exists(), reason="needs the shared cases")
@pytest.mark.parametrize("line", range(23))
def test_each_shared_case_gets_its_expected_rows(scorer, multilingual, line):
    case = json.loads(EXPECTED.read_text("utf-8").splitlines()[line])
    command, *files = (
        word for word in case["command"] if word in ("dedupe", "pairs") or ".csv" in word
    )
    model, paths = (
        multilingual if "multilingual" in case["command"] else scorer,
        [CASES / f for f in files],
    )
    if command == "dedupe":
        assert list(model.dedupe(*paths, columns=ALL).kept) == case["expect"]
    else:
        found = ids(model.pairs(*paths, columns=ALL, one_to_one=True))
        assert found == set(map(tuple, case["expect"]))


@pytest.mark.parametrize(
    ("name", "least"), [("febrl3", 0.99), ("chicago", 0.88), ("dblp-acm", 0.98)]
)
def test_on_real_tables_a_confident_match_is_right(scorer, gold, name, least):
    case = read_case(name)
    matches = scorer.pairs(*case.tables, columns=ALL, one_to_one=len(case.tables) > 1)
    sure = case.keys(ids(match for match in matches if match.confidence >= 0.9))
    right = len(sure & case.keys(case.truth))
    assert case.f1(ids(matches)) >= least
    assert right >= 0.9 * len(sure)
    assert right > len(case.truth) / 2


@pytest.mark.parametrize("respelt", [str.upper, lambda name: name.replace("Road", "Rd")])
def test_last_years_invoices_are_not_this_years_in_any_format(fast, respelt):
    def invoices(year, written):
        return [
            {"invoice": f"{year}-{at:03}", "date": f"{year}-03-15", "street": written(p["street"])}
            | {"name": f"{p['first']} {p['last']}", "town": p["town"], "amount": f"{50 + at}.50"}
            for at, p in enumerate(people(40))
        ]

    assert not fast.join(invoices(2024, str), invoices(2023, respelt), columns=ALL).matched


def test_housemates_stay_apart_when_the_other_file_shortens_every_street(fast):
    names = "Anna Boris Carla David Elena Frank Grace Henry".split()

    def rows(shifts, road):
        return [
            {"id": at, "name": f"{names[(at + shift) % 8]} {p['last']}", "town": p["town"]}
            | {"street": p["street"].replace("Road", road)}
            for at, (p, shift) in enumerate(zip(people(60), shifts, strict=True))
        ]

    ours, theirs = rows([0] * 60, "Road"), rows([0] * 50 + [1] * 10, "Rd")
    assert ids(fast.pairs(ours, theirs, columns=ALL)) == {(at, at) for at in range(50)}
    assert len(fast.dedupe(ours, against=theirs, columns=ALL).kept) == 10


def test_a_sku_that_is_the_id_still_tells_products_apart(fast):
    rows = [{"sku": f"TS-{size}", "name": "Plain shirt", "price": "19.99"} for size in "SML"]
    assert fast.dedupe(rows, columns=ALL).kept == ("TS-S", "TS-M", "TS-L")
    assert fast.dedupe(rows, columns=Columns(all_columns=True, may_differ="sku")).kept == ("TS-S",)


def test_copies_that_each_lack_another_cell_are_all_found(fast):
    row = {"name": "Tom Reid", "country": "GB", "allergy": "Nuts", "phone": "0113 496 0202"}
    rows = [row, row | {"allergy": ""}, row | {"phone": ""}, row | {"allergy": "None"}]
    assert fast.dedupe(rows[:3], columns=ALL).kept == (1,)
    assert fast.dedupe(rows[::3], columns=ALL).kept == (1, 2)
