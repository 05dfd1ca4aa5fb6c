"""Reading a sentence as mentions: words, names, numbers and dates, each with its setting."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from indexer.text.tokens import located_tokens, without_links
from scorer.conflicts import dates, quantities
from scorer.conflicts import vocabulary as words
from scorer.conflicts.meanings import Meaning
from scorer.text.passages import Passage

Place = tuple[int, int]

_KEPT = words.PREPOSITIONS | words.QUANTIFIERS | words.PRONOUNS.keys()
_CLITICS = ("s", "d", "ll", "m", "re", "ve")
_VALUE = Meaning((), (), (), (), True, True, True, False, False, False)


class Kind(Enum):
    WORD = auto()
    NAME = auto()
    MAYBE_NAME = auto()
    CODE = auto()
    """Letters and digits together, as in a model number."""
    NUMBER = auto()
    DATE = auto()


@dataclass(slots=True)
class Mention:
    form: str
    place: Place
    kind: Kind
    meaning: Meaning
    quantity: quantities.Quantity | None = None
    date: tuple[dates.Reading, ...] = ()
    clause: int = 0
    follows_joiner: bool = False
    """It comes after "and" or a comma, as an item of a list does."""
    follows_be: bool = False
    is_possessor: bool = False


@dataclass(frozen=True)
class Denial:
    place: Place
    clause: int
    before: int
    """How many mentions come before it."""


@dataclass
class Reading:
    mentions: list[Mention] = field(default_factory=list)
    denials: list[Denial] = field(default_factory=list)

    def denies(self, clause: int) -> bool:
        return any(denial.clause == clause for denial in self.denials)


class Text:
    """Each of its passages is read once, however many texts it is compared with."""

    def __init__(self, text: str, meaning_of: Callable[[str], Meaning]) -> None:
        self._text, self._meaning_of = without_links(text), meaning_of
        self.tokens = located_tokens(self._text)
        self._readings: dict[Place, Reading] = {}

    def read(self, passage: Passage) -> Reading:
        place = passage[0].start, passage[-1].end
        if place not in self._readings:
            self._readings[place] = _Reader(self._text, passage, self._meaning_of).reading()
        return self._readings[place]


class _Reader:
    def __init__(self, text: str, tokens: Passage, meaning_of: Callable[[str], Meaning]) -> None:
        self._text, self._tokens, self._meaning_of = text, tokens, meaning_of
        self._forms = [token.form for token in tokens]
        self._dates: dict[int, dates.Date] = {}
        if dates.may_have_date(self._forms):
            found = dates.find_dates(text, tokens[0].start, tokens[-1].end)
            self._dates = {date.start: date for date in sorted(found, key=lambda date: date.end)}
        # In a headline or a shout, a capital does not mark a name.
        self._case_tells = any(text[t.start].islower() and len(t.form) > 3 for t in tokens) or any(
            text[t.start].islower() for t in tokens if len(tokens) < 9
        )

    def reading(self) -> Reading:
        reading, forms = Reading(), self._forms
        at = clause = 0
        follows_joiner = follows_be = False
        while at < len(forms):
            form = forms[at]
            if end := self._denial_end(at):
                place = self._tokens[at].start, self._tokens[end - 1].end
                before = len(reading.mentions) - (form == "free")
                reading.denials.append(Denial(place, clause, before))
                follows_be |= form.startswith(("is", "was", "are", "were"))
            else:
                mention, end = self._mention(at)
                if mention:
                    mention.clause = clause
                    mention.follows_joiner, mention.follows_be = follows_joiner, follows_be
                    reading.mentions.append(mention)
                    follows_joiner, follows_be = False, follows_be and form.endswith("ly")
                elif form == "s" and self._form(at - 1) == "'" and reading.mentions:
                    reading.mentions[-1].is_possessor = True
                clause += form in words.CLAUSE_BREAKS
                follows_joiner |= form in words.JOINERS
                follows_be |= form in words.BE
            at = end
        return reading

    def _form(self, at: int) -> str:
        return self._forms[at] if 0 <= at < len(self._forms) else ""

    def _denial_end(self, at: int) -> int:
        """Past the denial that starts at this token, or 0."""
        form = self._forms[at]
        if form in words.NEGATE_WITH_TO:
            return at + 2 if self._form(at + 1) == "to" else 0
        if form == "free":
            return at + 1 if self._form(at - 1) == "-" and at > 1 else 0
        is_contracted = form.endswith("n't") or (form == "t" and self._form(at - 1) == "'")
        if form not in words.NEGATORS and not is_contracted:
            return 0
        previous, following = self._form(at - 1), self._form(at + 1)
        if form == "no" and (following in (",", ".", "!", "") or following[0].isdigit()):
            return 0
        is_idiom = following in words.NOT_A_DENIAL_BEFORE or (previous, form) == ("or", "not")
        asks = is_contracted and self._forms[-1] == "?" and previous in ("", ",")
        return 0 if is_idiom or asks else at + 1 + ((form, following) == ("no", "one"))

    def _mention(self, at: int) -> tuple[Mention | None, int]:
        """What starts at this token, if it is worth comparing, and the token after it."""
        tokens = self._tokens
        form, start, end = tokens[at]
        if not form[0].isalnum():
            return None, at + 1
        if date := self._dates.get(start):
            after = next((n for n in range(at, len(tokens)) if tokens[n].start >= date.end), None)
            mention = Mention(form, (start, date.end), Kind.DATE, _VALUE, date=date.readings)
            return mention, after or len(tokens)
        if quantities.can_start(form) and (number := self._number(at)):
            return number
        after = at + 1
        if len(form) == 1:  # U.S.A. is one word
            while self._form(after) == "." and len(letter := self._form(after + 1)) == 1:
                if not letter.isalpha() or tokens[after + 1].start > tokens[after].end:
                    break
                form, end, after = form + letter, tokens[after + 1].end, after + 2
        return self._word(at, form, (start, end)), after

    def _number(self, at: int) -> tuple[Mention, int] | None:
        form, previous = self._forms[at], self._form(at - 1)
        if form == "one" and previous in ("the", "this", "that", "which", "a", "any", "each"):
            return None
        if not (found := quantities.read_quantity(self._tokens, at)):
            return None
        quantity, first, after = found
        place = self._tokens[first].start, self._tokens[after - 1].end
        mention = Mention(form, place, Kind.NUMBER, _VALUE, quantity)
        following = self._form(after)
        counts = following.endswith("s") and self._meaning_of(following).is_content
        is_year = len(form) == 4 and 1000 < quantity.value < 2100 and not quantity.measure
        if is_year and form.isdigit() and (previous in ("in", "since") or not counts):
            mention.kind, mention.date = Kind.DATE, ({"year": int(form)},)
        return mention, after

    def _word(self, at: int, form: str, place: Place) -> Mention | None:
        stem, _, clitic = form.partition("'")
        form = stem if clitic in _CLITICS else form
        written, previous = self._text[slice(*place)], self._form(at - 1)
        is_capital = written[0].isupper()
        is_marked = (
            is_capital and self._case_tells and previous not in ("", ".", "!", "?", ":", '"')
        )
        if date := dates.single_word(form, previous, is_marked):
            return Mention(form, place, Kind.DATE, _VALUE, date=date)
        if form == "us" and written.startswith(("US", "U.S")):
            form = "usa"
        meaning, kind = self._meaning_of(form), Kind.WORD
        if not form.isalpha() and any(map(str.isdigit, form)):
            kind = Kind.CODE
        elif len(form) == 1 and is_marked and form != "i":
            kind = Kind.NAME
        elif not meaning.is_content and form not in _KEPT and (form, at) != ("no", 0):
            return None
        elif meaning.is_content and form not in words.TITLES:
            if meaning.is_name or is_marked or (is_capital and not meaning.is_known):
                kind = Kind.NAME
            elif not meaning.is_known or (is_capital and meaning.is_noun and form in meaning.keys):
                kind = Kind.MAYBE_NAME
        return Mention(
            form, place, kind, meaning, is_possessor=clitic == "s" and meaning.is_content
        )
