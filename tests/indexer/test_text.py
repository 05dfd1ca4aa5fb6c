import pytest

from indexer.text.numbers import read_numbers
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


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("twenty-five or 25", [25, 25]),
        ("two hundred and five", [205]),
        ("three thousand two hundred ten", [3210]),
        ("two hundred fifty thousand", [250_000]),
        ("1.5 million, 2 million", [1_500_000, 2_000_000]),
        ("one million two hundred thousand", [1_200_000]),
        ("1,200.50 on May 3rd, the third", [1200.5, 3, 3]),
        ("five and six", [5, 6]),
        ("one two", [1, 2]),
        ("1,2,3", [1, 2, 3]),
        ("a dozen", [12]),
        ("no number", []),
    ],
)
def test_numbers(text, numbers):
    assert read_numbers(token for token in folded_tokens(text) if token[0].isalnum()) == numbers


def test_a_run_of_scale_words_stays_finite():
    assert max(read_numbers(["trillion", "hundred"] * 500 + ["trillion"] * 500)) < 1e40
