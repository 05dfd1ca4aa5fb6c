import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.arrays import Ragged, unit_rows
from indexer.progress import silent
from samples import SENTENCES, pairs_matched_by_time
from scorer import InputError
from scorer.matching import candidates, neighbours
from scorer.matching.assignment import best_assignment
from scorer.matching.expected_scores import ExpectedScores
from scorer.matching.journal import Journal
from scorer.matching.search_keys import SearchKeys, keywords_of


def ends(matches):
    return [(match.left, match.right) for match in matches]


@pytest.mark.slow
def test_it_finds_what_scoring_every_pair_finds_on_a_dense_list(scorer):
    texts = list(dict.fromkeys(a for a, _, _ in pairs_matched_by_time(75)))
    every = list(itertools.combinations(range(len(texts)), 2))
    results = scorer.score_pairs((texts[a], texts[b]) for a, b in every)
    scores = {(a + 1, b + 1): r.score for (a, b), r in zip(every, results, strict=True)}
    wanted = {pair for pair, score in scores.items() if score >= 2.2}
    found = scorer.pairs(texts, threshold=2.2)
    assert len(wanted) > 20
    assert len(wanted & set(ends(found))) >= 0.98 * len(wanted)
    assert found.scored < len(every)
    assert [m.score for m in found] == pytest.approx([scores[p] for p in ends(found)], abs=1e-3)


def test_exact_copies_are_scored_once_and_their_cap_is_reported(scorer):
    found = scorer.pairs(["Close the gate"] * 5000 + SENTENCES)
    assert found.scored <= 55
    assert {row for pair in ends(found) for row in pair} >= set(range(1, 5001))
    assert "12,492,501 of their pairs are left out" in found.warnings[0]


def test_a_full_list_of_neighbours_is_reported(scorer):
    texts = [f"Please reset my password{'!' * count}" for count in range(1, 7)]
    assert len(scorer.pairs(texts)) == 15
    assert not scorer.pairs(texts).warnings
    assert "Raise --neighbours" in scorer.pairs(texts, neighbours=2).warnings[0]


def test_ids_survive_and_spans_follow_their_side(scorer):
    texts = ["Ship 12 crates", "Ship 120 crates", "Ship 12 crates"]
    found = scorer.pairs(pd.DataFrame({"id": ["t7", "t8", "t9"], "text": texts}), threshold=1)
    assert ends(found) == [("t7", "t9"), ("t7", "t8"), ("t8", "t9")]
    assert [m.conflicts[0].span1.text for m in found.pairs[1:]] == ["12", "120"]
    assert found.to_frame()["left"].tolist() == ["t7", "t7", "t8"]


def test_one_to_one_takes_the_best_and_then_the_earliest(scorer):
    others = ["desk, oak", "oak desk", "oak desk"]
    assert len(scorer.pairs(["oak desk"], others)) == 3
    assert ends(scorer.pairs(["oak desk"], others, one_to_one=True)) == [(1, 2)]
    assert ends(scorer.pairs(["oak desk"] * 5, one_to_one=True)) == [(1, 2), (3, 4)]


@given(st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 3)), st.integers(1, 5)))
def test_the_assignment_has_the_highest_total(scores):
    chosen = best_assignment([(*pair, score) for pair, score in scores.items()])
    orders = itertools.permutations(range(4))
    best = max(sum(scores.get(pair, 0) for pair in enumerate(order)) for order in orders)
    assert sum(scores[pair] for pair in chosen) == best
    assert len({a for a, _ in chosen}) == len({b for _, b in chosen}) == len(chosen)


def proposer(texts, vectors):
    keywords = Ragged.from_rows([[key % 2**31 for key in keywords_of(text)] for text in texts])
    return candidates.Proposer(
        SearchKeys(vectors, keywords), np.array(list(map(len, texts))), silent, Journal()
    )


def test_the_approximate_index_finds_near_copies(monkeypatch):
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO", 100)
    random = np.random.default_rng(0)
    centres = np.repeat(random.normal(size=(4000, 16)), 2, axis=0)
    vectors = unit_rows(centres + random.normal(0, 0.1, centres.shape)).astype(np.float32)
    found = proposer(["a"] * 8000, vectors).propose([np.arange(8000)], 3, 0.9).pairs
    assert np.sum((found[:, 0] % 2 == 0) & (found[:, 1] == found[:, 0] + 1)) > 0.98 * 4000


def test_a_shared_rare_word_proposes_a_pair_that_the_vectors_miss(monkeypatch):
    monkeypatch.setattr(candidates, "_FEW_PAIRS", 0)
    texts = ["QX7731 pump", "tulips", "qx7731"]
    found = proposer(texts, np.eye(3, dtype="f")).propose([np.arange(3)], 1, 0.5)
    assert found.pairs.tolist() == [[0, 2]]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_nothing_merges_by_a_chain(scorer, order):
    chain = ["reset my password", "reset my password and close my account", "close my account"]
    cut = min(scorer.score(chain[1], end).score for end in chain[::2]) - 0.01
    texts = [chain[at] for at in order]
    result = scorer.dedupe(texts, threshold=cut)
    assert len(result.kept) == (1 if order[0] == 1 else 2)
    for duplicate in result.dropped:
        assert duplicate.kept in result.kept
        assert scorer.score(duplicate.text, duplicate.kept_text).score >= cut


def test_conflicts_and_unjudged_texts_are_merged_only_on_request(scorer):
    for texts in (["Ana owes Bo money", "Bo owes Ana money"], ["火车站在哪里", "火车站在那里"]):
        careful = scorer.dedupe(texts, threshold=1)
        assert careful.kept == (1, 2)
        assert "--merge-conflicts" in careful.warnings[0]
        assert scorer.dedupe(texts, threshold=1, merge_conflicts=True).kept == (1,)


def test_blank_rows_are_kept_and_named(scorer):
    result = scorer.dedupe(["Close the gate", "", " ", "", "Close the gate"])
    assert result.kept == (1, 2, 3, 4)
    assert "rows 2-4" in result.warnings[0]


@pytest.mark.parametrize("texts", [[], ["one"], ["", ""]])
def test_a_list_too_short_has_no_pairs(scorer, texts):
    assert len(scorer.pairs(texts)) == len(scorer.pairs(texts, [])) == 0


def test_a_repeated_id_is_refused(scorer):
    with pytest.raises(InputError, match="row 2: the id 'a' is in row 1 too"):
        scorer.pairs([{"id": "a", "text": "x"}, {"id": "a", "text": "y"}])


def test_expected_scores_learn_which_topics_score_low():
    random = np.random.default_rng(0)
    vectors, pairs = np.eye(2, dtype="f")[np.arange(100) % 2], random.integers(100, size=(400, 2))
    clues = random.random((400, 1), "f")
    scores = 5 * clues[:, 0] - (pairs % 2).sum(axis=1)
    estimator = ExpectedScores(pairs, clues, vectors)
    for chosen in np.split(np.arange(300), 2):
        estimator.learn(chosen, scores[chosen])
    assert estimator.scores()[300:] == pytest.approx(scores[300:], abs=0.02)
