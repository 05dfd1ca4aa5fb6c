import pytest
from hypothesis import given, settings, strategies

from indexer.text.tokens import folded_tokens, terms_of


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("It isn\u2019t $1,200.50!", ["it", "isn't", "$", "1,200.50", "!"]),
        ("Cafe\u0301 or CAFÉ, \ufb01ne", ["cafe", "or", "cafe", ",", "fine"]),
        ("co\u00adoperate\u200b e-mail", ["cooperate", "e", "-", "mail"]),
        ("[CLS] end.Next", ["[", "cls", "]", "end", ".", "next"]),
    ],
)
def test_tokens(text, tokens):
    assert folded_tokens(text) == tokens


@settings(derandomize=True, deadline=None)
@given(strategies.text("aZ09'.,_- \t\x1f\x7f~"))
def test_ascii_is_cut_as_it_is_in_any_other_text(text):
    assert folded_tokens(text) == folded_tokens(f"{text} \u00e9")[:-1]


def test_terms_are_stems_without_stop_words():
    assert terms_of("The dog's owners weren't running; it's 42.") == ["dog", "owner", "run", "42"]


def test_an_overlong_word_is_no_term():
    assert terms_of("x" * 25 + " " + "é" * 24) == ["e" * 24]
