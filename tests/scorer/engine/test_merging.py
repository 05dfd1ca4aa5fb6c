"""What the shipped models would merge: rewordings, and never texts that differ."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.disk import cache_folder
from samples import SENTENCES
from scorer import Decision, Featurizer
from scorer.encoders import JUDGE, Judge
from scorer.encoders.files import LABELS

SIGNATURE = "Kind regards, the help desk. This message is confidential and meant for you alone."


def hard_pairs(mark):
    lines = Path(__file__).with_name("hard_pairs.txt").read_text("utf-8").splitlines()
    rows = [line.split(" ", 2) for line in lines if not line.startswith("#")]
    return [tuple(texts.split(" | ")) for _, its_mark, texts in rows if its_mark == mark]


def merged(scorer, pairs):
    results = zip(pairs, scorer.score_pairs(pairs), strict=True)
    return [pair for pair, result in results if result.decision is Decision.MATCH]


def test_hard_pairs_that_differ_are_kept_apart(shipped):
    assert merged(shipped, hard_pairs("~")) == []


def test_most_hard_pairs_that_mean_the_same_are_merged(shipped):
    pairs = hard_pairs("=")
    assert len(merged(shipped, pairs)) >= 0.9 * len(pairs)


def test_a_rewording_with_other_words_matches(shipped):
    result = shipped.score("The concert has been cancelled.", "The concert was called off.")
    assert result.decision is Decision.MATCH


def test_the_judge_names_a_contradiction_that_no_rule_knows(shipped):
    pair = "The bridge is made of steel.", "The bridge is made of wood."
    (found,) = shipped.score(*pair).conflicts
    assert (found.kind, found.span1.text, found.span2.text) == ("contradiction", "steel", "wood")


@pytest.mark.parametrize("model", ["scorer", "fast"])
@pytest.mark.parametrize(
    "pair",
    [
        ("There are 6200 people living there.", "It has about 410,000 inhabitants."),
        ("Which tablet is best to buy under 25000?", "Which tablet should I buy within 20000?"),
        ("What are some good laptop for 70k?", "What are the best laptops under 35k?"),
    ],
)
def test_a_loose_rewording_with_another_number_is_no_match(request, model, pair):
    assert request.getfixturevalue(model).score(*pair).score < 4


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ("Pay 40 by Monday", "The fee is 45, and due on Monday", True),
        ("Pay 40 by Monday", "The fee is forty, and due on Monday", False),
        ("Pay 40 by Monday", "The fee is due on Monday", False),
        ("A laptop for 30,000", "Laptops within 30000rs", False),
        ("The 500,1000 notes", "Notes of 1000 and of 500", False),
    ],
)
def test_values_differ_only_if_each_text_has_its_own(first, second, differ):
    assert Featurizer.load().features([(first, second)])["edits.values_differ"][0] == differ


@pytest.mark.parametrize("model", ["scorer", "fast"])
@pytest.mark.parametrize(
    "words", [("encrypted", "unencrypted"), ("configured", "misconfigured"), ("synced", "desynced")]
)
def test_a_rewording_with_a_word_undone_by_an_affix_is_no_match(request, model, words):
    first = "The company said that the equipment at its plant was {} during the audit last spring."
    second = "The firm stated that equipment at the plant was {} during last spring's audit."
    score = request.getfixturevalue(model).score
    assert score(first.format(words[0]), second.format(words[0])).decision is Decision.MATCH
    assert score(first.format(words[0]), second.format(words[1])).score < 4


def test_a_negation_may_make_up_for_an_affix(scorer):
    assert scorer.score("The disk is not encrypted.", "The disk is unencrypted.").score >= 4


def test_a_detail_that_one_text_gives_is_no_conflict(shipped):
    assert not shipped.score(
        "The shop opens at nine.", "The shop in Leeds opens at nine."
    ).conflicts


codes = st.from_regex(
    r"[A-Z]{1,3}-?[1-9][0-9]{1,4}|https://example\.com/[a-z]{1,8}", fullmatch=True
)


@given(st.sampled_from(SENTENCES), codes, codes)
@settings(max_examples=40)
def test_two_codes_or_links_in_one_place_never_match(scorer, text, first, second):
    if first.replace("-", "") != second.replace("-", ""):
        assert scorer.score(f"{first}: {text}", f"{second}: {text}").score < 4


@pytest.mark.parametrize(
    "wrapper", ["{} " + SIGNATURE, "<div class='ticket'><p>{}</p><p>" + SIGNATURE + "</p></div>"]
)
def test_a_shared_wrapper_changes_no_score(scorer, wrapper):
    for pair in [
        ("The printer is jammed.", "My badge has expired."),
        ("The printer is jammed.", "Paper is stuck in the printer."),
    ]:
        wrapped = scorer.score(*map(wrapper.format, pair))
        assert wrapped.score == pytest.approx(scorer.score(*pair).score, abs=0.01)


def test_a_conflict_inside_markup_has_spans_in_the_text_as_given(scorer):
    first = "<p>Ship <b>12</b> crates &amp; a van</p>"
    (found,) = scorer.score(first, "Ship 15 crates & a van").conflicts
    assert first[found.span1.start : found.span1.end] == "12"


@pytest.mark.parametrize("name", ["tickets_signature.csv", "tickets_html.csv"])
def test_unrelated_tickets_in_one_wrapper_are_all_kept(scorer, gold, name):
    assert len(scorer.dedupe(gold.folder.parents[1] / "cases" / "files" / name).kept) == 12


def test_refutations_are_named_and_not_merged(scorer, gold):
    results = list(scorer.score_pairs(gold.inferences("refutations.test")[0][:200]))
    assert np.mean([bool(result.conflicts) for result in results]) >= 0.85
    assert np.mean([result.decision is Decision.MATCH for result in results]) <= 0.05


def test_the_judge_reads_a_pair_alike_in_any_batch(scorer):
    judge, question = Judge(JUDGE), ("A man sleeps.", "A man runs.")
    alone = judge.ask([question])()
    among = judge.ask([("A dog barks.", "A cat purrs."), question, ("a " * 300, "b")])()
    assert LABELS[alone.argmax()] == "contradiction"
    assert among[1].tolist() == alone[0].tolist()
    assert np.isnan(among[2]).all()


def test_without_the_judge_and_the_network_the_rules_score_and_say_so(run, tmp_path):
    for folder in (cache_folder() / "encoders").glob("*all-MiniLM-L6-v2*"):
        shutil.copytree(folder, tmp_path / "cache" / "encoders" / folder.name)
    nowhere = str(tmp_path / "hub")
    finished = run(
        *("score", "The valve is sealed.", "The valve is not sealed."),
        SAMESENSE_CACHE=str(tmp_path / "cache"),
        HF_HUB_OFFLINE="1",
        HF_HOME=nowhere,
        HF_HUB_CACHE=nowhere,
    )
    assert finished.returncode == 0
    assert float(finished.stdout) < 4
    assert "without the judge" in finished.stderr
    assert "negation" in finished.stderr
