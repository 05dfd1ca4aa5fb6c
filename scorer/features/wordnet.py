"""Which words have a synonym, a broader or narrower word, a sibling or an opposite in the other."""

from enum import IntEnum
from itertools import chain
from typing import NamedTuple

import numpy as np

from indexer.stores import KnowledgeBase
from indexer.text.tokens import term_of
from scorer.aligners.contextual import soft_alignment
from scorer.analysis import Pairs
from scorer.features import Features

_SENSES_A_LEMMA = 4  # rarer senses link nearly everything to everything


class _Relation(IntEnum):
    NONE = 0
    SIBLING = 1
    HYPERNYM = 2
    SYNONYM = 3
    SAME = 4


_SIMILARITY = np.array([0, 0, 0.7, 0.9, 1])


class _Entry(NamedTuple):
    """Tuples, not sets: thousands of entries stay in memory."""

    term: str
    lemmas: tuple[str, ...]
    derivations: tuple[str, ...]
    antonyms: tuple[str, ...]
    senses: tuple[int, ...]
    parents: tuple[int, ...]


class _Text:
    def __init__(self, entries: list[_Entry]) -> None:
        content = [entry for entry in entries if entry.term]
        self.entries = entries
        self.terms = {entry.term for entry in content}
        self.lemmas = set(chain.from_iterable(entry.lemmas for entry in entries))
        self.senses = set(chain.from_iterable(entry.senses for entry in content))
        self.parents = set(chain.from_iterable(entry.parents for entry in content))

    def relation(self, word: _Entry) -> _Relation:
        """The closest relation that any word of this text has to the given one."""
        if not word.term:
            return _Relation.NONE
        if word.term in self.terms or not self.lemmas.isdisjoint(word.lemmas):
            return _Relation.SAME
        if not (self.senses.isdisjoint(word.senses) and self.lemmas.isdisjoint(word.derivations)):
            return _Relation.SYNONYM
        if not (self.parents.isdisjoint(word.senses) and self.senses.isdisjoint(word.parents)):
            return _Relation.HYPERNYM
        return _Relation.NONE if self.parents.isdisjoint(word.parents) else _Relation.SIBLING

    def opposes(self, other: "_Text") -> bool:
        """Whether a word that only this text has is an antonym of one that only the other has."""
        theirs = other.lemmas - self.lemmas
        return any(
            not theirs.isdisjoint(word.antonyms) and other.lemmas.isdisjoint(word.lemmas)
            for word in self.entries
        )


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    entry_of = analysis.resources.remembering(_look_up)
    texts = [_Text(list(map(entry_of, words))) for words in analysis.words]
    relations = np.array(
        [other.relation(word) for own, other in pairs.each_way(texts) for word in own.entries]
    )
    salience = analysis.salience[pairs.words]
    content = salience * analysis.is_content[pairs.words]
    best = np.maximum(pairs.shared(soft_alignment).similarity, _SIMILARITY[relations])
    return {
        "lemma_coverage": pairs.mean(relations == _Relation.SAME, content),
        "synonym_coverage": pairs.mean(relations >= _Relation.SYNONYM, content),
        "hypernyms": pairs.mean(relations == _Relation.HYPERNYM, content),
        "siblings": pairs.mean(relations == _Relation.SIBLING, content),
        "match": pairs.mean(best, salience),
        "antonym": np.array([a.opposes(b) or b.opposes(a) for a, b in pairs.each(texts)]),
    }


def _look_up(knowledge: KnowledgeBase, word: str) -> _Entry:
    lexicon = knowledge.lexicon
    lemmas = lexicon.lemmas(word.removesuffix("'s"))
    senses = {sense for lemma in lemmas for sense in lexicon.senses(lemma)[:_SENSES_A_LEMMA]}
    return _Entry(
        term_of(word),
        tuple(lemmas),
        tuple(chain.from_iterable(map(lexicon.derivations, lemmas))),
        tuple(chain.from_iterable(map(lexicon.antonyms, lemmas))),
        tuple(senses),
        tuple({near for s in senses for near in lexicon.hypernyms(s) + lexicon.similar(s)}),
    )
