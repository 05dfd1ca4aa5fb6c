import random

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage

from people import people, with_typos
from scorer import Columns, InputError
from scorer.records.cut import fit_mixture
from scorer.records.linking import average_linkage

ALL = Columns(all_columns=True)


def ids(matches):
    return {(match.left, match.right) for match in matches if match.decision == "match"}


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["Blue Door Cafe", "Inn of the Seventh Ray"], "name"),
        (["I cannot log in to my account", "The printer is jammed"], "prose"),
        (["word " * 40], "long text"),
        (["310/246-1501", "KX-TG6700", "1999"], "code"),
        (["$1,299", "12.50"], "number"),
        (["2024-03-01", "3rd May 2021", "31/12/99"], "date"),
    ],
)
def test_a_columns_kind_is_recognised(scorer, cells, kind):
    rows = [{"a": cell, "b": "x"} for cell in cells]
    assert scorer.dedupe(rows, columns=ALL).cut.kinds["a"] == kind


def test_groups_are_as_alike_as_their_rows_on_average():
    pairs, scores = np.array([[0, 1], [1, 2], [0, 2]]), np.array([0.9, 0.8, 0.2])
    joins = average_linkage(pairs, scores, 3, 0.1)
    assert joins.scores == pytest.approx([0.9, 0.5])
    assert joins.rivals == pytest.approx([0.5, 0])
    scores[2] = -np.inf
    assert average_linkage(pairs, scores, 3, 0.1).pairs.tolist() == [[0, 1]]


@pytest.mark.parametrize("seed", range(5))
def test_joining_in_rounds_gives_scipys_groups(seed):
    scores = np.random.default_rng(seed).random(30 * 29 // 2)
    joins = average_linkage(np.column_stack(np.triu_indices(30, 1)), scores, 30, 0.01)
    assert np.sort(joins.scores) == pytest.approx(np.sort(1 - linkage(1 - scores, "average")[:, 2]))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.95])
def test_the_cut_parts_non_matches_from_partners_whatever_their_share(share):
    draw = np.random.default_rng(0)
    non_matches = np.sort(draw.beta(2, 12, (1000, 50)))
    is_true = draw.random(1000) < share
    best = np.where(is_true, draw.beta(12, 1.5, 1000), non_matches[:, -1])
    mixture = fit_mixture(best, np.where(is_true, non_matches[:, -1], non_matches[:, -2]))
    assert np.mean((best >= mixture.cut) == is_true) > 0.98
    assert mixture.chance(best).mean() == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("shared", [0, 10, 100])
def test_tables_match_whatever_their_columns_are_called(scorer, shared):
    everyone = people(240 - shared)
    theirs = [
        {"id": p["id"], "born": f"{p['dob']:%d %b %Y}", "where": f"{p['street']}, {p['town']}"}
        | {"who": f"{p['last']}, {p['first']}"}
        for p in with_typos(everyone[120 - shared :])
    ]
    matches = scorer.pairs(everyone[:120], theirs, columns=ALL, one_to_one=True)
    assert ids(matches) == {(p["id"], p["id"]) for p in everyone[120 - shared : 120]}
    if shared:
        assert set(matches.cut.weights) == {"first+last/who", "street+town/where", "dob/born"}


def test_the_order_of_rows_does_not_change_the_groups(scorer):
    rows = people(80) + [p | {"id": p["id"] + "b"} for p in with_typos(people(20))]
    expected = {frozenset((p["id"], p["id"] + "b")) for p in people(20)}
    for seed in range(2):
        random.Random(seed).shuffle(rows)
        result = scorer.dedupe(rows, columns=ALL)
        assert {frozenset((d.id, d.kept)) for d in result.dropped} == expected
        assert set(map(frozenset, ids(scorer.pairs(rows, columns=ALL)))) == expected


def test_each_match_says_what_agreed_and_an_empty_cell_is_no_evidence(scorer):
    ours = {"name": "Acme steel kettle", "model": "KX-6700", "price": "40.00", "colour": "red"}
    theirs = [
        ours | {"model": "kx6700", "price": "$42", "colour": "blue"},
        ours | {"colour": "", "price": "0"},
    ]
    empty, other = scorer.pairs([ours], theirs, columns=ALL, threshold=2)
    assert (other.agreed, other.differed) == (("name", "model", "price"), ("colour",))
    assert other.agreement["price"] == pytest.approx(1 - 2 * 2 / 42, abs=1e-3)
    assert (empty.agreed, empty.differed) == (("name", "model"), ())
    assert empty.score == pytest.approx(4.99)


def test_a_long_description_does_not_drown_a_model_number(scorer):
    blurb = " ".join(f"{p['first']} {p['town']}" for p in people(30))
    ours = [{"model": "ZR-4471", "about": blurb}]
    theirs = [{"model": "QT-9020", "about": blurb}, {"model": "zr4471", "about": "a drill"}]
    assert scorer.pairs(ours, theirs, columns=ALL, threshold=0).pairs[0].right == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "The printer on the third floor is working",
            "The printer on the third floor is not working",
        ),
        ("Please refund my order of 12 chairs today", "Please refund my order of 15 chairs today"),
        ("Enable nightly backup sync", "Disable nightly backup sync"),
        ("Galaxy phone 13 128GB black", "Galaxy phone 13 256GB black"),
    ],
)
def test_rows_that_differ_in_what_matters_are_not_merged(scorer, first, second):
    rows = [{"title": title, "team": "office"} for title in (first, second)]
    assert scorer.dedupe(rows, columns=ALL).kept == (1, 2)


def test_in_a_few_rows_a_respelling_is_merged_and_a_housemate_is_not(scorer):
    rows = [
        {"name": "Tom Reid", "street": "4 Abbey Lane", "town": "York"},
        {"name": "Ann Reid", "street": "4 Abbey Lane", "town": "York"},
        {"name": "Sunil Patel", "street": "80 High Street", "town": "Hull"},
        {"name": "Sunil Patell", "street": "80 High St", "town": "Hull"},
    ]
    assert scorer.dedupe(rows, columns=ALL).kept == (1, 2, 3)


def _with_neighbours(change):
    """People, a neighbour of each of the first twenty, and forty typed in again."""
    rows = [p | {"etage": str(n % 9)} for n, p in enumerate(people(200))]
    others = [p | change(p, rows[-n]) | {"id": f"n{n}"} for n, p in enumerate(rows[:20], 1)]
    return rows + others + [p | {"id": p["id"] + "b"} for p in with_typos(rows[10:50])]


@pytest.mark.parametrize(
    "change",
    [
        lambda p, other: {"first": other["first"]},
        lambda p, other: {"etage": str(int(p["etage"]) + 1)},
        lambda p, other: {"street": "1" + p["street"]},
    ],
)
def test_in_a_large_table_one_swapped_value_keeps_rows_apart(scorer, change):
    result = scorer.dedupe(_with_neighbours(change), columns=ALL)
    assert {(d.id, d.kept) for d in result.dropped} == {(f"p{n}b", f"p{n}") for n in range(10, 50)}
    assert [pair.conflicts[0].kind for pair in result.held] == ["value"] * 20


def test_a_column_that_changes_between_duplicates_keeps_none_apart(scorer):
    draw, rows = random.Random(0), people(200)
    rows += [p | {"id": p["id"] + "b"} for p in with_typos(rows[:40]) + rows[40:50]]
    rows = [p | {"clerk": draw.choice(["Ada", "Ben", "Cy"])} for p in rows]
    assert len(scorer.dedupe(rows, columns=ALL).kept) == 200


def test_values_in_the_wrong_columns_still_match(scorer):
    ours = people(100)
    theirs = [p | {"first": p["dob"], "dob": p["street"], "street": p["first"]} for p in ours[:10]]
    theirs += with_typos(ours[10:60])
    matches = scorer.pairs(ours, theirs, columns=ALL, one_to_one=True)
    assert ids(matches) == {(p["id"], p["id"]) for p in theirs}


def test_a_price_does_not_outweigh_the_only_text(scorer):
    rows = people(60)
    texts = [" ".join(p["first"] for p in rows[n:] + rows[:n]) for n in range(60)]
    table = [{"about": text, "price": f"{n}.99"} for n, text in enumerate(texts)]
    assert scorer.dedupe(table, columns=ALL).cut.weights["about"] > 0.7


def test_sentences_agree_by_meaning(scorer):
    said = ["I forgot my password", "Where is my parcel now?", "I have forgotten my password"]
    result = scorer.dedupe([{"text": text, "team": "web"} for text in said], columns=ALL)
    assert [(d.id, d.kept) for d in result.dropped] == [(3, 1)]


def test_blank_rows_and_empty_tables_match_nothing(scorer):
    rows = [{"a": "", "b": "N/A"}, {"a": None, "b": "n/a"}, {"a": "x", "b": True}, {"c": 1}]
    result = scorer.dedupe(rows, columns=ALL)
    assert len(result.kept) == 4
    assert "rows 1-2" in result.warnings[0]
    nothing = pd.DataFrame(columns=["a", "b"])
    assert scorer.dedupe(nothing, columns=ALL).kept == ()
    assert not scorer.pairs(rows, nothing, columns=ALL, one_to_one=True)
    assert not scorer.pairs(nothing, rows, columns=ALL)


def test_copies_each_get_a_partner_and_the_rest_are_unmatched_whole(scorer):
    row = {"name": "Blue Door Cafe", "town": "Leeds"}
    ours, theirs = [row] * 3, [row, {"name": "Zinc", "town": "York"}, row]
    matches = scorer.pairs(ours, theirs, columns=ALL, one_to_one=True)
    assert ids(matches) == {(1, 1), (2, 3)}
    assert matches.unmatched_frame().to_numpy().tolist() == [
        ["left", 3, "Blue Door Cafe", "Leeds"],
        ["right", 2, "Zinc", "York"],
    ]


def test_a_threshold_of_4_that_is_given_is_kept(scorer):
    cut = scorer.dedupe(people(30), columns=ALL, threshold=4.0).cut
    assert (cut.threshold, cut.is_chosen) == (4, False)
    with pytest.raises(InputError, match="not both"):
        scorer.dedupe(people(3), columns=Columns(text="first", all_columns=True))


def test_real_tables_are_matched_and_not_when_partners_are_removed(scorer, gold):
    from tools.benchmark.records import read_case

    case = read_case("fodors-zagats")
    assert case.f1(ids(scorer.pairs(*case.tables, columns=ALL))) >= 0.9
    (alone,) = case.without_partners().tables
    assert 2 * len(scorer.dedupe(alone, columns=ALL).dropped) <= 0.02 * len(alone)
