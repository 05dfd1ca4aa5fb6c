import numpy as np
import pytest

from samples import pairs_matched_by_time
from scorer import InputError
from scorer.evaluation.metrics import auc, bootstrap_interval, pearson, spearman
from tools.gold import pair_key, text_key


def test_metrics():
    # Deviations (-1, 0, 1) and (-2, -1, 3): 5 / sqrt(2 * 14).
    assert pearson(np.array([1, 2, 3]), np.array([0, 1, 5])) == pytest.approx(5 / 28**0.5)
    # Ranks (1, 2, 3) and (1.5, 1.5, 3): 1.5 / sqrt(2 * 1.5).
    assert spearman(np.array([1, 2, 9]), np.array([4, 4, 5])) == pytest.approx(1.5 / 3**0.5)
    # Of four comparisons, three are won and one is tied.
    assert auc(np.array([1, 2, 2, 3]), np.array([0, 0, 5, 5])) == 3.5 / 4


def test_the_bootstrap_matches_the_standard_error_of_a_mean():
    values = np.resize([-1.0, 1.0], 400)
    interval = bootstrap_interval(lambda rows: values[rows].mean(), 400)
    assert interval == pytest.approx((-1.96 / 20, 1.96 / 20), abs=0.015)


@pytest.mark.slow
def test_sets_are_weighted_by_size(scorer):
    rows = pairs_matched_by_time(60)
    result = scorer.evaluate({"small": rows[:20], "large": rows[20:]})
    small, large = result.sets
    scores = [r.score for r in scorer.score_pairs(rows[:20])]
    assert small.pearson == pytest.approx(np.corrcoef(scores, [r[2] for r in rows[:20]])[0, 1])
    assert small.pearson_interval[0] < small.pearson < small.pearson_interval[1]
    assert result.weighted_pearson == pytest.approx((small.pearson + 2 * large.pearson) / 3)


def test_constant_labels_cannot_be_evaluated(scorer):
    with pytest.raises(InputError, match="one label for all"):
        scorer.evaluate([("a", "b", 3)] * 5)


def test_the_shipped_model_beats_cosine_on_sts_benchmark_dev(scorer, gold):
    dev = gold.held_out[0]
    result = scorer.evaluate([(*pair, y) for pair, y in zip(dev.pairs, dev.labels, strict=True)])
    assert result.cosine_weighted_pearson == pytest.approx(0.870, abs=0.003)  # the peer's figure
    assert result.weighted_pearson > 0.9


def test_no_held_out_pair_is_trained_on(gold):
    held = {pair_key(pair) for data in gold.held_out for pair in data.pairs}
    assert held.isdisjoint(pair_key(pair) for data in gold.training for pair in data.pairs)
    first, second = gold.held_out[1].pairs[0]
    with pytest.raises(ValueError, match="1 held-out"):
        gold.refuse_held_out([(f" {second.upper()}", first)])


@pytest.mark.parametrize("name", ["quora", "paws"])
def test_the_held_out_quarters_share_no_text_with_the_rest(gold, name):
    rest, held = getattr(gold, name)
    texts = [{text_key(text) for pair in data.pairs for text in pair} for data in (rest, held)]
    assert texts[0].isdisjoint(texts[1])
    assert len(held.pairs) / (len(held.pairs) + len(rest.pairs)) == pytest.approx(0.25, abs=0.04)


def test_a_row_of_totals_is_left_out_with_a_warning(scorer):
    rows = [("a dog", "a puppy", 4), ("a dog", "a tax", 0), ("a dog", "a cat", 2)]
    with pytest.warns(UserWarning, match="row 4: a row with no texts"):
        evaluation = scorer.evaluate([*rows, ("", " ", 6)])
    assert evaluation.weighted_pearson == scorer.evaluate(rows).weighted_pearson
