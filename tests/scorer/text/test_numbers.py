import pytest

from indexer.text.tokens import folded_tokens
from scorer.text.numbers import read_numbers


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
        ("rooms 3, 100 and the A380", [3, 100, 380]),
        ("a dozen", [12]),
        ("no number", []),
    ],
)
def test_numbers(text, numbers):
    assert read_numbers([t for t in folded_tokens(text) if t[0].isalnum()]) == numbers


def test_a_run_of_scale_words_stays_finite():
    assert max(read_numbers(["trillion", "hundred"] * 500 + ["trillion"] * 500)) < 1e40
