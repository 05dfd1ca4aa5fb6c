from itertools import pairwise

import numpy as np
import pytest

from samples import SENTENCES, pairs_matched_by_time
from scorer import InputError, train
from scorer.evaluation.metrics import average_precision
from scorer.evaluation.thresholds import choose_threshold
from scorer.systems.calibration import Calibration


def test_intervals_cover_nine_in_ten_and_widen_with_the_noise():
    random = np.random.default_rng(0)
    table, scores = random.uniform(0, 1, (6000, 1)), random.uniform(2, 3, 6000)
    labels = scores + random.normal(0, 0.1 + 0.5 * table[:, 0])
    fitted = Calibration.fit(["a.noise"], table[:3000], scores[:3000], labels[:3000])
    low, high = fitted.intervals(["a.noise"], table[3000:], scores[3000:]).T
    assert 0.88 < np.mean((low <= labels[3000:]) & (labels[3000:] <= high)) < 0.92
    is_noisy = table[3000:, 0] > 0.5
    assert (high - low)[is_noisy].mean() > 1.4 * (high - low)[~is_noisy].mean()


def test_the_shipped_intervals_hold_their_scores(shipped):
    for result in shipped.score_pairs(pairwise(SENTENCES)):
        low, high = result.interval
        assert 0 <= low <= result.score <= high <= 5
        assert 0 < high - low < 4


@pytest.mark.slow
def test_a_trained_model_gets_intervals_for_its_own_labels():
    scorer = train(pairs_matched_by_time(120)).scorer
    assert scorer.evaluate(pairs_matched_by_time(40, seed=1)).sets[0].auc > 0.9
    assert scorer.score(*pairs_matched_by_time(2, seed=2)[1][:2]).interval[1] > 4.5


@pytest.mark.parametrize(
    "text",
    [
        "Der Zug kommt nicht vor dem Abend an",
        "¿Dónde está la estación de tren?",
        "火车站在哪里",
        "xqzv brrlk wmmpt",
        "???",
    ],
)
def test_text_that_cannot_be_judged_gets_a_warning_and_the_whole_scale(scorer, text):
    result = scorer.score("Where is the station?", text)
    assert result.warnings[0].startswith("The second text")
    assert result.interval == (0, 5)


def test_average_precision_by_hand():
    labels = np.array([1, 0, 1, 0])
    assert average_precision(np.array([4, 3, 2, 1.0]), labels) == pytest.approx((1 + 2 / 3) / 2)


@pytest.mark.slow
def test_a_threshold_keeps_its_promise_on_new_pairs():
    random, kept = np.random.default_rng(0), []
    for _ in range(100):
        scores = random.uniform(0, 5, 1000)
        found = choose_threshold(scores, random.uniform(0, 5, 1000) < scores, 0.8)
        # The chance of a match is score / 5, so from a cut up it is the middle of the two ends.
        kept += [(found.threshold / 5 + 1) / 2 >= 0.8] if found.threshold else []
    assert len(kept) > 80
    assert np.mean(kept) >= 0.9


def test_80_labels_give_an_estimate_near_the_true_cut():
    random, found = np.random.default_rng(0), []
    for _ in range(20):
        scores = random.uniform(0, 5, 80)
        found.append(choose_threshold(scores, scores + random.logistic(0, 0.4, 80) > 3, 0.95))
    true_cut = 3.62  # the mean of expit((score - 3) / 0.4) from here to 5 is 0.95
    assert all(one.threshold is None for one in found)
    estimated = [one for one in found if one.estimate]
    assert len(estimated) >= 18
    assert np.median([one.estimate for one in estimated]) == pytest.approx(true_cut, abs=0.2)
    lows, highs = np.array([one.estimate_interval for one in estimated]).T
    assert np.mean((lows <= true_cut) & (true_cut <= highs)) >= 0.6


def test_a_clean_cut_by_hand():
    scores = np.repeat([4.5, 1.0], 50)
    found = choose_threshold(scores, scores > 3, 0.9)
    assert (found.threshold, found.precision, found.recall) == (4.5, 1, 1)
    assert found.recall_interval == pytest.approx((0.1 ** (1 / 50), 1))


def test_60_labels_are_too_few_for_95_percent(scorer):
    rows = [(a, a if label else b, label) for a, b, label in pairs_matched_by_time(60)]
    found = scorer.threshold(rows, 0.95)
    assert found.threshold is None
    assert "too few" in found.message
    assert scorer.threshold(rows, 0.8).recall == 1


def test_labels_on_another_scale_need_the_match_label(scorer):
    rows = [(a, b, at) for at, (a, b, _) in enumerate(pairs_matched_by_time(10))]
    with pytest.raises(InputError, match="--match-label"):
        scorer.threshold(rows, 0.9)
    assert scorer.threshold(rows, 0.9, match_label=7).matches == 3
