"""What a diff finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from scorer.text.excerpts import Offsets
from scorer.text.tokens import Token

Sides = tuple[list[Token], list[Token]]
"""Some tokens of the first text, and some of the second."""


class Status(Enum):
    HARMLESS = auto()
    UNKNOWN = auto()
    CONFLICTING = auto()


CONFLICTS = ("negation", "antonym", "number", "date", "entity", "roles")
"""The kinds of conflict that a diff finds."""
FOR_THE_JUDGE = ("wording", "addition", "tense", "order")
"""The kinds of unknown difference that the judge may find harmless. It does not notice the other
kinds, such as `symbol` and `function word`, so those always keep a pair apart."""


class Difference(NamedTuple):
    kind: str
    status: Status
    first: Offsets
    """Its offsets in the first text. They are an empty range if that text has nothing there."""
    second: Offsets


@dataclass(eq=False)
class Structure:
    """What linking the words of two English texts shows. Features are computed from it."""

    conflicts: list[Difference] = field(default_factory=list)
    cancelled: int = 0
    """Antonyms that a negation or an exchange of roles turns into agreement."""
    exchanges: int = 0
    """Phrases that change places, other than within a list."""
    list_exchanges: int = 0
    """Items of a list that change places."""
    mutual_exchanges: int = 0
    """Phrases that change places around a symmetric word, such as "married"."""
    passives: int = 0
    """Verbs that are passive in one text only."""
    runs: int = 0
    """Stretches of linked words that are in the same order in both texts."""
    linked: int = 0
    """Content words that have a counterpart in the other text."""
    leftovers: list[int] = field(default_factory=lambda: [0, 0])
    """For each text, its content words that have no link."""


@dataclass(eq=False)
class Diff:
    """All that two texts differ in. `Diff()` stands for a pair that was screened out."""

    differences: list[Difference] = field(default_factory=list)
    own: Sides = field(default_factory=lambda: ([], []))
    """Each text's tokens that the other lacks in any spelling. Synonyms are among them."""
    moved: Sides = field(default_factory=lambda: ([], []))
    """Tokens that both have, but in different places."""
    own_values: Sides = field(default_factory=lambda: ([], []))
    """Each text's numbers, dates and codes that agree with none of the other's."""
    lengths: tuple[int, int] = (0, 0)
    """How many tokens of each text were compared."""
    adds: tuple[bool, bool] = (False, False)
    """Whether each text has a content word where the other has none."""
    is_near: bool = False
    """The texts are equal but for a word or two, or for their order."""
    structure: Structure = field(default_factory=Structure)

    def having(self, status: Status) -> list[Difference]:
        return [found for found in self.differences if found.status is status]

    @property
    def is_harmless(self) -> bool:
        return all(self.lengths) and len(self.having(Status.HARMLESS)) == len(self.differences)

    @property
    def is_respelling(self) -> bool:
        """The texts have the same tokens in the same order, however each is written."""
        return not any(self.own) and self.is_harmless

    @property
    def has_only_synonyms(self) -> bool:
        """Whether all the words that only one text has are synonyms of the other's."""
        kinds = {found.kind for found in self.differences}
        return "synonym" in kinds and kinds.isdisjoint(("wording", "addition", "tense"))

    @property
    def overlooked(self) -> list[Difference]:
        """The unknown differences that the encoder and the judge cannot be trusted to see."""
        return [found for found in self.having(Status.UNKNOWN) if found.kind not in FOR_THE_JUDGE]

    @property
    def changes_tense_or_roles(self) -> bool:
        """Whether a verb has another tense, or phrases change places, other than by a passive."""
        changes = self.structure.exchanges > self.structure.mutual_exchanges
        changes |= any(found.kind == "tense" for found in self.differences)
        return changes and not self.structure.passives

    @property
    def is_unseen(self) -> bool:
        """The feature `edits.unseen`: whether `overlooked` has anything in it.

        Values that differ on both sides are left out, since `edits.values_differ` has those.
        """
        return any(not (d.kind == "value" and all(self.own_values)) for d in self.overlooked)

    @property
    def shared_share(self) -> float:
        """The share of a text's tokens that the other has too, for the text where it is higher."""
        return 1 - min(len(own) / max(n, 1) for own, n in zip(self.own, self.lengths, strict=True))


def place_of(tokens: Sequence[Token], otherwise: int = 0) -> Offsets:
    """From the start of the first token to the end of the last, or empty at `otherwise`."""
    if len(tokens) < 2:
        return tokens[0].place if tokens else (otherwise, otherwise)
    return min([token.start for token in tokens]), max([token.end for token in tokens])


def unknown(kind: str, first: Sequence[Token], second: Sequence[Token]) -> Difference:
    return Difference(kind, Status.UNKNOWN, place_of(first), place_of(second))
