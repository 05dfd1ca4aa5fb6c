"""How the words of one language are reduced to the terms of a knowledge base."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import Self

from Stemmer import Stemmer

from indexer.errors import InputError
from indexer.forks import fork_safe_lock
from indexer.text import tokens
from indexer.text.stop_words import STOP_WORDS

NAMES = {
    "ca": "Catalan",
    "da": "Danish",
    "de": "German",
    "el": "Greek",
    "en": "English",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "hu": "Hungarian",
    "id": "Indonesian",
    "it": "Italian",
    "nl": "Dutch",
    "no": "Norwegian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
    "tr": "Turkish",
}
"""By the code of each one's Wikipedia."""

_IN_SPACY = {"no": "nb"}
_TURKISH_CAPITALS = str.maketrans("I\u0130", "\u0131i")
_stemmer_lock = fork_safe_lock()


@dataclass(frozen=True)
class Language:
    """Any but English stems a word before it drops the accents, which tell its endings apart."""

    code: str
    stop_words: frozenset[str]

    @classmethod
    def named(cls, code: str) -> "Language":
        """With today's stop words. A knowledge base keeps those that it was built with."""
        known = re.split("[-_]", code.strip().lower())[0]  # de-AT has the words of de
        if known not in NAMES:
            choices = ", ".join(f"{its} ({name})" for its, name in NAMES.items())
            raise InputError(
                f"There is no language with the code '{code}'. Choose from: {choices}."
            )
        if known == ENGLISH.code:
            return ENGLISH
        listed = import_module(f"spacy.lang.{_IN_SPACY.get(known, known)}.stop_words").STOP_WORDS
        words = {_spelling(word, known).strip("'") for word in listed}
        # People often type a word without its accents.
        return cls(known, frozenset(words | set(map(tokens.fold, words))) - {""})

    @classmethod
    def from_bytes(cls, code: str, stop_words: bytes) -> Self:
        return cls(code, frozenset(stop_words.decode().split("\n")))

    def to_bytes(self) -> bytes:
        return "\n".join(sorted(self.stop_words)).encode()

    @property
    def name(self) -> str:
        return name_of(self.code)

    @property
    def term_of(self) -> Callable[[str], str]:
        """Gives a token's term, which is empty for a stop word or punctuation."""
        return _stemming(self)

    def words_of(self, text: str) -> list[str]:
        """The words of a text, in lower case."""
        return [_spelling(word, self.code) for word in tokens.written_words(text)]

    def terms_of(self, text: str) -> list[str]:
        """The terms of a text in order, repeats included."""
        return list(filter(None, map(self.term_of, tokens.written_words(text))))

    def spellings(self, folded: Sequence[str], text: str) -> Sequence[str]:
        """Folded words of this text, with whatever `term_of` needs put back."""
        written = {tokens.fold(word): word for word in tokens.written_words(text)}
        return [written.get(word, word) for word in folded]


class _English(Language):
    @property
    def term_of(self) -> Callable[[str], str]:
        return tokens.term_of

    def words_of(self, text: str) -> list[str]:
        return tokens.folded_words(text)

    def spellings(self, folded: Sequence[str], text: str) -> Sequence[str]:
        return folded


ENGLISH: Language = _English("en", STOP_WORDS)


def name_of(code: str) -> str:
    return NAMES.get(code, code)


def _spelling(token: str, code: str) -> str:
    word = unicodedata.normalize("NFKC", token.replace("\u00ad", "").replace("\u2019", "'"))
    return (word.translate(_TURKISH_CAPITALS) if code == "tr" else word).lower()


@cache
def _stemming(language: Language) -> Callable[[str], str]:
    stemmer, stop_words = Stemmer(language.name.lower(), 0), language.stop_words

    @lru_cache(maxsize=1 << 15)
    def term_of(token: str) -> str:
        word = _spelling(token, language.code)
        if "'" in word and word not in stop_words:  # l'homme, dell'arte, geht's, Ankara'da
            word = next((p for p in word.split("'") if p[1:] and p not in stop_words), "")
        if not word[:1].isalnum() or word in stop_words:
            return ""
        with _stemmer_lock:
            stem = tokens.fold(stemmer.stemWord(word))
        return stem if len(stem.encode()) <= tokens.MAX_TERM_BYTES else ""

    return term_of
