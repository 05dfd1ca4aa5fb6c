"""A readable name for each theme, from its own words and its Wikipedia concepts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from indexer.stores import KnowledgeBase
from indexer.text.tokens import folded_words, term_of, terms_of, without_links
from scorer.analysis.words import idf
from scorer.text.spans import tidy

_KEYWORDS, _IN_A_NAME = 8, 3
_CONCEPTS, _CONCEPTS_TRIED = 3, 30
_LEAST_SHARE = 0.4
"""A word of a name has at least this share of the best word's weight."""
_LONGEST_QUOTE = 40


class Description(NamedTuple):
    name: str
    keywords: tuple[str, ...]
    concepts: tuple[str, ...]


def describe(themes: Sequence[Sequence[str]], knowledge: KnowledgeBase) -> list[Description]:
    """Each theme is given as its texts, the most typical first. No two names are the same."""
    spellings = [_spellings(texts) for texts in themes]
    shares = [
        {term: forms.total() / len(texts) for term, forms in its.items()}
        for its, texts in zip(spellings, themes, strict=True)
    ]
    everywhere: defaultdict[str, float] = defaultdict(float)
    for its in shares:
        for term, share in its.items():
            everywhere[term] += share
    described, taken = [], Counter[str]()
    for texts, forms, its in zip(themes, spellings, shares, strict=True):
        words = {term: found.most_common(1)[0][0] for term, found in forms.items()}
        rarity = idf(knowledge, list(words.values())) if words else np.empty(0)
        weights = {
            term: its[term] * log(1 + len(themes) * its[term] / everywhere[term]) * rare**0.5
            for term, rare in zip(words, rarity, strict=True)
        }
        found = _described(weights, words, knowledge)
        name = found.name or tidy(texts[0])[:_LONGEST_QUOTE]
        taken[name] += 1
        described.append(found._replace(name=name + f" ({taken[name]})" * (taken[name] > 1)))
    return described


def _spellings(texts: Sequence[str]) -> dict[str, Counter[str]]:
    """For each term, in how many texts it is spelt each way."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for term, word in {term_of(w): w for w in folded_words(without_links(text))}.items():
            if term and not term.isdecimal():
                found[term][word] += 1
    return found


def _described(
    weights: Mapping[str, float], words: Mapping[str, str], knowledge: KnowledgeBase
) -> Description:
    best = sorted(weights, key=lambda term: (-weights[term], term))[:_KEYWORDS]
    if not best:
        return Description("", (), ())
    strength = {term: weights[term] / weights[best[0]] for term in best}
    (vector,) = knowledge.concepts([[t for t in best for _ in range(round(5 * strength[t]))]])
    order = np.argsort(-vector.weights, kind="stable")[:_CONCEPTS_TRIED]
    titles = knowledge.titles(vector.articles[order].tolist())
    telling = [term for term in best if strength[term] >= _LEAST_SHARE]
    # A title names the theme only if the theme's own words bear all of it out.
    borne_out = [title for title in titles if set() < set(terms_of(title)) <= set(telling)]
    title = max(
        borne_out, key=lambda its: sum(map(strength.__getitem__, terms_of(its))), default=""
    )
    rest = [words[term] for term in telling if term not in terms_of(title)]
    name = ": ".join(filter(None, [title, ", ".join(rest[: _IN_A_NAME - bool(title)])]))
    concepts = list(dict.fromkeys([*borne_out, *titles]))[:_CONCEPTS]
    return Description(name, tuple(words[term] for term in best), tuple(concepts))
