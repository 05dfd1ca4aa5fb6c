"""Cutting text of any script into tokens.

The tokeniser of `indexer/text` is for scripts with spaces, and cannot change, since stores hold its
terms. It takes a Chinese sentence for one word, and breaks a Hindi word at each vowel sign.
"""

from collections.abc import Iterator

import regex

from indexer.text.tokens import Token, fold, located_tokens
from scorer.text.excerpts import Offsets

SPACELESS_LETTER = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}--\p{Nd}]"
)
_RUN = rf"[\w--_--{SPACELESS_LETTER}--\p{{Cf}}--\ufe0f]+"
_TOKEN = regex.compile(
    rf"(?V1)(?P<spaceless>{SPACELESS_LETTER}[{SPACELESS_LETTER}\u3099\u309a]*)"
    rf"|{_RUN}(?:(?:['\u2019\u200c]|(?<=\d)[.,](?=\d)){_RUN})*"
    r"|[^\s\p{Cc}\p{Cf}\p{Cs}\ufe0f]"
)
_UNSPACED = rf"[{SPACELESS_LETTER}\u3001-\u303f\uff01-\uff1f]"
_IDLE_SPACE = regex.compile(rf"(?V1)(?<={_UNSPACED}) | (?={_UNSPACED})")
_LETTER = regex.compile(r"\X")
_RIGHT_TO_LEFT = regex.compile(r"\P{L}*[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")

SPACELESS = regex.compile(rf"(?V1){SPACELESS_LETTER}")
"""A letter of a script that puts no spaces between words."""


def token_places(text: str) -> Iterator[tuple[Offsets, bool]]:
    """Each token's offsets, and whether it continues a run of letters in a script with no spaces.

    In such a script, each letter with its accents is a token.
    """
    for match in _TOKEN.finditer(text):
        if match.lastgroup:
            for letter in _LETTER.finditer(text, *match.span()):
                yield letter.span(), letter.start() > match.start()
        else:
            yield match.span(), False


def tokens_of(text: str) -> list[Token]:
    """`located_tokens`, for a text in any script."""
    if text.isascii():
        return located_tokens(text)
    return [Token(fold(text[start:end]), start, end) for (start, end), _ in token_places(text)]


def without_idle_spaces(text: str) -> str:
    """Without the spaces inside Chinese or Thai text, which come only from line breaks."""
    return text if text.isascii() else _IDLE_SPACE.sub("", text)


def is_right_to_left(text: str) -> bool:
    """By its first letter, as a browser decides."""
    return bool(_RIGHT_TO_LEFT.match(text))
