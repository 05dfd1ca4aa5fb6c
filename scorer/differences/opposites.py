"""Opposites across languages, found by asking which English text a foreign one is nearer to.

The encoder puts "Turn on the light" near "Éteins la lumière", but "Turn off the light" nearer.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from indexer.arrays import Array
from indexer.lexicon import Lexicon
from indexer.text.tokens import term_of
from scorer.analysis import Pairs
from scorer.differences.english.words import POLES
from scorer.encoders import embeddings
from scorer.text import Pair
from scorer.text.reader import Text

_LONGEST = 30
"""Words. In a longer text, one of them moves the cosine too little to tell."""
_ONE_CLAUSE = 6
"""Words. In so short a text, the first noun is usually the subject and the last the object."""
_NEARER = 0.35
"""The share of the distance that the opposite must take away."""
_FIRST_OF_POLE = {pole: word for word, poles in reversed(POLES.items()) for pole in poles}


def nearer_to_an_opposite(pairs: Pairs, texts: Mapping[int, tuple[Text, Text]]) -> set[int]:
    """The rows with one English text whose other text is nearer to a reversal of it than to it."""
    lexicon, trials = pairs.analysis.resources.knowledge.lexicon, {}
    for row, both in texts.items():
        english, other = sorted(both, key=lambda text: text.language.code != "en")
        has_one_english = english.language.code == "en" != other.language.code
        is_tried = has_one_english and len(english.compared) <= _LONGEST
        if is_tried and (reversals := list(_reversed(english, lexicon))):
            trials[row] = [(other.text, text) for text in (english.text, *reversals)]
    distances = {row: 1 - its for row, its in cosines_between(pairs, trials).items()}
    return {row for row, its in distances.items() if its[1:].min() < (1 - _NEARER) * its[0]}


def cosines_between(pairs: Pairs, asked: Mapping[int, Sequence[Pair]]) -> dict[int, Array]:
    """For each row, the cosine of each of its pairs of phrases. Each phrase is encoded once."""
    phrases = list({phrase for its in asked.values() for both in its for phrase in both})
    if not (phrases and (encoder := pairs.analysis.resources.encoder)):
        return {}
    vectors = dict(zip(phrases, embeddings(encoder, phrases), strict=True))
    return {row: np.array([vectors[a] @ vectors[b] for a, b in its]) for row, its in asked.items()}


def _reversed(text: Text, lexicon: Lexicon) -> Iterator[str]:
    """The text with each word replaced by each of its opposites, and with two nouns exchanged."""
    whole, nouns = text.text, []
    for token in text.compared:
        lemmas = lexicon.lemmas(word := token.form) or [word]
        opposites = {_FIRST_OF_POLE[-pole] for lemma in lemmas for pole in POLES.get(lemma, ())}
        for opposite in opposites.union(*map(lexicon.antonyms, lemmas)):
            yield whole[: token.start] + opposite + whole[token.end :]
        if term_of(word) and any(lexicon.senses(lemma, "n") for lemma in lemmas):
            nouns.append(token)
    if len(nouns) > 1 and len(text.compared) <= _ONE_CLAUSE:
        a, b = nouns[0], nouns[-1]
        yield whole[: a.start] + b.written + whole[a.end : b.start] + a.written + whole[b.end :]
