"""What the shipped models promise of every pair of texts."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.text.tokens import is_blank
from samples import SENTENCES, long_text
from scorer import InputError, Scorer, limits
from scorer.encoders.transformer import WINDOW

words = st.sampled_from(sorted({word for sentence in SENTENCES for word in sentence.split()}))
texts = st.one_of(
    st.sampled_from(SENTENCES),
    st.lists(words, min_size=1, max_size=15).map(" ".join),
    st.text(st.characters(exclude_categories=()), max_size=40),
    st.text("0123456789.,-' e", max_size=40),
)
spaces = st.text(" \t\r\n\u00a0\u2003", min_size=1, max_size=3)
few = settings(max_examples=25)


@pytest.fixture(scope="session", params=["scorer", "precise", "fast", "multilingual"])
def shipped(request):
    return request.getfixturevalue(request.param)


@given(texts, texts)
@few
def test_a_score_is_finite_and_from_0_to_5(shipped, a, b):
    score = shipped.score(a, b).score
    assert math.isfinite(score)
    assert 0 <= score <= 5


@given(texts.filter(lambda text: not is_blank(text)))
@few
def test_identical_texts_get_exactly_5(shipped, text):
    assert shipped.score(text, text).score == 5


@given(st.one_of(st.just(""), spaces, st.just("\u200b\ufeff")), texts)
@few
def test_a_blank_text_gets_0_and_a_warning(shipped, blank, other):
    for result in (shipped.score(blank, other), shipped.score(other, blank)):
        assert result.score == 0
        assert "blank" in result.warnings[0]


@given(texts, texts)
@few
def test_argument_order_does_not_matter(shipped, a, b):
    assert shipped.score(a, b).score == pytest.approx(shipped.score(b, a).score, abs=1e-3)


@given(texts, texts, spaces)
@few
def test_extra_white_space_does_not_matter(shipped, a, b, space):
    spaced = space + a.replace(" ", " " + space) + space
    assert shipped.score(spaced, b).score == pytest.approx(shipped.score(a, b).score, abs=1e-3)


@given(st.lists(st.tuples(texts, texts), min_size=2, max_size=8))
@few
def test_the_rest_of_the_batch_does_not_matter(shipped, pairs):
    together = [result.score for result in shipped.score_pairs(pairs)]
    assert together == pytest.approx([shipped.score(*pair).score for pair in pairs], abs=1e-3)


@pytest.mark.slow
def test_results_keep_their_order_across_batches_of_long_and_short_texts(scorer):
    pairs = [(long_text(4 + n % 7 * 50, n), SENTENCES[n % 10]) for n in range(60)]
    together = [result.score for result in scorer.score_pairs(pairs)]
    assert together == pytest.approx([scorer.score(*pair).score for pair in pairs], abs=1e-3)


def test_threads_may_share_a_scorer(scorer):
    pairs = [(a, b) for a in SENTENCES[:5] for b in SENTENCES]
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(lambda pair: scorer.score(*pair), pairs))
    assert threaded == [scorer.score(*pair) for pair in pairs]


@given(st.integers(WINDOW, 3 * WINDOW))
@settings(max_examples=15)
def test_text_past_the_encoders_window_is_compared(scorer, length):
    body = long_text(length)
    same = scorer.score(f"{body} The loan was approved.", f"{body} They approved the loan.")
    other = scorer.score(f"{body} The loan was approved.", f"{body} Wolves hunt elk at night.")
    assert other.score < same.score < 5


def test_precise_reads_past_its_windows_too(precise):
    body = long_text(300)
    same = precise.score(f"{body} The loan was approved.", f"{body} They approved the loan.")
    other = precise.score(f"{body} The loan was approved.", f"{body} Wolves hunt elk at night.")
    assert other.score < same.score < 5


def test_the_end_of_10000_words_counts(scorer):
    body = long_text(9000)
    ending = "Volcanoes erupt when magma rises through the crust and gases expand. " * 90
    other = "The orchestra rehearsed a symphony before its conductor retired abroad. " * 100
    alike = scorer.score(f"{body} {ending}", f"{body} {ending} Indeed.").score
    assert scorer.score(f"{body} {ending}", f"{body} {other}").score < alike - 0.1


@pytest.mark.parametrize(
    "text", ["a " * (limits.MAX_TEXT_TOKENS + 1), "a" * (limits.MAX_TEXT_CHARACTERS + 1)], ids=len
)
def test_text_past_the_limit_is_refused_not_cut(scorer, text):
    with pytest.raises(InputError, match=r"second text has .* the limit is"):
        scorer.score("short", text)


def test_one_token_may_be_longer_than_the_window(scorer):
    assert 0 <= scorer.score("字" * 2000, ",".join("123456789" * 100)).score < 5


def test_it_works_offline_after_the_first_download(shipped, monkeypatch):
    name = shipped.signature.partition("model:")[2].partition("@")[0]

    def refuse(*_, **__):
        raise AssertionError("the network was used")

    monkeypatch.setattr("socket.socket.connect", refuse)
    monkeypatch.setattr("socket.getaddrinfo", refuse)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    assert Scorer.load(name).score(*SENTENCES[:2]) == shipped.score(*SENTENCES[:2])
