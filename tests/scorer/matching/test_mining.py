"""Mining finds what scoring every pair finds, or says that it may not have."""

import itertools
import math
import random

import numpy as np
import pytest

from samples import SENTENCES, long_text
from scorer import Decision
from scorer.matching import candidates, mining
from scorer.matching.options import SearchOptions

TEMPLATE = "The nightly backup of {} failed with exit status {} because the archive disk was full"
HOSTS = ["atlas", "birch", "cedar", "delta", "ember", "fjord", "grove", "haven"]
HIDDEN = [
    ("The film was very good", "The movie was excellent"),
    ("The kids are playing outside", "The children play outdoors"),
    (TEMPLATE.format("atlas", 101), TEMPLATE.format("atlas", 101).replace("because", "as")),
]
NEAR_COPIES = [
    f"I forgot my password and cannot sign in{''.join(marks)}"
    for marks in itertools.product(".!", repeat=8)
]
POOL = [
    *itertools.chain(*HIDDEN),
    *(TEMPLATE.format("atlas", status) for status in range(102, 114)),
    *NEAR_COPIES[:9],
    *SENTENCES[2:8],
    "THE FILM  was very good",
    "The Movie Was Excellent",
    long_text(150),
    f"{long_text(150)} again",
]


@pytest.fixture(scope="module")
def result_of(scorer):
    every = list(itertools.combinations(POOL, 2))
    return dict(zip(map(frozenset, every), scorer.score_pairs(every), strict=True))


@pytest.fixture(params=range(4))
def texts(request, monkeypatch):
    """A short list, searched in rounds so small that it is to them as a long list is in use."""
    monkeypatch.setattr(mining, "_SMALLEST_ROUND", 20)
    monkeypatch.setattr(candidates, "_FEW_PAIRS", 0)
    return random.Random(request.param).sample(POOL, len(POOL) - 2 * request.param)


def reaching(threshold, pairs, result_of):
    return {pair for pair in map(frozenset, pairs) if result_of[pair].score >= threshold}


def texts_of(matches):
    return {frozenset((match.text1, match.text2)) for match in matches}


def test_pairs_finds_every_match(scorer, texts, result_of):
    found = scorer.pairs(texts)
    assert texts_of(found) == reaching(4, itertools.combinations(texts, 2), result_of)
    assert 0 < found.scored < len(texts) ** 2 / 8
    for match in found:
        expected = result_of[frozenset((match.text1, match.text2))]
        assert match.score == pytest.approx(expected.score, abs=1e-3)


def test_pairs_finds_every_match_across_two_lists(scorer, texts, result_of):
    left, right = texts[::2], texts[1::2]
    assert texts_of(scorer.pairs(left, right)) == reaching(
        4, itertools.product(left, right), result_of
    )


def test_a_search_that_misses_a_match_says_so(scorer, texts, result_of):
    found = scorer.pairs(texts, neighbours=2)
    wanted = reaching(4, itertools.combinations(texts, 2), result_of)
    assert texts_of(found) <= wanted
    assert texts_of(found) == wanted or found.warnings


@pytest.mark.parametrize("neighbours", [3, 100])
def test_dedupe_keeps_what_scoring_every_pair_keeps(scorer, texts, result_of, neighbours):
    kept = []
    for text in texts:
        if not any(result_of[frozenset((text, k))].decision is Decision.MATCH for k in kept):
            kept.append(text)
    assert [texts[row - 1] for row in scorer.dedupe(texts, neighbours=neighbours).kept] == kept


@pytest.mark.slow
def test_an_early_stop_is_reported_and_an_exhaustive_search_has_none(
    scorer, result_of, monkeypatch
):
    monkeypatch.setattr(mining, "_SMALLEST_ROUND", 5)
    monkeypatch.setattr(mining, "_SPENT", 1)
    monkeypatch.setattr(candidates, "_FEW_PAIRS", 0)
    wanted = reaching(0.5, itertools.combinations(POOL, 2), result_of)
    hasty = scorer.pairs(POOL, threshold=0.5)
    assert texts_of(hasty) < wanted
    assert "add --exhaustive" in hasty.warnings[-1]
    whole = scorer.pairs(POOL, threshold=0.5, exhaustive=True)
    assert (texts_of(whole), whole.warnings) == (wanted, ())


def test_a_repeated_search_weighs_its_rounds_against_all_the_matches(scorer, monkeypatch):
    monkeypatch.setattr(mining, "_SMALLEST_ROUND", 5)
    monkeypatch.setattr(mining, "_SPENT", 0.1)
    monkeypatch.setattr(candidates, "_FEW_PAIRS", 0)
    crowd, others = NEAR_COPIES[:20], [*itertools.chain(*HIDDEN), *SENTENCES]
    texts, options = [*crowd, *others], SearchOptions(0.8, 100, exhaustive=False)
    first, second = np.split(np.arange(len(texts)), [len(crowd)])
    with mining.mining(scorer._engine, texts, [first], options, lambda *_: None) as miner:
        miner.search([first])
        before = len(miner.worth)
        miner.search([second])
    # Weighed against only its own few matches, the second search would score nearly every pair.
    assert 0 < len(miner.worth) - before < math.comb(len(others), 2) / 2


@pytest.mark.parametrize("is_first_search", [True, False])
def test_a_text_that_comes_back_late_is_still_compared_with_its_twin(
    scorer, monkeypatch, is_first_search
):
    monkeypatch.setattr(mining, "_SMALLEST_ROUND", 5)
    monkeypatch.setattr(mining, "_SPENT", 1)
    texts, options = [*NEAR_COPIES[:2], *SENTENCES], SearchOptions(4, 100, exhaustive=False)
    numbers, has_rounds_left = np.arange(len(texts)), [True]
    follow = mining.Miner._follow_expectations

    def follow_and_bring_back(*arguments):
        follow(*arguments)
        if is_first_search:
            has_rounds_left.clear()

    monkeypatch.setattr(mining.Miner, "_follow_expectations", follow_and_bring_back)
    with mining.mining(scorer._engine, texts, [numbers], options, lambda *_: None) as miner:
        miner.search([numbers], lambda pairs: (pairs[:, 0] > 0) | (not has_rounds_left))
        if not is_first_search:
            assert (0, 1) not in miner.links
            miner.search([numbers[2:]])
    assert (0, 1) in miner.links


@pytest.mark.slow
def test_templated_lines_hide_no_match_and_cost_a_few_pairs_each(scorer, monkeypatch):
    monkeypatch.setattr(mining, "_SMALLEST_ROUND", 50)
    monkeypatch.setattr(candidates, "_RARE", 5)  # so that no host or status is a rare word
    lines = [TEMPLATE.format(*slots) for slots in itertools.product(HOSTS, range(101, 126))]
    texts = list(dict.fromkeys([*lines, *itertools.chain(*HIDDEN)]))
    found = scorer.dedupe(texts, neighbours=10)
    assert (
        {(d.kept_text, d.text) for d in found.dropped}
        >= {pair for pair in HIDDEN if scorer.score(*pair).decision is Decision.MATCH}
        > {HIDDEN[2]}
    )
    scored = []
    scorer.dedupe(texts, progress=lambda step, done, _: scored.append(done))
    assert max(scored) < 6 * len(texts)


@pytest.mark.parametrize("screened_from", [0, 20_000])
def test_a_crowd_of_near_copies_larger_than_the_neighbours_becomes_one(
    scorer, monkeypatch, screened_from
):
    monkeypatch.setattr("scorer.matching.screen.SCREENED_FROM", screened_from)
    scored = []
    found = scorer.dedupe(
        NEAR_COPIES[:120], neighbours=20, progress=lambda step, done, _: scored.append(done)
    )
    assert found.kept == (1,)
    assert len(found.warnings) == (screened_from == 0)  # the screen always gives one
    assert max(scored) < 6 * 120


def test_copies_in_another_case_are_not_scored(scorer):
    chance = random.Random(0)
    texts = ["".join(chance.choice((c, c.upper())) for c in "close the gate") for _ in range(50)]
    found = scorer.pairs(texts)
    assert (len(found), found.scored, found.warnings) == (50 * 49 // 2, 0, ())
    assert scorer.dedupe(texts).kept == (1,)


def test_another_spelling_gets_its_own_spans(scorer):
    found = scorer.pairs(["Ship 12 crates", "Ship 90 crates", "ship    12 crates"], threshold=1)
    conflicts = [(m.text2, m.conflicts[0].span2) for m in found if m.conflicts]
    assert sorted(text[span.start : span.end] for text, span in conflicts) == ["12", "90"]


def test_a_long_text_is_not_scored_against_every_short_one(scorer):
    short = scorer.pairs(SENTENCES).scored
    assert scorer.pairs([*SENTENCES, long_text(400, 1), long_text(400, 2)]).scored <= short + 4


def test_a_list_with_no_candidate_has_no_pairs(scorer, monkeypatch):
    monkeypatch.setattr(candidates, "_FEW_PAIRS", 0)
    found = scorer.pairs(SENTENCES[2:4])
    assert (len(found), found.scored, found.warnings) == (0, 0, ())
    assert scorer.dedupe(SENTENCES[2:4]).kept == (1, 2)
