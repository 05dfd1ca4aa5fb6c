import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conflict_cases import CASES
from samples import long_text
from scorer.evaluation.metrics import auc


@pytest.mark.parametrize(("kind", "a", "b"), CASES)
def test_each_kind_is_named_and_nothing_else(scorer, kind, a, b):
    assert {found.kind for found in scorer.score(a, b).conflicts} == {kind} - {"none"}


@pytest.mark.slow
@given(st.sampled_from(CASES), st.text(" \t\n\u00a0", max_size=3))
def test_spans_index_the_texts_as_given_in_either_order(scorer, case, space):
    a, b = (space + text.replace(" ", f" {space}") for text in case[1:])
    forward, backward = scorer.score(a, b).conflicts, scorer.score(b, a).conflicts
    assert [(c.span1, c.span2) for c in forward] == [(c.span2, c.span1) for c in backward]
    for found in forward:
        assert a[found.span1.start : found.span1.end] == found.span1.text != ""
        assert b[found.span2.start : found.span2.end] == found.span2.text != ""


def test_a_span_holds_the_words_at_issue(scorer):
    (found,) = scorer.score("  Ship 12 crates on 3 May", "Ship twelve crates on May 8th").conflicts
    assert (found.kind, found.span1.text, found.span2.text) == ("date", "3 May", "May 8th")


@pytest.mark.parametrize(
    ("text", "paraphrase", "conflicting"),
    [
        ("The valve is sealed.", "The valve is shut tight.", "The valve is not sealed."),
        ("Raise the rent", "Put the rent up", "Lower the rent"),
        ("Ship 12 crates on 3 May", "Ship twelve crates on May 3rd", "Ship 120 crates on 3 May"),
        ("Ship 12 crates on 3 May", "Ship twelve crates on May 3rd", "Ship 12 crates on 8 May"),
        ("Ana owes Bo money", "Bo is owed money by Ana", "Bo owes Ana money"),
        ("The dog chased the cat", "The cat was chased by the dog", "The cat chased the dog"),
        ("wine from Spain", "Spanish wine", "wine from Chile"),
        ("it is hot", "it is not cold", "it is cold"),
        ("it is hot", "it is not cold", "it is not hot"),
    ],
)
def test_a_conflict_scores_below_a_paraphrase(shipped, text, paraphrase, conflicting):
    assert shipped.score(text, conflicting).score < min(shipped.score(text, paraphrase).score, 4)


def test_a_conflict_at_the_end_of_600_words_is_found(scorer):
    body = long_text(600)
    (found,) = scorer.score(f"{body} Approved.", f"{body} Refused.").conflicts
    assert (found.kind, found.span2.text) == ("antonym", "Refused")


def test_false_alarms_are_rare_on_held_out_paraphrases(scorer, gold):
    dev = gold.held_out[0]
    alike = [pair for pair, label in zip(dev.pairs, dev.labels, strict=True) if label >= 4.5]
    assert np.mean([bool(result.conflicts) for result in scorer.score_pairs(alike)]) < 0.05


def test_word_order_counts_on_held_out_paws(scorer, gold):
    paws = gold.paws[1]
    scores = np.array([result.score for result in scorer.score_pairs(paws.pairs[:300])])
    assert auc(scores, paws.labels[:300]) > 0.75
