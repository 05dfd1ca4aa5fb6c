"""An English sentence as its mentions and negations.

A *mention* is a token that is worth aligning: a content word, a value, a pronoun, a quantifier or a
preposition. It notes its clause and its neighbours, which stand in for a parse.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from scorer.differences.english import words
from scorer.differences.english.meanings import Meaning, MeaningOf
from scorer.text.excerpts import Offsets
from scorer.text.languages import ENGLISH
from scorer.text.reader import Text
from scorer.text.tokens import VALUES, WORD, Token, TokenKind

_KEPT = words.PREPOSITIONS | words.QUANTIFIERS | words.PRONOUNS.keys()
_MARKERS = words.CLAUSE_BREAKS | words.JOINERS | words.BE
_LINK = TokenKind.LINK
_CLITICS = ("s", "d")
_VALUE = Meaning((), (), (), (), True, True, True, False, False, False, "")


class Name(Enum):
    """Whether a word is a proper name."""

    NO = auto()
    MAYBE = auto()
    YES = auto()


_NO_NAME = Name.NO


@dataclass(slots=True)
class Mention:
    token: Token
    form: str
    """Without any 's or 'd."""
    meaning: Meaning
    name: Name = Name.NO
    clause: int = 0
    follows_joiner: bool = False
    """It comes after "and" or a comma, as an item of a list does."""
    follows_be: bool = False
    is_possessor: bool = False

    @property
    def place(self) -> Offsets:
        return self.token.place


@dataclass(frozen=True)
class Negation:
    place: Offsets
    clause: int
    before: int
    """How many mentions come before it."""


@dataclass
class Passage:
    mentions: list[Mention] = field(default_factory=list)
    negations: list[Negation] = field(default_factory=list)

    def negates(self, clause: int) -> bool:
        return any(negation.clause == clause for negation in self.negations)


class Mentions:
    """One text's mentions. Each passage is worked out once, however often it is compared."""

    def __init__(self, text: Text, meaning_of: MeaningOf) -> None:
        self.tokens = [token for token in text.tokens if token.kind is not _LINK]
        self._meaning_of = meaning_of
        self._passages: dict[Offsets, Passage] = {}

    def of(self, tokens: Sequence[Token]) -> Passage:
        place = tokens[0].start, tokens[-1].end
        if place not in self._passages:
            self._passages[place] = _passage(tokens, self._meaning_of)
        return self._passages[place]


def _passage(tokens: Sequence[Token], meaning_of: MeaningOf) -> Passage:
    passage, clause, negation_end = Passage(), 0, 0
    follows_joiner = follows_be = False
    for at, token in enumerate(tokens):
        form = token.form
        if at < negation_end:
            continue
        if _may_negate(form) and (size := _negation_size(tokens, at)):
            negation_end = at + size
            place = token.start, tokens[negation_end - 1].end
            before = len(passage.mentions) - (form == "free")
            passage.negations.append(Negation(place, clause, before))
            follows_be |= form.startswith(("is", "was", "are", "were"))
            continue
        if mention := _mention(token, at == 0, meaning_of):
            mention.clause = clause
            mention.follows_joiner, mention.follows_be = follows_joiner, follows_be
            passage.mentions.append(mention)
            follows_joiner, follows_be = False, follows_be and form.endswith("ly")
        elif form == "s" and at and tokens[at - 1].form == "'" and passage.mentions:
            passage.mentions[-1].is_possessor = True
        if form in _MARKERS:
            clause += form in words.CLAUSE_BREAKS
            follows_joiner |= form in words.JOINERS
            follows_be |= form in words.BE
    return passage


@lru_cache(maxsize=1 << 15)
def _may_negate(form: str) -> bool:
    return ENGLISH.is_negation(form) or form in words.NEGATE_WITH_TO or form in ("free", "t")


def _negation_size(tokens: Sequence[Token], at: int) -> int:
    """How many tokens the negation that starts here has, or 0."""
    form = tokens[at].form
    previous = tokens[at - 1].form if at else ""
    following = tokens[at + 1].written.lower() if at + 1 < len(tokens) else ""
    if form in words.NEGATE_WITH_TO:
        return 2 * (following == "to")
    if form == "free":  # "gluten-free"
        return at > 0 and tokens[at].follows_hyphen
    if form == "t" and previous != "'":
        return 0
    if form == "no" and (following in (",", ".", "!", "") or following[0].isdigit()):
        return 0
    is_idiom = following in words.NOT_A_NEGATION_BEFORE or (previous, form) == ("or", "not")
    is_contracted = form == "t" or form.endswith("n't")
    asks = is_contracted and tokens[-1].form == "?" and previous in ("", ",")
    return 0 if is_idiom or asks else 1 + ((form, following) == ("no", "one"))


def _mention(token: Token, is_first: bool, meaning_of: MeaningOf) -> Mention | None:
    """None for a token that is not worth linking."""
    if token.kind is not WORD:
        return Mention(token, token.form, _VALUE) if token.kind in VALUES else None
    stem, _, clitic = token.form.partition("'")
    form = stem if clitic in _CLITICS else token.form
    if form == "us" and token.written.startswith(("US", "U.S")):
        form = "usa"
    meaning, name, is_capital = meaning_of(form), _NO_NAME, token.written[0].isupper()
    if len(form) == 1 and token.is_name:
        name = Name.YES
    elif not meaning.is_content and form not in _KEPT and not (form == "no" and is_first):
        return None
    elif meaning.is_content and form not in words.TITLES:
        if meaning.is_name or token.is_name or (is_capital and not meaning.is_known):
            name = Name.YES
        elif not meaning.is_known or (is_capital and meaning.is_noun and form in meaning.keys):
            name = Name.MAYBE
    return Mention(token, form, meaning, name, is_possessor=clitic == "s" and meaning.is_content)
