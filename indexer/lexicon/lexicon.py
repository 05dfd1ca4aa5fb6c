"""Looking words up in the compiled lexicon."""

import io
from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from typing import Self

import numpy as np

from indexer.arrays import Array, offsets_of
from indexer.threads import cached_property

# WordNet's rules for undoing regular inflection: ending -> (part of speech, replacement).
_DETACHMENTS = {
    "s": [("n", ""), ("v", "")],
    "es": [("v", "e"), ("v", "")],
    "ses": [("n", "s")],
    "xes": [("n", "x")],
    "zes": [("n", "z")],
    "ches": [("n", "ch")],
    "shes": [("n", "sh")],
    "ies": [("n", "y"), ("v", "y")],
    "men": [("n", "man")],
    "ed": [("v", "e"), ("v", "")],
    "ing": [("v", "e"), ("v", "")],
    "er": [("a", ""), ("a", "e")],
    "est": [("a", ""), ("a", "e")],
}


class _Links:
    """Rows of numbers. Memory views, since slicing NumPy arrays would dominate a look-up."""

    def __init__(self, lengths: Array, values: Array) -> None:
        self.lengths, self.values = lengths, values
        self._offsets, self._values = offsets_of(lengths).data, values.data

    def __getitem__(self, row: int) -> list[int]:
        return self._values[self._offsets[row] : self._offsets[row + 1]].tolist()


class Lexicon:
    """Senses, supersenses, hypernyms, information content, synonyms and antonyms.

    A lemma is in lower case, with `_` between the words of a phrase. A sense is the number of a
    WordNet synset. A part of speech (`pos`) is one of `n`, `v`, `a` and `r`.
    """

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        def lines(name: str) -> list[str]:
            return arrays[name].tobytes().decode().split("\n")

        def links(name: str) -> _Links:
            return _Links(arrays[f"{name}_lengths"], arrays[name])

        self._lemmas = lines("lemmas")
        # One word's look-up asks for the same few lemmas many times.
        self._row = lru_cache(maxsize=256)(self._find)
        self._irregular = {form: bases for form, *bases in map(str.split, lines("irregular"))}
        self._supersense_names = lines("supersense_names")
        self._senses = links("senses")
        self._antonyms = links("antonyms")
        self._derivations = links("derivations")
        self._hypernyms = links("hypernyms")
        self._similar = links("similar")
        self._pos = arrays["pos"].tobytes().decode()
        self._supersenses = arrays["supersenses"]
        self._information = arrays["information"]
        self._paraphrases: dict[str, set[str]] = {}
        for pair in map(str.split, lines("paraphrases") if "paraphrases" in arrays else []):
            for word, other in zip(pair, reversed(pair), strict=True):
                self._paraphrases.setdefault(word, set()).add(other)

    @classmethod
    def from_bytes(cls, compiled: bytes) -> Self:
        with np.load(io.BytesIO(compiled), allow_pickle=False) as arrays:
            return cls(arrays)

    def lemmas(self, word: str) -> list[str]:
        """The dictionary forms that a lower-case word may stand for: `saw` gives saw and see."""
        found = [form for form in [word, *self._irregular.get(word, [])] if self._row(form) >= 0]
        for size in range(1, 5):
            for pos, replacement in _DETACHMENTS.get(word[-size:], ()):
                lemma = word[:-size] + replacement
                if len(lemma) > 1 and self.senses(lemma, pos):
                    found.append(lemma)
        return list(dict.fromkeys(found))

    def senses(self, lemma: str, pos: str | None = None) -> list[int]:
        """The senses of a lemma, the most often used first."""
        senses = self._linked(self._senses, lemma)
        return senses if pos is None else [sense for sense in senses if self._pos[sense] == pos]

    def synonyms(self, lemma: str) -> set[str]:
        rows = (row for sense in self.senses(lemma) for row in self._members[sense])
        return {self._lemmas[row] for row in rows} - {lemma}

    def paraphrases(self, lemma: str) -> set[str]:
        """The synonyms, and what the user's own table gives, if the store was built with one."""
        return self.synonyms(lemma) | self._paraphrases.get(lemma, set())

    def antonyms(self, lemma: str) -> set[str]:
        return {self._lemmas[row] for row in self._linked(self._antonyms, lemma)}

    def derivations(self, lemma: str) -> set[str]:
        """Lemmas of the same root in another part of speech: `spanish` gives spain."""
        return {self._lemmas[row] for row in self._linked(self._derivations, lemma)}

    def hypernyms(self, sense: int) -> list[int]:
        """The senses one step more general."""
        return self._hypernyms[sense]

    def hyponym_count(self, sense: int) -> int:
        """How many senses are one step narrower. A named thing has none, or a stray few."""
        return int(self._hyponym_counts[sense])

    def words(self, sense: int) -> list[str]:
        return [self._lemmas[row] for row in self._members[sense]]

    def pos(self, sense: int) -> str:
        return self._pos[sense]

    def similar(self, sense: int) -> list[int]:
        """Near senses outside the hierarchy: similar adjectives, grouped and entailed verbs."""
        return self._similar[sense]

    def supersense(self, sense: int) -> str:
        """The sense's broad class, such as `noun.animal`."""
        return self._supersense_names[int(self._supersenses[sense])]

    def information_content(self, sense: int) -> float:
        """Resnik's -ln P(the sense or any below it), from WordNet's counts of tagged uses."""
        return float(self._information[sense])

    def _find(self, lemma: str) -> int:
        row = bisect_left(self._lemmas, lemma)
        return row if self._lemmas[row : row + 1] == [lemma] else -1

    def _linked(self, links: _Links, lemma: str) -> list[int]:
        row = self._row(lemma)
        return links[row] if row >= 0 else []

    @cached_property
    def _hyponym_counts(self) -> Array:
        return np.bincount(self._hypernyms.values, minlength=len(self._pos))

    @cached_property
    def _members(self) -> _Links:
        rows = np.repeat(np.arange(len(self._lemmas)), self._senses.lengths)
        senses = self._senses.values
        return _Links(np.bincount(senses), rows[np.argsort(senses, kind="stable")])
