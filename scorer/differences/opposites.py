"""Opposites across languages, found by asking which English text a foreign one is nearer to.

The encoder puts "Turn on the light" near "Éteins la lumière", but "Turn off the light" nearer.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from indexer.lexicon import Lexicon
from scorer.analysis import Pairs
from scorer.differences.english.words import POLES
from scorer.encoders import embeddings
from scorer.text.reader import Text

_LONGEST = 30
"""Words. In a longer text, one of them moves the cosine too little to tell."""
_NEARER = 0.35
"""The share of the distance that the opposite must take away."""
_FIRST_OF_POLE = {pole: word for word, poles in reversed(POLES.items()) for pole in poles}


def nearer_to_an_opposite(pairs: Pairs, texts: Mapping[int, tuple[Text, Text]]) -> set[int]:
    """Of these rows, those with one English text, which would fit better with a word reversed."""
    resources, trials = pairs.analysis.resources, {}
    for row, both in texts.items():
        english, other = sorted(both, key=lambda text: text.language.code != "en")
        is_fit = english.language.code == "en" != other.language.code
        if is_fit and len(english.compared) <= _LONGEST:
            trials[row] = other.text, english.text, *_reversed(english, resources.knowledge.lexicon)
    trials = {row: its for row, its in trials.items() if its[2:]}
    phrases = list({phrase for its in trials.values() for phrase in its})
    if not (phrases and resources.encoder):
        return set()
    vectors = dict(zip(phrases, embeddings(resources.encoder, phrases), strict=True))

    def is_nearer(other: str, *english: str) -> bool:
        own, *opposites = (1 - np.dot(vectors[other], vectors[text]) for text in english)
        return bool(min(opposites) < (1 - _NEARER) * own)

    return {row for row, its in trials.items() if is_nearer(*its)}


def _reversed(text: Text, lexicon: Lexicon) -> Iterator[str]:
    """The text, with each word in turn replaced by each of its opposites."""
    for token in text.compared:
        lemmas = lexicon.lemmas(word := token.form) or [word]
        opposites = {_FIRST_OF_POLE[-pole] for lemma in lemmas for pole in POLES.get(lemma, ())}
        for opposite in opposites.union(*map(lexicon.antonyms, lemmas)):
            yield text.text[: token.start] + opposite + text.text[token.end :]
