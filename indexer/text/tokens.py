"""Cutting text into tokens, and reducing words to the terms that a knowledge base is keyed by."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

from indexer.forks import fork_safe_lock
from indexer.text.stop_words import STOP_WORDS

MAX_TERM_BYTES = 24
"""Longer stems are hashes and run-together words. A bound lets terms lie in a flat array."""

# Letters and digits, with any combining accents and soft hyphens among them.
_RUN = r"[^\W_]+(?:[\u0300-\u036f\u00ad]+[^\W_]*)*+"
# An apostrophe joins runs (isn't), and so does a point or comma between digits (1,200.5).
_WORD = rf"{_RUN}(?:(?:['\u2019]|(?<=\d)[.,](?=\d)){_RUN})*"
_INVISIBLE = r"\x00-\x1f\x7f-\x9f\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0f\ufeff\ud800-\udfff"
_WORDS = re.compile(_WORD)
_TOKENS = re.compile(rf"{_WORD}|[^\s{_INVISIBLE}]")
_ASCII_TOKENS = re.compile(r"[a-z0-9]++(?:(?:'|(?<=[0-9])[.,](?=[0-9]))[a-z0-9]++)*+|[!-~]")
"""`_TOKENS`, for ASCII in lower case, in half the time."""
_LINKS = re.compile(
    r"(?<![\w@.])(?:(?:https?://|www\.)\S+|(?:RT |via )?@[A-Za-z_]\w*:?)", re.IGNORECASE
)
_MARKS = re.compile(r"[\u0300-\u036f\u00ad]")
_CLITIC = re.compile(r"'(?:s|d|ll|m|re|ve)$")
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")

_stemmer = Stemmer("english", 0)
_stemmer_lock = fork_safe_lock()  # Snowball keeps the word it is working on in the stemmer


class Token(NamedTuple):
    form: str
    """Folded."""
    start: int
    end: int


def located_tokens(text: str) -> list[Token]:
    """`folded_tokens`, each with its place in the text."""
    if text.isascii():
        return [Token(match[0], *match.span()) for match in _ASCII_TOKENS.finditer(text.lower())]
    return [Token(fold(match[0]), *match.span()) for match in _TOKENS.finditer(text)]


def folded_tokens(text: str) -> list[str]:
    """The words, numbers and single marks of punctuation in a text, each one folded."""
    if text.isascii():
        return _ASCII_TOKENS.findall(text.lower())
    return [fold(token) for token in _TOKENS.findall(text)]


def folded_words(text: str) -> list[str]:
    return [token for token in folded_tokens(text) if token[0].isalnum()]


def written_words(text: str) -> list[str]:
    return _WORDS.findall(text)


def is_blank(text: str) -> bool:
    return not text[:1].isalnum() and _TOKENS.search(text) is None


def without_links(text: str) -> str:
    """With spaces over its web addresses and @handles, unless it has no other words."""
    if "@" not in text and "//" not in text and "www." not in text.lower():
        return text
    rest = _LINKS.sub(lambda link: " " * len(link[0]), text)
    return rest if _WORDS.search(rest) else text


def fold(token: str) -> str:
    """Lower case, without accents, ligatures or typographic quotes."""
    if token.isascii():
        return token.lower()
    plain = unicodedata.normalize("NFKD", token.translate(_PLAIN_PUNCTUATION))
    return _MARKS.sub("", plain).lower().replace(" ", "") or token


@lru_cache(maxsize=1 << 15)
def term_of(token: str) -> str:
    """The token's folded Snowball stem; empty for stop words and punctuation."""
    word = _CLITIC.sub("", fold(token))
    if not word[:1].isalnum() or word in STOP_WORDS or word.endswith("n't"):
        return ""
    with _stemmer_lock:
        stem: str = _stemmer.stemWord(word)
    return stem if len(stem.encode()) <= MAX_TERM_BYTES else ""


def terms_of(text: str) -> list[str]:
    """The terms of a text in order, repeats included."""
    return list(filter(None, map(term_of, _WORDS.findall(text))))
