"""What the two texts share on the surface: words, letters, numbers, negations and length."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from indexer.arrays import Array
from indexer.text.tokens import term_of
from scorer.analysis import Pairs
from scorer.analysis.vocabulary import Vocabulary
from scorer.differences.english.words import LIMITING_WORDS, PRONOUNS, WEAK_NEGATORS
from scorer.features import Features
from scorer.text.languages import ENGLISH
from scorer.text.numbers import is_numeral

_KINDS: dict[str, Callable[[str], object]] = {
    "number": is_numeral,
    "pronoun": (PRONOUNS.keys() - {"it"}).__contains__,
    "question_word": frozenset("who what when where why how which".split()).__contains__,
}
_HINTS = frozenset(term_of(word) or word for word in WEAK_NEGATORS - {"little"})
"""The stems of words that may take back a statement."""
_LONG = 100
"""Words. Beyond this, length says nothing more."""
_LETTERS = 2000
"""Letters are compared only this far, since that takes the square of their number."""


def compute(pairs: Pairs) -> Features:
    vocabulary, analysis = pairs.shared(Vocabulary), pairs.analysis
    stems, follows = vocabulary.stems, pairs.positions > 0
    is_shared = vocabulary.has_shared_stem
    bigrams = stems + len(vocabulary.words) * follows * (np.roll(stems, 1) + 1)
    negations = pairs.total(vocabulary.each(ENGLISH.is_negation))
    hints = pairs.total(vocabulary.each(_takes_back))
    features = {
        "shared_terms": pairs.mean(is_shared, vocabulary.is_content),
        "shared_idf": pairs.mean(is_shared, vocabulary.idf),
        "shared_bigrams": pairs.mean(vocabulary.is_shared(bigrams), np.ones(len(stems))),
        "letters": _likeness(pairs, [" ".join(words) for words in analysis.words]),
        "sorted_letters": _likeness(pairs, [" ".join(sorted(words)) for words in analysis.words]),
        # Saved models find these two by name, so they keep their older word for negation.
        "denial": negations > 0,
        "denials_differ": (negations[:, 0] != negations[:, 1]) | (hints[:, 0] != hints[:, 1]),
        "is_question": np.array([tokens[-1] == "?" for tokens in analysis.tokens])[pairs.sides],
        "log_length": np.log(np.minimum(pairs.lengths, _LONG)),
        "length_ratio": pairs.lengths.min(axis=1) / pairs.lengths.max(axis=1),
        "content_share": pairs.total(vocabulary.is_content) / pairs.lengths,
        "mean_idf": pairs.total(vocabulary.idf) / pairs.lengths,
    }
    for kind, test in _KINDS.items():
        is_of_kind = vocabulary.each(test)
        features[f"own_{kind}s"] = np.log1p(np.minimum(pairs.total(is_of_kind & ~is_shared), 4))
    return features


@lru_cache(maxsize=1 << 15)
def _takes_back(word: str) -> bool:
    """All of a statement, or a part. "Nearly" does, so its stem will not do: "near" has it too."""
    return word in LIMITING_WORDS or (term_of(word) or word) in _HINTS


def _likeness(pairs: Pairs, texts: list[str]) -> Array:
    first, second = ([texts[text][:_LETTERS] for text in side] for side in pairs.sides.T.tolist())
    likeness: Array = cpdist(first, second, scorer=Indel.normalized_similarity)
    return likeness
