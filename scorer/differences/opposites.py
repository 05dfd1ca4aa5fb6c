"""Opposites and exchanged roles across languages, which the encoder's cosine hardly shows.

It puts "Turn on the light" near "Éteins la lumière", but "Turn off the light" nearer. So an
opposite is found by asking which English text a foreign one is nearer to.
"""

from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter

import numpy as np

from indexer.arrays import Array
from indexer.lexicon import Lexicon
from indexer.text.tokens import term_of
from scorer.aligners.contextual import soft_alignment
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
_TRANSLATES = 0.5
"""The cosine from which two words that are each other's best match are linked."""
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


def exchange_subjects(pairs: Pairs, row: int, texts: tuple[Text, Text]) -> bool:
    """Whether the words that open the two texts change places around a third.

    That is how "The dog bit the man" differs from "El hombre mordió al perro". A translation that
    turns its sentence around looks the same, and is kept apart too. Where the verb comes last, most
    translations do, so the test says nothing.
    """
    languages = {text.language for text in texts}
    if len(languages) == 1 or any(language.puts_verb_last for language in languages):
        return False
    found, words = pairs.shared(soft_alignment), slice(*pairs.offsets[2 * row : 2 * row + 2])
    ours = np.flatnonzero(found.is_mutual[words] & (found.similarity[words] >= _TRANSLATES))
    theirs = found.partner[words][ours]
    first, second = (pairs.analysis.words[text] for text in pairs.sides[row])
    links = zip(ours.tolist(), theirs.tolist(), strict=True)
    if not (full := [(a, b) for a, b in links if _is_full(first[a]) and _is_full(second[b])]):
        return False
    (a, b), (c, d) = full[0], min(full, key=itemgetter(1))
    if any(map(_is_full, first[:a])) and any(map(_is_full, second[:d])):
        return False  # the subjects have no link, so these are other words
    return bool(((a < ours) & (ours < c) & (d < theirs) & (theirs < b)).any())


def _is_full(word: str) -> bool:
    """Articles and prepositions are short in most languages, and are stop words in English."""
    return (len(word) > 2 or not word.isascii()) and bool(term_of(word))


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
