"""A readable name for each theme, from its own words and its Wikipedia concepts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice, pairwise
from math import log
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from indexer.stores import KnowledgeBase
from indexer.text.language import Language
from indexer.text.tokens import without_links
from scorer.analysis.words import idf
from scorer.encoders import Encoder
from scorer.text.spans import tidy
from scorer.themes.rows import encoded

_WORDS_TRIED, _KEYWORDS, _IN_A_NAME = 40, 8, 3
_LEAST_STRENGTH = 0.35
"""A word of a name has at least this share of the best word's weight."""
_CONCEPTS, _CONCEPTS_TRIED = 3, 15
_LEAST_COSINE, _LEAST_COSINE_IN_A_NAME = 0.35, 0.5
"""Of a title with its theme. Words alone also call up "Error (baseball)" for a credit score."""
_LONGEST_QUOTE = 40


class Description(NamedTuple):
    name: str
    keywords: tuple[str, ...]
    concepts: tuple[str, ...]


class _Vocabulary:
    """In how many of a theme's texts each term is, in each spelling, and before each other."""

    def __init__(self, texts: Sequence[str], language: Language, encoder: Encoder) -> None:
        self.words_of = (
            partial(_words_read, encoder) if encoder.spec.verbatim else language.words_of
        )
        self.spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._neighbours = Counter[tuple[str, str]]()
        for text in texts:
            words = self.words_of(without_links(text))
            terms = list(map(language.term_of, words))
            self._neighbours.update(set(pairwise(terms)))
            for term, word in dict(zip(terms, words, strict=True)).items():
                if term and not term.isdecimal():
                    self.spellings[term][word] += 1
        self.shares = {term: its.total() / len(texts) for term, its in self.spellings.items()}

    def word(self, term: str) -> str:
        return self.spellings[term].most_common(1)[0][0]

    def phrases(self, terms: Sequence[str]) -> list[str]:
        """The terms' words, with those that mostly stand together joined: "credit score"."""
        runs: list[list[str]] = []
        for term in terms:
            half = max(self.spellings[term].total() / 2, 2)
            for run in runs:
                after, before = (self._neighbours[its] for its in ((run[-1], term), (term, run[0])))
                if max(after, before) >= half:
                    run.insert(len(run) if after >= before else 0, term)
                    break
            else:
                runs.append([term])
        return [" ".join(map(self.word, run)) for run in runs]


def _words_read(encoder: Encoder, text: str) -> list[str]:
    """They keep their accents, and are words even in a script with no spaces."""
    tokens = (token.lstrip().lower() for token in encoder.split(text))
    return [token for token in tokens if token[:1].isalnum()]


def describe(
    themes: Sequence[Sequence[str]], centres: Array, knowledge: KnowledgeBase, encoder: Encoder
) -> list[Description]:
    """Each theme is given as its texts, the most typical first. No two names are the same."""
    vocabularies = [_Vocabulary(texts, knowledge.language, encoder) for texts in themes]
    everywhere: defaultdict[str, float] = defaultdict(float)
    for vocabulary in vocabularies:
        for term, share in vocabulary.shares.items():
            everywhere[term] += share / len(themes)
    weights = [_weights(its, everywhere, knowledge) for its in vocabularies]
    if encoder.spec.verbatim:
        weights = list(map(partial(_by_meaning, encoder), vocabularies, weights, centres))
    strengths = [_strongest(its, _KEYWORDS) for its in weights]
    titles = [_titles(its, knowledge) for its in strengths]
    vectors = iter(encoded(encoder, [title for its in titles for title in its]))
    described, taken = [], Counter[str]()
    for at, (vocabulary, strength) in enumerate(zip(vocabularies, strengths, strict=True)):
        cosines = [float(its @ centres[at]) for its in islice(vectors, len(titles[at]))]
        ranked = sorted(zip(cosines, titles[at], strict=True), reverse=True)
        apt = [title for cosine, title in ranked if cosine >= _LEAST_COSINE_IN_A_NAME]
        names = _names(vocabulary, strength, apt) or [tidy(themes[at][0])[:_LONGEST_QUOTE]]
        name = next((its for its in names if its not in taken), names[0])
        taken[name] += 1
        concepts = tuple(title for cosine, title in ranked[:_CONCEPTS] if cosine >= _LEAST_COSINE)
        keywords = tuple(map(vocabulary.word, strength))
        described.append(
            Description(name + f" ({taken[name]})" * (taken[name] > 1), keywords, concepts)
        )
    return described


def _weights(
    vocabulary: _Vocabulary, everywhere: Mapping[str, float], knowledge: KnowledgeBase
) -> dict[str, float]:
    """The terms that are common here, and rare in other themes and in Wikipedia, weigh most."""
    if not (shares := vocabulary.shares):
        return {}
    rarity = np.clip(idf(knowledge, list(map(vocabulary.word, shares))), 2, 5) ** 0.5
    return {
        term: share * log(1 + share / everywhere[term]) * rare
        for (term, share), rare in zip(shares.items(), rarity.tolist(), strict=True)
    }


def _by_meaning(
    encoder: Encoder, vocabulary: _Vocabulary, weights: Mapping[str, float], centre: Array
) -> dict[str, float]:
    """Wikipedia's counts tell "the" from "password" in one language, and the encoder in any."""
    if not (tried := _strongest(weights, _WORDS_TRIED)):
        return {}
    cosines = encoded(encoder, list(map(vocabulary.word, tried))) @ centre
    aptness = np.maximum(cosines, 0.01) ** 3
    return {term: tried[term] * apt for term, apt in zip(tried, aptness.tolist(), strict=True)}


def _strongest(weights: Mapping[str, float], count: int) -> dict[str, float]:
    """The best has 1."""
    best = sorted(weights, key=lambda term: (-weights[term], term))[:count]
    return {term: weights[term] / weights[best[0]] for term in best}


def _titles(strength: Mapping[str, float], knowledge: KnowledgeBase) -> list[str]:
    query = [term for term, its in strength.items() for _ in range(round(5 * its))]
    (vector,) = knowledge.concepts([query])
    order = np.argsort(-vector.weights, kind="stable")[:_CONCEPTS_TRIED]
    return knowledge.titles(vector.articles[order].tolist())


def _names(
    vocabulary: _Vocabulary, strength: Mapping[str, float], titles: Sequence[str]
) -> list[str]:
    """The best name, and longer ones in case it is taken."""
    terms = list(strength)
    telling = [term for term in terms if strength[term] >= _LEAST_STRENGTH]
    # A title leads only if it is a phrase of the theme's telling words, with the best among them.
    spelt = {word: term for term in telling for word in vocabulary.spellings[term]}
    made_of = {title: [spelt.get(word) for word in vocabulary.words_of(title)] for title in titles}
    fitting = [title for title, its in made_of.items() if all(its) and terms[0] in its]
    title = next((title for title in fitting if made_of[title][1:]), "")
    names = []
    for count in range(len(telling[:_IN_A_NAME]) or 1, len(terms) + 1):
        rest = vocabulary.phrases([t for t in terms[:count] if t not in made_of.get(title, ())])
        name = ": ".join(filter(None, [title, ", ".join(rest)]))
        names.append(name[:1].upper() + name[1:])
    return names
