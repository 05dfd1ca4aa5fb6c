"""What can be measured alike in every language: negations, values, length and shared letters."""

import numpy as np

from scorer.analysis import Pairs, cosine
from scorer.differences.batch import diffs_of, texts_of
from scorer.differences.translations import possible_conflicts
from scorer.differences.values import count_parts, is_certain
from scorer.features import Features
from scorer.features.overlap import dice, ngrams
from scorer.text.reader import QUESTION_MARKS

_MANY, _LONG = 4, 60
_USUAL_OVERLAP, _LETTERS_SHARE = 0.4, 0.6


def compute(pairs: Pairs) -> Features:
    analysis, found = pairs.analysis, pairs.shared(diffs_of)
    texts = list(map(pairs.shared(texts_of), range(len(analysis.texts))))
    # A difference matters as far as the texts are otherwise about the same thing.
    cosines = cosine(analysis.embeddings[pairs.sides])
    closeness = np.maximum(cosines, 0) ** 2
    both = zip(pairs.each(texts), found, strict=True)
    kinds = [{its.kind for its in possible_conflicts(*pair, diff)} for pair, diff in both]
    certain = [[list(filter(is_certain, side)) for side in its.own_values] for its in found]
    own = np.array([[count_parts(a, b), count_parts(b, a)] for a, b in certain])
    counts = [count_parts(list(filter(is_certain, text.values))) for text in texts]
    values = np.array(counts)[pairs.sides]
    letters = [ngrams(f" {' '.join(words)} ", 3) for words in analysis.words]
    overlap = np.array([dice(a, b) for a, b in pairs.each(letters)])
    is_one_language = np.array([a.language is b.language for a, b in pairs.each(texts)])
    # Texts in two languages share few letters whatever they mean, so that counts for nothing.
    shared_letters = is_one_language * (overlap - _USUAL_OVERLAP)
    return {
        "two_languages": ~is_one_language,
        "one_denies": closeness * ["negation" in its for its in kinds],
        "both_deny": np.array([bool(a.negations and b.negations) for a, b in pairs.each(texts)]),
        "rival_values": closeness * [bool(its - {"negation"}) for its in kinds],
        "own_values": closeness[:, None] * np.log1p(np.minimum(own, _MANY)),
        "shared_values": np.log1p(np.minimum((values - own).min(axis=1), _MANY)),
        "is_question": np.array([t[-1] in QUESTION_MARKS for t in analysis.tokens])[pairs.sides],
        "log_length": np.log(np.minimum(pairs.lengths, _LONG)),
        "length_ratio": pairs.lengths.min(axis=1) / pairs.lengths.max(axis=1),
        # Training data cannot show how much letters help where the encoder knows a language less.
        "likeness": cosines + _LETTERS_SHARE * shared_letters,
    }
