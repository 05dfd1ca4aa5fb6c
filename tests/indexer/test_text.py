import pytest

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


def test_terms_are_stems_without_stop_words():
    assert terms_of("The dog's owners weren't running; it's 42.") == ["dog", "owner", "run", "42"]


def test_an_overlong_word_is_no_term():
    assert terms_of("x" * 25 + " " + "é" * 24) == ["e" * 24]
