"""How each word of one text is related to each word of another, by spelling and by the lexicon."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cdist

from indexer.arrays import Array
from indexer.stores import KnowledgeBase
from indexer.text.tokens import term_of
from scorer.text.numbers import read_numbers

_SENSES_A_LEMMA = 3


class Entry(NamedTuple):
    form: str
    term: str
    lemmas: tuple[str, ...]
    paraphrases: tuple[str, ...]
    derivations: tuple[str, ...]
    senses: tuple[int, ...]
    parents: tuple[int, ...]
    numbers: tuple[float, ...]


class Relations(NamedTuple):
    """Tables of the first text's words by the second's."""

    same_form: Array
    same_lemma: Array
    same_term: Array
    same_number: Array
    paraphrase: Array
    same_sense: Array
    """Among the commonest senses of both."""
    derivation: Array
    hypernym: Array
    sibling: Array
    spelling: Array
    """Jaro-Winkler similarity."""


def look_up(knowledge: KnowledgeBase, form: str) -> Entry:
    lexicon = knowledge.lexicon
    lemmas = lexicon.lemmas(form) or [form]
    senses = {sense for lemma in lemmas for sense in lexicon.senses(lemma)[:_SENSES_A_LEMMA]}
    return Entry(
        form,
        term_of(form),
        tuple(lemmas),
        tuple(chain.from_iterable(map(lexicon.paraphrases, lemmas))),
        tuple(chain.from_iterable(map(lexicon.derivations, lemmas))),
        tuple(senses),
        tuple({near for s in senses for near in lexicon.hypernyms(s) + lexicon.similar(s)}),
        tuple(read_numbers([form])),
    )


def relate(first: Sequence[Entry], second: Sequence[Entry]) -> Relations:
    Keys = Callable[[Entry], Iterable[Hashable]]  # noqa: N806

    def same(keys: Keys) -> Array:
        return meet(list(map(keys, first)), list(map(keys, second)))

    def either_way(these: Keys, those: Keys) -> Array:
        forward = meet(list(map(these, first)), list(map(those, second)))
        table: Array = forward | meet(list(map(those, first)), list(map(these, second)))
        return table

    forms = [[entry.form for entry in text] for text in (first, second)]
    return Relations(
        same_form=same(lambda e: [e.form]),
        same_lemma=same(lambda e: e.lemmas),
        same_term=same(lambda e: [e.term] if e.term else []),
        same_number=same(lambda e: [e.numbers] if e.numbers else []),
        paraphrase=either_way(lambda e: e.paraphrases, lambda e: (e.form, *e.lemmas)),
        same_sense=same(lambda e: e.senses),
        derivation=either_way(lambda e: e.derivations, lambda e: e.lemmas),
        hypernym=either_way(lambda e: e.parents, lambda e: e.senses),
        sibling=same(lambda e: e.parents),
        spelling=cdist(forms[0], forms[1], scorer=JaroWinkler.normalized_similarity),
    )


def meet(rows: Sequence[Iterable[Hashable]], columns: Sequence[Iterable[Hashable]]) -> Array:
    """Whether each row has a key that each column has."""
    holders = defaultdict(list)
    for column, keys in enumerate(columns):
        for key in keys:
            holders[key].append(column)
    table = np.zeros((len(rows), len(columns)), dtype=bool)
    for row, keys in enumerate(rows):
        for key in holders.keys() & keys:
            table[row, holders[key]] = True
    return table


def shifted(table: Array, rows: int, columns: int) -> Array:
    """In each cell, the value this many rows and columns further on; 0 past the edge."""
    padded = np.zeros((len(table) + 2 * abs(rows), table.shape[1] + 2 * abs(columns)), table.dtype)
    padded[abs(rows) : abs(rows) + len(table), abs(columns) :][:, : table.shape[1]] = table
    top, left = abs(rows) + rows, abs(columns) + columns
    return padded[top : top + len(table), left : left + table.shape[1]]
