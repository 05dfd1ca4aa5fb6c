"""What a diff asks of a language. The base class answers for one that has no lexicon."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from scorer.differences.difference import Diff, Difference, Sides, Structure, unknown
from scorer.differences.gaps import Gap, Tokens
from scorer.text.reader import Text
from scorer.text.scripts import SPACELESS
from scorer.text.tokens import Token, TokenKind


class PlugIn:
    near_share = 0.1
    """Texts are nearly equal if at most this share of their words differ. It is lower with no
    lexicon, since each inflected word then counts as a difference."""

    def may_respell(self, ours: Token, theirs: Token) -> bool:
        """Whether phrases that start with these tokens are worth testing with `respells`."""
        return True

    def respells(self, ours: Tokens, theirs: Tokens) -> bool:
        """Whether two phrases are one, written in two ways."""
        return False

    def are_synonyms(self, ours: Tokens, theirs: Tokens) -> bool:
        return False

    def differ_in_tense(self, ours: Tokens, theirs: Tokens) -> bool:
        """Whether they are one verb, or two synonyms, in another tense or aspect."""
        return False

    def is_filler(self, token: Token) -> bool:
        """Whether one text may have it where the other has nothing."""
        return False

    def has_substance(self, token: Token) -> bool:
        """Whether it is a content word, unlike an article or a preposition."""
        return True

    def is_opaque(self, token: Token) -> bool:
        """Whether the networks may confuse it with another of its kind, as with two codes."""
        return token.kind is not TokenKind.WORD and not token.is_spelt

    def overlooked(
        self, first: Text, second: Text, found: Diff, gaps: list[Gap]
    ) -> Iterator[Difference]:
        """What the models miss in this language. `gaps` hold all that is unexplained."""
        # Nothing here finds subjects and objects, so any change of order may change the meaning.
        if found.is_near and any(found.moved):
            yield unknown("word order", *found.moved)

    def structure(self, first: Text, second: Text) -> Structure:
        return Structure()


def are_one_in_two_scripts(sides: Sides) -> bool:
    """Whether one is the other in simplified Chinese.

    Two traditional characters with one simplified form, such as 發 and 髮, stay different.
    """
    if not all(sides) or sides[0][0].form.isascii():
        return False
    a, b = ("".join(token.form for token in side) for side in sides)
    if len(a) != len(b) or not (SPACELESS.match(a) and SPACELESS.match(b)):
        return False
    return bool(_simplifier().convert(a) == b or _simplifier().convert(b) == a)


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
