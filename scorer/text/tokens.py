"""What the reader makes of a text."""

from dataclasses import dataclass
from enum import Enum, auto

from scorer.text.excerpts import Offsets
from scorer.text.values import quantities
from scorer.text.values.amounts import currency_nouns
from scorer.text.values.quantities import Agreement, Date, Quantity


class TokenKind(Enum):
    WORD = auto()
    NUMBER = auto()
    DATE = auto()
    CODE = auto()
    """It has digits, but is no amount: a model number, a version or 007."""
    LINK = auto()
    SIGN = auto()
    EMOJI = auto()
    PUNCTUATION = auto()
    """A mark of prose, which carries no meaning by itself."""


WORD, PUNCTUATION = TokenKind.WORD, TokenKind.PUNCTUATION
"""For loops over every token, where reading an enumeration's member is slow."""
VALUES = (TokenKind.NUMBER, TokenKind.DATE, TokenKind.CODE)


@dataclass(slots=True, eq=False)
class Token:
    kind: TokenKind
    form: str
    """Its normalised spelling. Two tokens with one form mean the same."""
    written: str
    start: int
    end: int
    sentence: int = 0
    """How many sentences come before its own."""
    is_name: bool = False
    """Its capital letter marks a name or an acronym."""
    follows_hyphen: bool = False
    quantity: Quantity | None = None
    dates: tuple[Date, ...] = ()
    """Each date that it may mean: two for 03/05/2024. A year and a whole hour also have a
    `quantity`, so that they can be compared with a plain number."""

    @property
    def place(self) -> Offsets:
        return self.start, self.end

    @property
    def is_in_another_script(self) -> bool:
        """Whether it is a word that is not in Latin letters."""
        return not self.form.isascii() and self.kind is WORD and max(self.form) > "\u024f"

    @property
    def is_spelt(self) -> bool:
        """Whether it is a value in words. Such a word may have another sense, as "one" has."""
        return self.kind in VALUES and not any(map(str.isdigit, self.written))


def compare_values(first: Token, second: Token) -> Agreement:
    if first.dates and second.dates:
        return quantities.compare_dates(first.dates, second.dates)
    if first.quantity and second.quantity:
        return quantities.compare_quantities(
            _beside(second.quantity, first.quantity, first.written),
            _beside(first.quantity, second.quantity, second.written),
        )
    return Agreement.EQUAL if first.form == second.form else Agreement.UNRELATED


def _beside(other: Quantity, own: Quantity, written: str) -> Quantity:
    """A word that names both a measure and the other amount's currency is taken for the money."""
    is_measure_and_money = own.measure and other.unit and not other.measure
    if is_measure_and_money and written.lower().endswith(tuple(currency_nouns(other.unit))):
        return own._replace(unit=other.unit, measure="")
    return own


def values_agree(first: Token, second: Token) -> bool:
    """Whether both can be true: they are equal, or one is the other given less exactly."""
    return compare_values(first, second) in (Agreement.EQUAL, Agreement.ROUGH)
