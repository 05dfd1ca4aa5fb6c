"""NUIG's domain classifier: data sets are alike if their commonest words are."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from indexer.text.tokens import folded_words
from scorer.text import Pair

TOP_WORDS = 100
_KINDRED = 60
"""Data sets that share this many top words are kin, and pooled training joins them."""
ENOUGH_PAIRS = 30
"""With fewer, most of an input's top words occur once or twice, and the choice is luck."""


class SmallInputWarning(UserWarning):
    """An input is too small to tell which training set it is like."""


@dataclass(frozen=True)
class Domain:
    name: str
    words: tuple[str, ...]

    def is_kin(self, other: "Domain") -> bool:
        """Whether they are so alike that which of them is nearest to an input is mostly luck."""
        return self is other or len(set(self.words) & set(other.words)) >= _KINDRED


def top_words(pairs: Iterable[Pair]) -> tuple[str, ...]:
    counts = Counter(word for pair in pairs for text in pair for word in folded_words(text))
    return tuple(sorted(counts, key=lambda word: (-counts[word], word))[:TOP_WORDS])


def nearest(domains: Sequence[Domain], words: Collection[str]) -> int:
    """The first of the domains that share most words."""
    shared = [len(set(domain.words).intersection(words)) for domain in domains]
    return shared.index(max(shared))


def warn_if_too_few(pairs: int, chosen: Domain) -> None:
    if 0 < pairs < ENOUGH_PAIRS:
        warnings.warn(
            f"The input is too small to tell its domain; it was scored as if like {chosen.name}. "
            f"Give at least {ENOUGH_PAIRS} pairs at once, or use a system with macro training.",
            SmallInputWarning,
            stacklevel=2,
        )
