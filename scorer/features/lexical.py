"""What the two texts share on the surface: words, terms, letters, length."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import extractOne

from indexer.arrays import Array
from scorer.analysis import Pairs
from scorer.features import Features
from scorer.features.overlap import dice, ngrams

_PRONOUNS = frozenset("i me my we us our you your he him his she her they them their".split())
_QUESTION_WORDS = frozenset("who what when where why how which".split())
_SPELLING_CUT = 0.6
_LONG = 60
"""Training texts are sentences. Past this many words, length tells a learner nothing more."""


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    spelt = [" ".join(words) for words in analysis.words]
    idf, is_content = analysis.idf[pairs.words], analysis.is_content[pairs.words]
    word_sets = [set(words) for words in analysis.words]
    own_words = [own - other for own, other in pairs.each_way(word_sets)]
    has_term = pairs.shared(shared_terms)
    return {
        **{f"word_{n}grams": _overlap(pairs, analysis.words, n) for n in (1, 2, 3)},
        **{f"term_{n}grams": _overlap(pairs, analysis.terms, n) for n in (1, 2)},
        "letter_3grams": _overlap(pairs, spelt, 3),
        "word_subsequence": _subsequence(pairs, analysis.words),
        "term_subsequence": _subsequence(pairs, analysis.terms),
        "letter_subsequence": _subsequence(pairs, spelt),
        "idf_coverage": pairs.mean(has_term, idf * is_content),
        "spelling_coverage": pairs.mean(_spelling_matches(pairs, word_sets), idf),
        "own_pronouns": np.log1p([len(own & _PRONOUNS) for own in own_words]).reshape(-1, 2),
        "own_question_word": np.reshape(
            [bool(own & _QUESTION_WORDS) for own in own_words], (-1, 2)
        ),
        "is_question": np.array([tokens[-1] == "?" for tokens in analysis.tokens])[pairs.sides],
        "log_length": np.log(np.minimum(pairs.lengths, _LONG)),
        "length_ratio": pairs.lengths.min(axis=1) / pairs.lengths.max(axis=1),
        "content_share": pairs.total(is_content) / pairs.lengths,
        "mean_idf": pairs.total(idf) / pairs.lengths,
    }


def _overlap(pairs: Pairs, texts: Sequence[Sequence[str]], n: int) -> Array:
    grams = [ngrams(text, n) for text in texts]
    # Texts too short to have an n-gram are as alike as their items are.
    return np.array(
        [
            dice(a, b) if a or b else dice(set(text_a), set(text_b))
            for (a, b), (text_a, text_b) in zip(pairs.each(grams), pairs.each(texts), strict=True)
        ]
    )


def _subsequence(pairs: Pairs, texts: Sequence[Sequence[str]]) -> Array:
    return np.array([Indel.normalized_similarity(a, b) if a else 0 for a, b in pairs.each(texts)])


def shared_terms(pairs: Pairs) -> Array:
    """Over sides' words: whether the other side has the word's term."""
    analysis, term_of = pairs.analysis, pairs.analysis.resources.knowledge.language.term_of
    texts = [(w, set(t)) for w, t in zip(analysis.spellings, analysis.terms, strict=True)]
    return np.array(
        [
            term_of(word) in terms
            for (words, _), (_, terms) in pairs.each_way(texts)
            for word in words
        ]
    )


def _spelling_matches(pairs: Pairs, word_sets: Sequence[set[str]]) -> Array:
    """From 0 for a word with no near spelling in the other text to 1 for the same spelling."""
    similarities = []
    for (own, other), (words, _) in zip(
        pairs.each_way(word_sets), pairs.each_way(pairs.analysis.words), strict=True
    ):
        choices, nearest = list(other), {}
        for word in own - other:
            found = extractOne(
                word, choices, scorer=Indel.normalized_similarity, score_cutoff=_SPELLING_CUT
            )
            nearest[word] = found[1] if found else _SPELLING_CUT
        similarities += [nearest.get(word, 1.0) for word in words]
    return np.interp(similarities, [_SPELLING_CUT, 1], [0, 1])
