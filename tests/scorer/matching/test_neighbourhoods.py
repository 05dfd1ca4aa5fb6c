"""What the rest of a list does to a match."""

import numpy as np
import pytest

from samples import CROWDED_REQUESTS as TEXTS
from scorer import Decision, Result
from scorer.decision.policy import handicaps
from scorer.matching.links import Links, link_table
from scorer.matching.neighbourhoods import NEIGHBOURHOOD, Neighbourhoods
from scorer.matching.resolving import groups_of


def known(*nearest, crowding=0.7):
    return np.array([(list(its), crowding) for its in nearest], NEIGHBOURHOOD)


def held(pairs):
    return {(p.text1, p.text2) for p in pairs if [r.kind for r in p.reasons] == ["crowd"]}


@pytest.mark.parametrize(
    ("score", "crowding", "shared", "is_lost"),
    [
        (4.0, 0.7, 5, True),
        (4.0, 0.7, 6, False),
        (4.4, 0.7, 2, True),
        (4.4, 0.7, 4, False),
        (4.79, 0.7, 0, True),
        (4.8, 0.7, 0, False),
        (4.0, 0.99, 0, False),
        (4.0, 0.3, 0, False),
    ],
)
def test_a_weaker_match_needs_more_shared_neighbours(score, crowding, shared, is_lost):
    assert (score < 4 + handicaps(np.array(crowding), np.array(shared))) == is_lost


def test_it_holds_back_a_match_and_never_makes_one():
    apart = Neighbourhoods(["a", "b"], known(range(10), range(10, 20)))
    together = Neighbourhoods(["a", "b"], known(range(10), range(10)))
    weak, low = (Result(score, (0, 5), (), ()) for score in (4.1, 3.9))
    result = apart(("A", "b"), weak)
    assert (result.score, result.decision) == (4.1, Decision.DIFFERENT)
    assert result.decide(0) is Decision.DIFFERENT
    assert together(("a", "b"), weak) == weak
    assert together(("a", "b"), low) == apart(("a", "b"), low) == low


def test_a_row_goes_to_the_match_whose_neighbours_it_shares():
    table = link_table(np.array([[0, 2], [1, 2]]), np.array([4.5, 4.3]))
    among = Neighbourhoods((), known(range(10), range(10, 20), range(10, 20)))
    assert groups_of(Links(table, [np.arange(3)])).keepers.tolist() == [0, 1, 0]
    by_neighbours = Links(table, [np.arange(3)], points=among.points)
    assert groups_of(by_neighbours).keepers.tolist() == [0, 1, 1]


def test_copies_and_the_order_of_rows_change_no_neighbourhood():
    plain = Neighbourhoods(TEXTS).of_rows["crowding"]
    mixed = Neighbourhoods([*TEXTS[::-1], *map(str.upper, TEXTS), ""]).of_rows["crowding"]
    np.testing.assert_allclose(mixed, [*plain[::-1], *plain, 0], atol=1e-5)
    assert plain.max() > 0.45
    assert not Neighbourhoods(TEXTS[:20]).of_rows["crowding"].any()


@pytest.fixture(scope="module")
def found(scorer):
    return scorer.pairs(TEXTS).pairs


@pytest.mark.slow
def test_a_pair_keeps_its_score_and_a_threshold_turns_it_off(scorer, found):
    assert held(found)
    for pair in found:
        if (pair.text1, pair.text2) in held(found):
            alone = scorer.score(pair.text1, pair.text2)
            assert (pair.decision, alone.decision) == (Decision.DIFFERENT, Decision.MATCH)
            assert pair.score == pytest.approx(alone.score, abs=0.001)
    assert not held(scorer.pairs(TEXTS, threshold=4).pairs)


@pytest.mark.slow
def test_every_job_holds_back_the_same_pairs(scorer, found):
    lost = {frozenset(pair) for pair in held(found)}
    first, second = min(held(found))
    others = [text for text in TEXTS if text != second]
    assert (first, second) in held(scorer.pairs(others, [second]).pairs)
    for cleaned in (scorer.dedupe(TEXTS), scorer.dedupe([second], against=others)):
        assert lost.isdisjoint(frozenset((row.text, row.kept_text)) for row in cleaned.dropped)
