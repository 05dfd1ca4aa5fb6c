"""The reader's second step: making one token of each amount and date, with its value."""

import re
from datetime import date
from decimal import Decimal

from indexer.text.stop_words import STOP_WORDS
from scorer.text.languages import ENGLISH, Language
from scorer.text.languages.language import Term
from scorer.text.tokens import Token, TokenKind
from scorer.text.values import read_date
from scorer.text.values.amounts import currency_sign
from scorer.text.values.numerals import amount
from scorer.text.values.quantities import Date, Quantity

_SHORT_SCALES = {"k": 10**3, "mn": 10**6, "mln": 10**6, "bn": 10**9, "bln": 10**9}
_SCALES_OF_MONEY = _SHORT_SCALES | {"m": 10**6, "b": 10**9}
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th", "e", "er", "ème", "o", "a")
_INSIDE_A_DATE = ("of", "the", "de", ".", ",")
_FRACTIONS = ("1/2", "1/4", "3/4")
"""Other digits with a slash are as often a date, a score or a division."""
_NEVER_UNITS = STOP_WORDS - {"m"}
_LONGEST_UNIT = 4
_IN_DIGITS = (TokenKind.NUMBER, TokenKind.DATE)
_WORDY = (TokenKind.WORD, TokenKind.SIGN)
_NOTHING = Token(TokenKind.PUNCTUATION, "", "", -1, -1)


def with_values(text: str, tokens: list[Token], language: Language) -> list[Token]:
    terms = _terms_in([token.form for token in tokens], language)
    if not (terms or [token for token in tokens if token.kind in _IN_DIGITS]):
        return tokens
    return _Valuer(text, tokens, terms, language).tokens()


def _terms_in(forms: list[str], language: Language) -> dict[int, tuple[Term, int]]:
    """For each position at which a term starts, the longest one, and the position after it."""
    terms, longest, found = language.terms, language.longest_terms, {}
    for at, form in enumerate(forms):
        if form in longest:
            for stop in range(min(at + longest[form], len(forms)), at, -1):
                if term := terms.get(tuple(forms[at:stop])):
                    found[at] = term, stop
                    break
    return found


class _Valuer:
    """A parser over the lexer's tokens, which appends what it reads to `_done`.

    Each method reads from the position `at` and returns the position after what it read. A method
    that tries one reading returns 0 or None if that reading does not fit.
    """

    def __init__(
        self, text: str, tokens: list[Token], terms: dict[int, tuple[Term, int]], language: Language
    ) -> None:
        self._text, self._tokens, self._terms, self._language = text, tokens, terms, language
        self._done: list[Token] = []

    def tokens(self) -> list[Token]:
        at = 0
        while at < len(self._tokens):
            token = self._tokens[at]
            if token.kind not in _IN_DIGITS and at not in self._terms:
                self._done.append(token)
                at += 1
            elif token.kind is TokenKind.DATE:
                at = self._date_in_digits(at)
            else:
                at = self._named_date(at) or self._amount(at) or self._other_term(at)
        return self._done

    def _token(self, at: int) -> Token:
        return self._tokens[at] if 0 <= at < len(self._tokens) else _NOTHING

    def _touches(self, at: int) -> bool:
        """Whether there is no space before this token."""
        return self._token(at - 1).end == self._token(at).start

    def _term(self, at: int, *kinds: str) -> tuple[Term, int] | None:
        """The longest term that starts here, if it is of one of these kinds."""
        found = self._terms.get(at)
        return found if found and found[0].kind in kinds else None

    def _add(self, kind: TokenKind, form: str, at: int, stop: int) -> Token:
        first, end = self._tokens[at], self._tokens[stop - 1].end
        while self._done and self._done[-1].start >= first.start:  # a sign before a number
            self._done.pop()
        written = self._text[first.start : end]
        self._done.append(Token(kind, form, written, first.start, end, first.sentence))
        return self._done[-1]

    def _add_date(self, dates: list[Date], at: int, stop: int) -> int:
        form = " or ".join(" ".join(f"{k} {n}" for k, n in sorted(its.items())) for its in dates)
        self._add(TokenKind.DATE, form, at, stop).dates = tuple(dates)
        return stop

    def _other_term(self, at: int) -> int:
        """Reads a bound ("at least"), a named day or a fixed phrase, or else keeps the token."""
        term, stop = self._term(at, "date", "word", "bound before", "bound after") or (None, 0)
        is_before = term and self._number(stop + bool(self._currency(stop)))
        is_after = self._done and self._done[-1].quantity
        if term and term.kind == "date":
            return self._add_date([term.value], at, stop)
        if term and term.kind == "word":
            self._add(TokenKind.WORD, term.value, at, stop)
        elif term and (is_before if term.kind == "bound before" else is_after):
            is_verb = self._token(at - 1).form == "is"  # "x is less than 3" says "x < 3"
            self._add(TokenKind.SIGN, term.value, at - is_verb, stop)
            if term.kind == "bound after":  # "8 or more" says "at least 8"
                self._done[-2:] = self._done[:-3:-1]
        else:
            token, stop = self._tokens[at], at + 1
            token.kind = TokenKind.CODE if token.kind is TokenKind.NUMBER else token.kind
            self._done.append(token)
        return stop

    def _date_in_digits(self, at: int) -> int:
        form = self._tokens[at].form.replace(" ", "")
        numbers = list(map(int, re.findall(r"\d+", form)))
        if re.search("[月월]", form):
            fields = ["year", "month", "day"][not re.search("[年년]", form) :]
            return self._add_date([dict(zip(fields, numbers, strict=False))], at, at + 1)
        if len(numbers) == 2:
            return self._clock(numbers[0], numbers[1], at, at + 1)
        orders = (True, False) if self._language is ENGLISH else (True,)
        keys = [value.key for order in orders if (value := read_date(form, order))]
        if not (days := list(map(date.fromisoformat, dict.fromkeys(keys)))):
            self._add(TokenKind.CODE, form, at, at + 1)
            return at + 1
        dates = [{"year": day.year, "month": day.month, "day": day.day} for day in days]
        return self._add_date(dates, at, at + 1)

    def _clock(self, hour: int, minute: int, at: int, stop: int) -> int:
        half = self._token(stop).form
        if self._is_am_or_pm(stop) and hour <= 12:
            hours = [hour % 12 + 12 * (half == "pm")]
        else:
            is_ambiguous = 0 < hour <= 12 and self._tokens[at].form[0] != "0"
            hours = [hour % 12, hour % 12 + 12] if is_ambiguous else [hour]
        stop += self._is_am_or_pm(stop) or half == "o'clock"
        self._add_date([{"minutes": 60 * its + minute} for its in hours], at, stop)
        if not minute:  # a translation may give the hour as a plain number
            self._done[-1].quantity = Quantity(Decimal(hours[0] if len(hours) == 1 else hour))
        return stop

    def _is_am_or_pm(self, at: int) -> bool:
        form = self._token(at).form
        return form == "pm" or (form == "am" and self._language.code != "de")  # "on the"

    def _named_date(self, at: int) -> int:
        """A month's name, with any day before or after it, and any year."""
        day, stop = self._day(at)
        found = self._term(self._past_connective(stop) if day else at, "month", "short month")
        if not found:
            return 0
        (term, stop), name = found, self._token(found[1] - 1)
        if not day:
            day, after = self._day(self._past_connective(stop, commas=False))
            stop = after if day else stop
        fields = {"month": term.value} | ({"day": day} if day else {})
        year = self._token(after := self._past_connective(self._past_connective(stop)))
        if re.fullmatch(r"[12]\d{3}", year.form):
            fields["year"], stop = int(year.form), after + 1
        # Short names are often other words, and so are "may" and "march".
        is_doubtful = term.kind == "short month" or name.form in ("may", "march")
        is_marked = name.is_name or self._token(at - 1).form in ("in", "of", "since", "until")
        if len(fields) == 1 and is_doubtful and not (is_marked and term.kind == "month"):
            return 0
        return self._add_date([fields], at, stop)

    def _past_connective(self, at: int, commas: bool = True) -> int:
        form = self._token(at).form
        return at + (form in _INSIDE_A_DATE and (commas or form != ","))

    def _day(self, at: int) -> tuple[int, int]:
        """A day of the month, or 0 if there is none here, and the position after it."""
        form = self._token(at).form
        if len(form) <= 2 and form.isascii() and form.isdigit():
            has_ending = self._touches(at + 1) and self._token(at + 1).form in _ORDINAL_ENDINGS
            day, stop = int(form), at + 1 + has_ending
        elif found := self._term(at, "ordinal"):
            day, stop = found[0].value, found[1]
        else:
            return 0, at
        return (day, stop) if day <= 31 else (0, at)

    def _amount(self, at: int) -> int:
        token, before = self._tokens[at], self._token(at - 1)
        is_pronoun = token.form == "one" and _is_determiner(before)
        if is_pronoun or token.form in self._language.fillers or not (found := self._number(at)):
            return 0
        quantity, stop = found
        hour, minute = divmod(min(quantity.number, Decimal(99)) * 100, 100)  # as in "3.30 pm"
        is_hour = self._is_am_or_pm(stop) or self._token(stop).form == "o'clock"
        if is_hour and hour <= 24 and minute < 60:
            return self._clock(int(hour), int(minute), at, stop)
        start, unit = at, ""
        if self._done[-1:] == [before] and (unit := self._currency(at - 1)):
            start -= 1
        scales, suffix = _SCALES_OF_MONEY if unit else _SHORT_SCALES, self._token(stop).form
        if suffix in scales and (unit or self._touches(stop)):
            size, stop = scales[suffix], stop + 1
            quantity = Quantity(quantity.number * size, step=quantity.step * size)
        elif self._touches(stop) and self._token(stop).written in _ORDINAL_ENDINGS[:7]:
            quantity, stop = quantity._replace(is_ordinal=True), stop + 1
        if not (unit or quantity.is_ordinal):
            unit, stop = self._unit(stop, is_half=token.form == "half")
        tail = self._token(stop)
        if self._touches(stop) and tail.kind is TokenKind.WORD and tail.form.isascii():
            written = self._text[token.start : tail.end]
            self._add(TokenKind.CODE, written.casefold(), at, stop + 1)
            return stop + 1
        if self._is_minus(start - 1):
            quantity, start = quantity._replace(number=-quantity.number), start - 1
        if unit:
            quantity = quantity._replace(unit=unit, measure=ENGLISH.measures.get(unit, ""))
        self._add_amount(quantity, start, stop)
        return stop

    def _add_amount(self, quantity: Quantity, at: int, stop: int) -> None:
        first = self._tokens[at]
        form = f"{quantity.number.normalize():f}"
        if not quantity.unit and stop == at + 1 and re.fullmatch(r"0\d+|\d+\.\d+0", first.form):
            form = first.form  # the zeros of a label, such as 05 or 3.10, are part of it
        token = self._add(TokenKind.NUMBER, form + "th" * quantity.is_ordinal, at, stop)
        token.form += f" {quantity.unit}" * bool(quantity.unit)
        is_hedged = len(self._done) > 1 and self._done[-2].form in self._language.hedges
        token.quantity = quantity._replace(is_hedged=True) if is_hedged else quantity
        following = self._token(stop).form
        is_count = following.endswith("s") and following not in STOP_WORDS
        is_year = len(token.written) == 4 and token.form.isdigit() and 1000 < quantity.number < 2100
        if is_year and (not is_count or self._token(at - 1).form in ("in", "since")):
            token.kind, token.dates = TokenKind.DATE, ({"year": int(quantity.number)},)

    def _is_minus(self, at: int) -> bool:
        """Whether this token is the sign of a number, unlike the operator in "5 -3" or "(a)-3"."""
        sign, before = self._token(at), self._token(at - 1)
        is_operand = before.kind is TokenKind.NUMBER or before.form == ")"
        is_mark = sign.form == "-" and self._touches(at + 1) and before.end != sign.start
        return (is_mark or sign.form == "minus") and not is_operand and self._done[-1] is sign

    def _currency(self, at: int) -> str:
        token = self._token(at)
        is_code = len(token.written) == 3 and token.is_name and token.written.isupper()
        is_sign = token.kind is TokenKind.SIGN
        return currency_sign(token.written) if is_sign or is_code else ""

    def _unit(self, at: int, is_half: bool) -> tuple[str, int]:
        start = at + (is_half and self._token(at).form in self._language.fillers)  # half an hour
        if currency := self._currency(start):
            return currency, start + 1
        found, written, units = ("", at), "", self._language.units
        for stop, token in enumerate(self._tokens[start : start + _LONGEST_UNIT], start + 1):
            if token.kind not in _WORDY and token.form != "/":
                break
            written += token.written
            if unit := units.get(written) or units.get(written.lower()):
                is_other_word = written.lower() in _NEVER_UNITS and not self._touches(start)
                if not (is_other_word or _spell_a_unit_by_chance(self._tokens[start:stop])):
                    found = unit, stop
        return found

    def _number(self, at: int) -> tuple[Quantity, int] | None:
        """A whole number phrase, such as "3.5", "1/2", "3 million" or "two hundred and five"."""
        if not (found := self._numeral(at)):
            return None
        quantity, stop = found
        scale = quantity.number if quantity.step > 1 else Decimal(0)  # the last one that was used
        while not quantity.is_ordinal:
            number, forms = quantity.number, [self._token(stop + n).form for n in range(3)]
            is_halving = number == Decimal("0.5") and forms[0] in self._language.fillers
            if term := self._term(stop + is_halving, "scale"):
                size, stop = Decimal(term[0].value), term[1]
                done = number - number % scale if scale > size else 0
                step = size * min(quantity.step, Decimal(1))
                quantity, scale = Quantity(done + (number - done) * size, step=step), size
            elif forms == ["and", "a", "half"]:
                quantity, stop = Quantity(number + max(scale, Decimal(1)) / 2), stop + 3
            elif forms[0] == "point" and (part := self._term(stop + 1, "number")):
                tenths = Decimal(f"0.{int(part[0].value)}")
                quantity, stop = Quantity(number + tenths, step=Decimal("0.1")), part[1]
            elif scale >= 100 and (rest := self._rest(stop, scale)):
                quantity, stop = rest[0]._replace(number=number + rest[0].number), rest[1]
            else:
                break
            if quantity.number > 10**24:
                break
        return quantity, stop

    def _rest(self, at: int, scale: Decimal) -> tuple[Quantity, int] | None:
        """The "and five" of "two hundred and five". In digits, it must touch the scale word."""
        start = at + (self._token(at).form == "and")
        if self._token(start).kind is TokenKind.NUMBER and not self._touches(start):
            return None
        found = self._numeral(start)
        is_more = found and start > at and self._term(found[1], "scale")  # "1 and 2 million"
        return found if found and found[0].number < scale and not is_more else None

    def _numeral(self, at: int) -> tuple[Quantity, int] | None:
        """One number word, or one number in digits."""
        if found := self._term(at, "number", "ordinal", "scale"):
            (kind, value), stop = found
            step = value if kind == "scale" else 10 ** (len(str(value)) - 1) if value >= 100 else 1
            return Quantity(Decimal(value), "", Decimal(step), kind == "ordinal"), stop
        if self._token(at).kind is not TokenKind.NUMBER:
            return None
        digits, stop = self._tokens[at].form, at + 1
        while self._is_group_of_thousands(stop, digits):
            digits, stop = f"{digits} {self._tokens[stop].form}", stop + 1
        if (number := amount(digits, self._language.decimal_mark)) is None:
            return None
        below = self._token(stop + 1).form
        if digits + self._token(stop).form + below in _FRACTIONS:
            return Quantity(number / int(below), step=Decimal("0.01")), stop + 2
        return Quantity(number, step=Decimal(1).scaleb(int(number.as_tuple().exponent))), stop

    def _is_group_of_thousands(self, at: int, digits: str) -> bool:
        is_next = self._token(at).start == self._token(at - 1).end + 1
        after = self._token(at + 1)  # a phone number goes on with a group of another size
        is_next &= after.kind is not TokenKind.NUMBER or len(after.form.split(",")[0]) == 3
        joined = f"{digits} {self._token(at).form}"
        return is_next and bool(re.fullmatch(r"[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?", joined))


def _is_determiner(token: Token) -> bool:
    """After one of these, "one" is a pronoun."""
    return token.form in ("the", "this", "that", "which", "a", "any", "each", "no")


def _spell_a_unit_by_chance(tokens: list[Token]) -> bool:
    """Whether they are short words that only look like a unit when run together, as "m in" does."""
    return len(tokens) > 1 and all(
        t.kind is TokenKind.WORD and len(t.written) <= 2 and t.written.isascii() for t in tokens
    )
