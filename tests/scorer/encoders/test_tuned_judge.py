"""The tuned judge, with its shipped weights."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest

from indexer.errors import ModelError
from scorer.encoders import JUDGE, RELATIONS, TUNED_JUDGE, Judge, TunedJudge
from scorer.encoders.tuning import tuning_path

pytestmark = pytest.mark.slow

CASES = [
    ("The committee approved the budget.", "The budget was approved by the committee.", "same"),
    ("How can I get a new library card?", "How do I obtain a new library card?", "same"),
    ("A tall woman is painting a fence in the rain.", "A woman is painting a fence.", "more"),
    ("Mara plays the cello.", "Mara plays the cello and teaches at a school in Porto.", "less"),
    ("The bridge is open to lorries.", "The bridge is not open to lorries.", "conflict"),
    ("The tank holds 40 litres.", "The tank holds 60 litres.", "conflict"),
    ("Otters eat shellfish.", "The treaty was signed in a railway carriage.", "different"),
]
PAIRS = [case[:2] for case in CASES]
CHANGES = {
    "aspect": ("The crew repaired the roof.", "The crew tried to repair the roof."),
    "mood": ("The parcel was delivered today.", "The parcel may have been delivered today."),
    "direction": ("Copy it from the disk to the server.", "Copy it to the disk from the server."),
    "roles": ("The tenant sued the builder.", "The builder sued the tenant."),
    "added phrase": ("Visitors can use the pool.", "Visitors can use the pool unless it rains."),
    "exchanged answers": ("Garden: yes, garage: no", "Garden: no, garage: yes"),
    "sibling titles": ("Senior pastry chef", "Junior pastry chef"),
}  # fmt: skip


@pytest.fixture(scope="module")
def judge():
    return TunedJudge()


def table(judged):
    return np.column_stack([judged.grade, judged.match_log_odds, judged.relations])


def test_it_names_each_relation(judge):
    assert judge.read(PAIRS).relation == [relation for *_, relation in CASES]


def test_the_three_outputs_agree_on_plain_cases(judge):
    judged = judge.read(PAIRS)
    assert judged.grade[:2].min() > 4 > judged.grade[4:].max()
    assert judged.grade[-1] < 1
    assert judged.match[:2].min() > 0.5 > judged.match[4:].max()
    assert (judged.entailment[:4] > 0.5).tolist() == [[1, 1], [1, 1], [1, 0], [0, 1]]
    assert judged.relations.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("kind", CHANGES)
def test_one_small_change_is_no_match(judge, kind):
    judged = judge.read([CHANGES[kind]])
    assert judged.match[0] < 0.5
    assert judged.relation != ["same"]


def test_the_order_of_the_texts_only_exchanges_more_and_less(judge):
    pairs = [*PAIRS, *CHANGES.values(), ("one text", "one text"), ("one  text", "ONE TEXT")]
    ahead, back = judge.read(pairs), judge.read([pair[::-1] for pair in pairs])
    turned = [RELATIONS.index(name) for name in ("same", "less", "more", "conflict", "different")]
    np.testing.assert_array_equal(
        table(ahead), table(replace(back, relations=back.relations[:, turned]))
    )


def test_the_rest_of_the_batch_does_not_matter(judge):
    pairs = [*PAIRS, *CHANGES.values(), *((f"Gate {n} is shut.", "It is open.") for n in range(9))]
    alone = np.concatenate([table(judge.read([pair])) for pair in pairs])
    np.testing.assert_allclose(table(judge.read(pairs)), alone, atol=1e-4)


@pytest.mark.parametrize("long", ["word " * 300, "x" * 5000])
def test_a_pair_that_is_too_long_is_not_read_in_part(judge, long):
    judged = judge.read([(long, "word"), PAIRS[0]])
    assert judged.was_read.tolist() == [False, True]
    assert judged.relation == [None, "same"]
    assert np.isnan(table(judged)[0]).all()


def test_odd_texts_get_finite_outputs(judge):
    texts = ["", " ", "\ud800", "[SEP] [PAD] [CLS]", "\x00", "猫 🐈", "word " * 126]
    judged = judge.read([(one, other) for one in texts for other in texts])
    assert np.isfinite(table(judged)).all()
    assert 0 <= judged.grade.min() <= judged.grade.max() <= 5
    assert judge.read([]).relation == []


def test_the_published_judge_is_still_its_own(judge):
    assert Judge(JUDGE).ask([PAIRS[4]])().argmax() == 0


def test_the_weights_are_small_and_named_by_their_content():
    weights = tuning_path(TUNED_JUDGE.revision).read_bytes()
    assert len(weights) <= 25_000_000
    assert hashlib.sha256(weights).hexdigest().startswith(TUNED_JUDGE.revision)


def test_an_unknown_revision_names_the_remedy():
    with pytest.raises(ModelError, match="Upgrade samesense"):
        TunedJudge(replace(TUNED_JUDGE, revision="unknown"))
