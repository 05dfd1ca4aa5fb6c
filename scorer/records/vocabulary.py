"""Which words exist. If two similar words both exist, neither is a misspelling of the other."""

import json
import re
from functools import cache, lru_cache
from pathlib import Path

from indexer.stores import STARTER, KnowledgeBase, store_at
from indexer.text.tokens import term_of
from scorer.records.words import words_of
from scorer.text.scripts import SPACELESS

NAMES = Path(__file__).with_name("names.json")
"""Written by scripts/compile-names."""

_CONNECTIVES = frozenset(("the", "and", "of"))


def name_words(text: str) -> tuple[str, ...]:
    """`words_of`, but a legal form is one word even in a script that has no spaces."""
    if text.isascii():
        return words_of(text)
    parts = enumerate(_spaceless_forms().split(text))
    return tuple(word for at, part in parts for word in ([part] if at % 2 else words_of(part)))


def is_given_name(word: str) -> bool:
    return word in _listed()["given names"]


def is_title(word: str) -> bool:
    return word in _listed()["titles"]


def is_optional(word: str) -> bool:
    """Whether a name is the same without the word: a connective, or a company's legal form."""
    return word in _CONNECTIVES or word in _listed()["legal forms"]


def is_in_dictionary(word: str) -> bool:
    return bool(_starter().lexicon.lemmas(word))


@lru_cache(maxsize=1 << 16)
def exists(word: str) -> bool:
    """Whether it is a given name, or is in Wikipedia, which has most surnames and places."""
    term = term_of(word)
    return not term or is_given_name(word) or bool(_starter().document_frequencies([term])[0])


def are_two_words(a: str, b: str) -> bool:
    """Iran and Iraq are two words, and so are Simon and Simone. Tool and tools are one."""
    if is_given_name(a) and is_given_name(b):
        return True
    return exists(a) and exists(b) and (term_of(a) or a) != (term_of(b) or b)


@cache
def _listed() -> dict[str, frozenset[str]]:
    return {name: frozenset(words) for name, words in json.loads(NAMES.read_bytes()).items()}


@cache
def _spaceless_forms() -> re.Pattern[str]:
    forms = sorted(filter(SPACELESS.match, _listed()["legal forms"]), key=len, reverse=True)
    return re.compile(f"({'|'.join(forms)})")


@cache
def _starter() -> KnowledgeBase:
    """Always the starter, so that a table's matches do not depend on the store."""
    return store_at(STARTER).knowledge_base()
