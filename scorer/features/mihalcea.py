"""Mihalcea, Corley and Strapparava's measure: each word's best match, weighted by IDF."""

import numpy as np

from indexer.arrays import Array
from indexer.stores import KnowledgeBase
from indexer.text.tokens import term_of
from scorer.analysis import Pairs
from scorer.features import Features
from scorer.features.lexical import shared_terms

# What counts as a perfect match, so that every similarity runs from 0 to 1.
_FULL_INFORMATION = 12.0
_FULL_PMI = 8.0


def compute(pairs: Pairs) -> Features:
    analysis = pairs.analysis
    best = {"resnik": _resnik(pairs), "pmi": _pmi(pairs)}
    for space in analysis.resources.spaces:
        vectors = analysis.word_vectors(space).values * analysis.is_content[:, None]
        sides = pairs.each_way(analysis.per_text(vectors))
        best[space] = np.concatenate([(own @ other.T).max(axis=1) for own, other in sides])
    is_shared = pairs.shared(shared_terms)
    weights = (analysis.idf * analysis.is_content)[pairs.words]
    return {
        name: pairs.mean(np.clip(similarity, is_shared, 1), weights).mean(axis=1)
        for name, similarity in best.items()
    }


def _resnik(pairs: Pairs) -> Array:
    """The information content of the narrowest sense above a word and any in the other text."""
    above = pairs.analysis.resources.remembering(_senses_above)
    texts = [list(map(above, words)) for words in pairs.analysis.words]
    covered = [set().union(*text) for text in texts]
    return np.array(
        [
            max((senses[s] for s in senses.keys() & other), default=0) / _FULL_INFORMATION
            for (own, _), (_, other) in pairs.each_way(list(zip(texts, covered, strict=True)))
            for senses in own
        ]
    )


def _senses_above(knowledge: KnowledgeBase, word: str) -> dict[int, float]:
    lexicon, found = knowledge.lexicon, {}
    lemmas = lexicon.lemmas(word) if term_of(word) else []
    waiting = [sense for lemma in lemmas for sense in lexicon.senses(lemma)]
    while waiting:
        if (sense := waiting.pop()) not in found:
            found[sense] = lexicon.information_content(sense)
            waiting += lexicon.hypernyms(sense)
    return found


def _pmi(pairs: Pairs) -> Array:
    analysis = pairs.analysis
    terms, numbers = np.unique(analysis.word_terms, return_inverse=True)
    table = analysis.resources.knowledge.pmi(terms.tolist(), terms.tolist())
    table = np.maximum(table, table.T) / _FULL_PMI  # a term keeps only its best neighbours
    sides = pairs.each_way(analysis.per_text(numbers))
    return np.concatenate([table[np.ix_(own, other)].max(axis=1) for own, other in sides])
