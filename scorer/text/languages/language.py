"""What the reader needs of one language.

Numbers, months, days and units come from the Unicode Common Locale Data Repository (CLDR). The
rest is in `languages.toml`.
"""

import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import regex

from indexer.threads import cached_property
from scorer.text.scripts import SPACELESS, token_places
from scorer.text.values.amounts import currency_sign

if TYPE_CHECKING:
    from babel import Locale

CHECKED = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
"""The languages whose negations are known, each with its entry in `languages.toml`."""
CONTRASTS = ("must", "may"), ("before", "after"), ("at_least", "at_most"), ("left", "right")
"""Pairs of opposite ideas that the multilingual encoder confuses."""

_WITHOUT_SPACES = ("ja", "th", "zh")
_VERB_LAST = ("hi", "ja", "ko", "ur")
_MORE_SCALES = {"百": 100, "千": 1000, "萬": 10**4, "億": 10**8}
_SPELT_OUT = [*range(100), *range(100, 1000, 100), *range(1000, 10_001, 1000)]
_RARE_NUMERALS = ("financial", "sinokorean", "days", "numbering", "verbose")
"""These ways to spell a number are more often other words."""
_MEASURES = (
    *("duration", "length", "mass", "volume", "digital", "power", "energy", "frequency"),
    *("electric", "speed", "temperature", "pressure", "area"),
)
"""CLDR's kinds of unit. Where two units have one name, the earlier kind wins."""

Phrase = tuple[str, ...]


class Term(NamedTuple):
    kind: str
    """`number`, `ordinal`, `scale`, `month`, `short month`, `date`, `word`, or a bound such as
    "at least": `bound before` a number or `bound after` it."""
    value: Any


class Language:
    def __init__(self, code: str) -> None:
        self.code, self.is_checked = code, code in CHECKED
        self.puts_verb_last = code in _VERB_LAST
        self._listed = CHECKED.get(code, {})
        self.fillers, self.hedges = (
            frozenset(self._listed.get(key, "").split()) for key in ("fillers", "hedges")
        )
        self.is_negation = lru_cache(maxsize=1 << 15)(self._is_negation)

    @property
    def name(self) -> str:
        return str(ENGLISH._locale.languages.get(self.code, self.code))

    @cached_property
    def decimal_mark(self) -> str:
        return str(self._locale.number_symbols["latn"]["decimal"])

    @cached_property
    def negations(self) -> regex.Pattern[str]:
        return self._pattern(["negations"])

    @cached_property
    def questions(self) -> regex.Pattern[str] | None:
        """What shows a question that has no question mark, if that is known."""
        return self._pattern(["questions"]) if "questions" in self._listed else None

    @cached_property
    def contrasts(self) -> regex.Pattern[str]:
        """It has a group for each name in `CONTRASTS`."""
        return self._pattern([name for both in CONTRASTS for name in both])

    @cached_property
    def terms(self) -> dict[Phrase, Term]:
        """Its phrases for numbers, dates and bounds, and those that count as one word."""
        named = [*self._listed_terms(), *self._scales(), *self._calendar(), *self._numbers()]
        terms = {phrase: term for name, term in reversed(named) if (phrase := _phrase(name))}
        return {its: term for its, term in terms.items() if not its[0][0].isdecimal()}

    @cached_property
    def longest_terms(self) -> dict[str, int]:
        """For each token that starts a term, how many tokens the longest has."""
        return {phrase[0]: len(phrase) for phrase in sorted(self.terms, key=len)}

    @cached_property
    def units(self) -> dict[str, str]:
        """From each way to write a unit, with no spaces, to its name in CLDR or its currency sign.

        A spelling is here as it is written and, unless that is another unit's, in lower case.
        """
        named = list(self._units())
        units = {name.lower(): unit for name, unit in reversed(named)} | dict(reversed(named))
        return units if self is ENGLISH else _symbols(ENGLISH.units) | units

    @cached_property
    def measures(self) -> dict[str, str]:
        """From each unit's name in CLDR to what it measures."""
        keys = self._locale._data["unit_patterns"]  # Babel has no public list of its units
        both = [key.partition("-")[::2] for key in keys]
        return {unit: kind for wanted in _MEASURES for kind, unit in both if kind == wanted}

    @cached_property
    def _locale(self) -> "Locale":
        from babel import Locale, localedata

        return Locale.parse(self.code if localedata.exists(self.code) else "en")

    def _is_negation(self, form: str) -> bool:
        return bool(self.negations.fullmatch(form))

    def _pattern(self, names: list[str]) -> regex.Pattern[str]:
        listed = {name: self._listed.get(name, "(?!)").split() for name in names}
        pattern = "|".join(
            f"(?P<{name}>{'|'.join(words).replace('_', ' ')})" for name, words in listed.items()
        )
        if self.code not in _WITHOUT_SPACES:
            pattern = rf"(?<!\w)(?:{pattern})(?!\w)"
        return regex.compile(pattern.replace("'", "['\u2019]"), regex.IGNORECASE)

    def _listed_terms(self) -> Iterator[tuple[str, Term]]:
        for kind, values in self._listed.get("terms", {}).items():
            for phrases, value in values.items():
                yield from ((phrase, Term(kind, value)) for phrase in phrases.split("|"))

    def _numbers(self) -> Iterator[tuple[str, Term]]:
        from unicode_rbnf import FormatPurpose, RbnfEngine
        from unicode_rbnf.engine import RbnfError

        if self.code not in RbnfEngine.get_supported_languages():
            return
        engine = RbnfEngine.for_language(self.code)
        kinds = {FormatPurpose.CARDINAL: "number", FormatPurpose.ORDINAL: "ordinal"}
        for name, rules in engine.rulesets.items():
            kind = kinds.get(FormatPurpose.from_ruleset_name(name))
            if kind and not rules.is_private and not any(rare in name for rare in _RARE_NUMERALS):
                for number in _SPELT_OUT:
                    try:
                        spelt = engine.format_number(number, ruleset_names=[name]).text
                    except (RbnfError, RecursionError):
                        continue
                    yield spelt, Term(kind, number)

    def _scales(self) -> Iterator[tuple[str, Term]]:
        for patterns in self._locale.compact_decimal_formats["long"].values():
            for size, pattern in patterns.items():
                if pattern.pattern.count("0") == 1:
                    yield pattern.pattern.replace("0", ""), Term("scale", int(size))
        yield from ((name, Term("scale", size)) for name, size in _MORE_SCALES.items())

    def _calendar(self) -> Iterator[tuple[str, Term]]:
        months, days = self._locale.months, self._locale.days
        for use in ("format", "stand-alone"):
            for at, name in months[use]["wide"].items():
                yield name, Term("month", at)
            for at, name in days[use]["wide"].items():
                yield name, Term("date", {"weekday": at})
        for at, name in days["format"]["abbreviated"].items():
            if len(name) > 1 and SPACELESS.match(name):
                yield name, Term("date", {"weekday": at})
        for at, name in months["format"]["abbreviated"].items():
            yield name, Term("short month", at)

    def _units(self) -> Iterator[tuple[str, str]]:
        from babel.numbers import get_currency_name

        for names, unit in self._listed.get("units", {}).items():
            yield from ((name, unit) for name in names.split("|"))
        for code in map(str, self._locale.currencies):
            if not code.startswith("X"):  # such codes are for gold, silver and the like
                names = (get_currency_name(code, count, self._locale) for count in (None, 1, 2))
                yield from (("".join(name.split()), currency_sign(code)) for name in names)
        for unit, measure in self.measures.items():
            widths = self._locale._data["unit_patterns"][f"{measure}-{unit}"]
            for width in ("long", "short"):
                for pattern in widths.get(width, {}).values():
                    if pattern.startswith("{0}") and (name := "".join(pattern[3:].split())):
                        yield name.rstrip("."), unit


def _symbols(units: dict[str, str]) -> dict[str, str]:
    """The units that are written alike in every language, such as kg and MHz."""
    return {name: unit for name, unit in units.items() if len(name) <= 3 or not name.isalpha()}


def form_of(token: str) -> str:
    """One spelling for all that Unicode calls equal, such as full-width and half-width letters."""
    if token.isascii():
        return token.lower()
    return unicodedata.normalize("NFKC", token.casefold().replace("\u2019", "'"))


def _phrase(name: str) -> Phrase:
    tokens = (form_of(name[slice(*place)]) for place, _ in token_places(name))
    return tuple(token for token in tokens if token[0].isalnum())


@cache
def language_named(code: str) -> Language:
    return Language(code)


ENGLISH = language_named("en")
