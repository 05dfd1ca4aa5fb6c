"""One text of any language, cut into words and values, with its denials."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import regex

from scorer.conflicts.foreign.languages import form_of, language_of
from scorer.text.excerpts import Place
from scorer.text.identity import CASED_UNIT, unit_name
from scorer.text.scripts import token_places
from scorer.text.values.numerals import amount, in_ascii_digits

_LITERAL = regex.compile(
    r"(?P<link>(?<![a-zA-Z0-9.+-])(?:(?:https?://|www\.)[!-~]*[a-zA-Z0-9/]"
    r"|[a-zA-Z0-9_.+-]{0,64}@[a-zA-Z0-9_]+(?:[.-][a-zA-Z0-9_]+)*))"
    r"|(?<![\d\p{Latin}\p{Cyrillic}])(?:"
    r"(?P<year>\d{4})(?P<dash>[-/.])(?P<month>\d\d?)(?P=dash)(?P<day>\d\d?)(?![\d.]\d|\d)"
    r"|(?P<day>\d\d?)(?P<dash>[-/.]) ?(?P<month>\d\d?)(?P=dash) ?(?P<year>\d{4})(?!\d)"
    r"|(?P<month>\d\d?) ?[\u6708\uc6d4]"
    r"|(?P<code>(?:[A-Z]{1,5}-|[\p{Latin}\p{Cyrillic}]+|\d+[a-zA-Z]+)\d[a-zA-Z\d]*(?:[-.]\d[a-zA-Z\d]*)*)"
    r"|(?P<minus>(?<!\w)-)?(?P<number>\d{1,3}(?: \d{3}(?!\d))+(?:[.,]\d+)?"
    r"|\d+(?:[.,'\u2019\u066b\u066c]\d+)*)"
    r"(?:[:h](?P<minutes>[0-5]\d)(?!\d))?(?P<afternoon> ?(?i:pm\b|p\.m\.))?)"
)
_ELIDED = re.compile(r"(?:[cdjlmnst]|qu|un|\w+ll)'(?=\w\w)")
_CLAUSE_END = re.compile(r"[,;.!?\u3001\u3002\u060c]")
_CURRENCIES = {"$": "usd", "\u20ac": "eur", "\u00a3": "gbp", "\u20b9": "inr", "\u20bd": "rub"}
_UNITS = {
    **{unit: unit for unit in "mg g kg lb oz mm cm m km ft ml l usd eur gbp chf jpy cny".split()},
    **dict(zip("мг кг мм см км мл".split(), "mg kg mm cm km ml".split(), strict=True)),
    **_CURRENCIES,
}
_SIGNS = frozenset("%&*/#@\u2030\u066a")


@dataclass(frozen=True)
class Item:
    kind: str
    """`word`, or a kind of value: `number`, `month`, `weekday`, `code`, `link`, `unit`, `sign`."""
    meaning: str | Decimal
    """Equal for two ways to write one thing."""
    place: Place
    is_spelt: bool = False
    """A value in words, which may be a word that only looks like one."""

    @property
    def key(self) -> tuple[str, str | Decimal]:
        return self.kind, self.meaning


class Reading:
    def __init__(self, text: str) -> None:
        self.text, self.language = text, language_of(_LITERAL.sub(" ", text))
        items = self._with_amounts_joined(self._with_terms(list(self._items())))
        self.items = [item for item in items if item.meaning not in self.language.fillers]
        self.values = [item for item in items if item.kind != "word"]
        self.has_units = any(item.kind == "unit" for item in items)
        self.denials = [found.span() for found in self.language.denials.finditer(text)]
        self.contrasts = {found.lastgroup for found in self.language.contrasts.finditer(text)}

    @property
    def denied_clauses(self) -> int:
        """Not denying words, since many languages use two for one denial."""
        ends = [end.start() for end in _CLAUSE_END.finditer(self.text)] if self.denials else []
        return len({bisect(ends, start) for start, _ in self.denials})

    def written(self, item: Item) -> str:
        return self.text[slice(*item.place)]

    def _items(self) -> Iterator[Item]:
        done = 0
        for literal in _LITERAL.finditer(self.text):
            yield from self._words(done, literal.start())
            yield from self._values(literal)
            done = literal.end()
        yield from self._words(done, len(self.text))

    def _words(self, start: int, end: int) -> Iterator[Item]:
        follows_number = self.text[start - 1 : start].isdecimal()
        for (first, last), _ in token_places(self.text[start:end]):
            place, written = (start + first, start + last), self.text[start + first : start + last]
            form = form_of(written)
            if follows_number and CASED_UNIT.fullmatch(written):
                yield Item("unit", unit_name(written), place)
            elif form in _CURRENCIES or (follows_number and form in _UNITS):
                yield Item("unit", _UNITS[form], place)
            elif form in _SIGNS or unicodedata.category(form[0])[0] == "S":
                yield Item("sign", form.replace("\u066a", "%"), place)
            elif elided := _ELIDED.match(form):
                cut = place[0] + elided.end()
                yield Item("word", elided[0][:-1], (place[0], cut))
                yield Item("word", form[elided.end() :], (cut, place[1]))
            elif form[0].isalnum():
                yield Item("word", form, place)
            follows_number = False

    def _values(self, literal: regex.Match[str]) -> Iterator[Item]:
        place = literal.span()
        if literal["link"]:
            yield Item("link", literal[0].split("//")[-1].rstrip("/"), place)
        elif literal["code"]:
            yield Item("code", in_ascii_digits(literal[0]).casefold().replace("-", ""), place)
        elif literal["month"]:
            day, month = (int(literal[part] or 0) for part in ("day", "month"))
            is_day_first = literal["day"] and literal.start("day") == literal.start()
            is_american = self.language.code == "en" and literal["dash"] == "/" and day <= 12
            if is_day_first and (is_american or month > 12):
                day, month = month, day
            if day:
                yield Item("number", Decimal(day), place)
            yield Item("month", Decimal(month), place)
            if literal["year"]:
                yield Item("number", Decimal(int(literal["year"])), place)
        elif (number := amount(literal["number"], self.language.decimal_mark)) is None:
            yield Item("code", in_ascii_digits(literal[0]), place)
        else:
            if literal["afternoon"] and number < 12:
                number += 12
            yield Item("number", -number if literal["minus"] else number, place)
            if minutes := int(literal["minutes"] or 0):
                yield Item("number", Decimal(minutes), place)

    def _with_terms(self, items: list[Item]) -> Iterator[Item]:
        """With the words for numbers, months and days turned into values."""
        forms = [str(item.meaning) if item.kind == "word" else "" for item in items]
        terms, longest, at = self.language.terms, self.language.longest_terms, 0
        while at < len(items):
            for size in range(min(longest.get(forms[at], 0), len(items) - at), 0, -1):
                term = terms.get(tuple(forms[at : at + size]))
                if term and ("month" not in term.kind or self._is_month(items, at, term.kind)):
                    place = items[at].place[0], items[at + size - 1].place[1]
                    kind = term.kind.removeprefix("short ")
                    is_filler = forms[at] in self.language.fillers and size == 1
                    yield items[at] if is_filler else Item(kind, Decimal(term.value), place, True)
                    at += size
                    break
            else:
                yield items[at]
                at += 1

    def _is_month(self, items: list[Item], at: int, kind: str) -> bool:
        """Short names are often other words, and so are "may" and "march"."""
        if kind == "month" and items[at].meaning not in ("may", "march"):
            return True
        is_capital = kind == "month" and at > 0 and self.written(items[at]).istitle()
        return is_capital or any(near.kind == "number" for near in items[max(at - 1, 0) : at + 2])

    def _with_amounts_joined(self, items: Iterator[Item]) -> list[Item]:
        """ "3 million" and "two hundred five" are each one number."""
        joined: list[Item] = []
        scale = Decimal(0)  # the last one used in the number being read
        for item in items:
            last = joined[-1] if joined and joined[-1].kind == "number" else None
            if last and self.text[last.place[1] : item.place[0]].strip():
                last = None
            if item.kind not in ("number", "scale"):
                joined.append(item)
                continue
            size = Decimal(item.meaning)
            if last and item.kind == "scale":
                total = Decimal(last.meaning)
                done = total - total % scale if scale > size else 0
                size, scale = done + (total - done) * size, size
            elif last and size < scale:
                size += Decimal(last.meaning)
            else:
                joined.append(replace(item, kind="number"))
                scale = (
                    size if item.kind == "scale" or (item.is_spelt and size >= 100) else 0 * size
                )
                continue
            joined[-1] = replace(last, meaning=size, place=(last.place[0], item.place[1]))
        return joined
