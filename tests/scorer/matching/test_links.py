"""Pairs and groups from tables of links, and the roles that columns are given."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorer import Columns, InputError
from scorer.files.lists import TextList
from scorer.matching.links import BLANK, Links, link_table, row_pairs
from scorer.matching.resolving import groups_of, pairs_of

PEOPLE = [{"Name": "Ann Lee", "Zip Code": "1010", "note": "x", "seen": "2020"}]


def links(pairs, firsts, held=(), **more):
    is_held = np.array([pair in held for pair in pairs], bool)
    table = link_table(np.array(pairs), 4.5, is_held)
    return Links(table, [np.array(its) for its in firsts], **more)


def test_a_chain_merges_only_if_the_matcher_joined_it():
    chain = [(0, 1), (1, 2)]
    assert groups_of(links(chain, [range(3)])).keepers.tolist() == [0, 0, 2]
    assert groups_of(links(chain, [range(3)], are_joins=True)).keepers.tolist() == [0, 0, 0]


def test_copies_share_their_links_and_blank_rows_have_none():
    found = links([(0, 1)], [[0, 1, 0, BLANK, BLANK]])
    assert row_pairs(pairs_of(found).table) == [(0, 1), (0, 2), (1, 2)]
    assert groups_of(found).keepers.tolist() == [0, 0, 0, 3, 4]
    assert groups_of(links([], [[0, 1]])).keepers.tolist() == [0, 1]


def test_a_pair_that_is_held_back_takes_no_partner_from_a_match():
    found = links([(0, 0), (1, 0), (2, 1)], [range(3), range(2)], held=[(0, 0), (2, 1)])
    assert row_pairs(pairs_of(found, one_to_one=True).table) == [(1, 0), (2, 1)]


PAIRS = st.sets(st.tuples(*[st.integers(0, 6)] * 2).filter(lambda pair: pair[0] < pair[1]))


@given(PAIRS, PAIRS, st.permutations(range(7)), st.booleans())
def test_a_survivor_is_the_preferred_row_and_parted_rows_stay_apart(pairs, parted, order, joins):
    found = links(sorted(pairs), [range(7)], are_joins=joins)
    keepers = groups_of(found, dict.fromkeys(parted, False), np.array(order)).keepers.tolist()
    assert all(keepers[a] != keepers[b] for a, b in parted)
    for row, kept in enumerate(keepers):
        assert keepers[kept] == kept
        assert order.index(kept) <= order.index(row)
        assert joins or kept == row or (min(row, kept), max(row, kept)) in pairs


def test_roles_are_resolved_to_real_columns():
    roles = Columns(all_columns=True, ignore="NOTE", must_agree=["zip_code"], may_differ="seen")
    texts = TextList.read(PEOPLE, roles)
    assert texts.text_columns == ["Name", "Zip Code", "seen"]
    assert (texts.must_agree, texts.may_differ) == (("Zip Code",), ("seen",))
    assert "note" in texts.table.columns
    named = TextList.read(PEOPLE, Columns(text="name", must_agree="zip code"))
    assert named.text_columns == ["Name", "Zip Code"]


def test_of_two_tables_only_one_need_have_a_column():
    other = [{"Name": "Ann Lee", "source": "web"}]
    roles = Columns(all_columns=True, ignore=["note", "source"])
    left, right = TextList.read_each(PEOPLE, other, roles, Columns(all_columns=True))
    assert (left.text_columns, right.text_columns) == (["Name", "Zip Code", "seen"], ["Name"])


@pytest.mark.parametrize(
    ("roles", "said"),
    [
        ({"ignore": "nose"}, "--ignore names 'nose', which is not a column"),
        ({"ignore": "Note", "must_agree": "note"}, "both --ignore and --must-agree"),
        ({"ignore": list(PEOPLE[0])}, "no column to compare"),
    ],
)
def test_a_role_that_cannot_be_given_is_refused(roles, said):
    with pytest.raises(InputError, match=said):
        TextList.read(PEOPLE, Columns(all_columns=True, **roles))
