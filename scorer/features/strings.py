"""UNIBA's character and token features."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from scorer.analysis import Pairs
from scorer.features import Features, gathered
from scorer.features.overlap import dice, jaccard, ngrams


def compute(pairs: Pairs) -> Features:
    return gathered(_compare(*texts) for texts in pairs.each(pairs.analysis.words))


def _compare(first: Sequence[str], second: Sequence[str]) -> dict[str, float]:
    spelt = " ".join(first), " ".join(second)
    features: dict[str, float] = {
        "longest_substring": longest_common_substring(*spelt),
        "token_jaccard": jaccard(first, second),
        "levenshtein": Levenshtein.distance(*spelt),
        **{f"common_{n}grams": dice(ngrams(first, n), ngrams(second, n)) for n in (2, 3, 4)},
    }
    for unit, texts in {"token": (first, second), "character": spelt}.items():
        shorter, longer = sorted(map(len, texts))
        features |= {
            f"{unit}_total": shorter + longer,
            f"{unit}_difference": longer - shorter,
            f"{unit}_relative_difference": (longer - shorter) / longer,
        }
    return features


def longest_common_substring(first: str, second: str) -> int:
    """Its length. A window slides along the first text, growing whenever the second has it."""
    longest = 0
    for end in range(1, len(first) + 1):
        longest += first[end - longest - 1 : end] in second
    return longest
