"""Cutting text of any script into tokens.

The tokeniser of `indexer/text` is for scripts with spaces, and cannot change, since stores hold its
terms. It takes a Chinese sentence for one word, and breaks a Hindi word at each vowel sign.
"""

from collections.abc import Iterator

import regex

from scorer.text.excerpts import Place

_SPACELESS = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}--\p{Nd}]"
_RUN = rf"[\w--_--{_SPACELESS}--\p{{Cf}}--\ufe0f]+"
_TOKEN = regex.compile(
    rf"(?V1)(?P<spaceless>{_SPACELESS}[{_SPACELESS}\u3099\u309a]*)"
    rf"|{_RUN}(?:(?:['\u2019\u200c]|(?<=\d)[.,](?=\d)){_RUN})*"
    r"|[^\s\p{Cc}\p{Cf}\p{Cs}\ufe0f]"
)
_LETTER = regex.compile(r"\X")
_RIGHT_TO_LEFT = regex.compile(r"\P{L}*[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")

SPACELESS = regex.compile(rf"(?V1){_SPACELESS}")
"""A letter of a script that puts no spaces between words."""


def token_places(text: str) -> Iterator[tuple[Place, bool]]:
    """Where each token is, and whether it is a letter that goes on from one in the same run.

    With no spaces to go by, each letter with its marks is a token.
    """
    for match in _TOKEN.finditer(text):
        if match.lastgroup:
            for letter in _LETTER.finditer(text, *match.span()):
                yield letter.span(), letter.start() > match.start()
        else:
            yield match.span(), False


def is_right_to_left(text: str) -> bool:
    """By its first letter, as a browser decides."""
    return bool(_RIGHT_TO_LEFT.match(text))
