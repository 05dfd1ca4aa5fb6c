"""Which language a text is in, and the words that the rules need of that language."""

import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex
from babel import Locale, localedata
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from indexer.threads import cached_property
from scorer.text.scripts import SPACELESS, token_places

CHECKED = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
CONTRASTS = ("must", "may"), ("before", "after"), ("at_least", "at_most"), ("left", "right")

_WITHOUT_SPACES = ("ja", "th", "zh")
_MORE_SCALES = {"hundred": 100, "百": 100, "千": 1000, "萬": 10**4, "億": 10**8}
_ONE_LANGUAGE = {
    **dict.fromkeys(["yue", "wuu"], "zh"),
    **dict.fromkeys(["ary", "arz"], "ar"),
    "nn": "no",
    "bs": "hr",
    "hbo": "he",
    "grc": "el",
    "pcm": "en",
    "zxx": "en",
}
_ODDS = {
    **dict.fromkeys([*CHECKED, "cs", "fa", "lt", "lv", "sk", "tr"], 4),
    **dict.fromkeys(["de", "es", "fr", "it", "nl", "pt", "ru"], 10),
    "en": 20,
}
"""How much likelier than a rare one each language is taken to be. It decides for short texts."""
_ENOUGH_CHARACTERS = 400
_SPELT_OUT = [*range(100), *range(100, 1000, 100), *range(1000, 10_001, 1000)]
_RARE_NUMERALS = ("financial", "sinokorean", "days", "numbering", "verbose")
"""These ways to spell a number are more often other words."""

Phrase = tuple[str, ...]


class Term(NamedTuple):
    kind: str
    """`number`, `scale`, `month`, `short month` or `weekday`."""
    value: int


class Language:
    def __init__(self, code: str) -> None:
        self.code, self.is_checked = code, code in CHECKED
        self._listed = CHECKED.get(code, {})
        self._locale = Locale.parse(code if localedata.exists(code) else "en")
        self.fillers = frozenset(self._listed.get("fillers", "").split())
        self.decimal_mark: str = self._locale.number_symbols["latn"]["decimal"]

    @property
    def name(self) -> str:
        return str(Locale("en").languages.get(self.code, self.code))

    @cached_property
    def denials(self) -> regex.Pattern[str]:
        return self._pattern(["denials"])

    @cached_property
    def contrasts(self) -> regex.Pattern[str]:
        """It has a group for each name in `CONTRASTS`."""
        return self._pattern([name for both in CONTRASTS for name in both])

    def _pattern(self, names: list[str]) -> regex.Pattern[str]:
        listed = {name: self._listed.get(name, "(?!)").split() for name in names}
        pattern = "|".join(
            f"(?P<{name}>{'|'.join(words).replace('_', ' ')})" for name, words in listed.items()
        )
        if self.code not in _WITHOUT_SPACES:
            pattern = rf"(?<!\w)(?:{pattern})(?!\w)"
        return regex.compile(pattern.replace("'", "['\u2019]"), regex.IGNORECASE)

    @cached_property
    def terms(self) -> dict[Phrase, Term]:
        """Its words for numbers and dates, from the Unicode Common Locale Data Repository."""
        named = [*self._scales(), *self._calendar(), *self._numbers()]
        terms = {phrase: term for name, term in reversed(named) if (phrase := _phrase(name))}
        return {its: term for its, term in terms.items() if not its[0][0].isdecimal()}

    @cached_property
    def longest_terms(self) -> dict[str, int]:
        """For each token that starts a term, how many tokens the longest has."""
        return {phrase[0]: len(phrase) for phrase in sorted(self.terms, key=len)}

    def _numbers(self) -> Iterator[tuple[str, Term]]:
        if self.code not in RbnfEngine.get_supported_languages():
            return
        engine = RbnfEngine.for_language(self.code)
        for name, rules in engine.rulesets.items():
            purpose = FormatPurpose.from_ruleset_name(name)
            is_usual = not rules.is_private and not any(rare in name for rare in _RARE_NUMERALS)
            if is_usual and purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
                for number in _SPELT_OUT:
                    try:
                        spelt = engine.format_number(number, ruleset_names=[name]).text
                    except (RbnfError, RecursionError):
                        continue
                    yield spelt, Term("number", number)

    def _scales(self) -> Iterator[tuple[str, Term]]:
        for patterns in self._locale.compact_decimal_formats["long"].values():
            for size, pattern in patterns.items():
                if pattern.pattern.count("0") == 1:
                    yield pattern.pattern.replace("0", ""), Term("scale", int(size))
        yield from ((name, Term("scale", size)) for name, size in _MORE_SCALES.items())

    def _calendar(self) -> Iterator[tuple[str, Term]]:
        for use in ("format", "stand-alone"):
            for kind, names in (("month", self._locale.months), ("weekday", self._locale.days)):
                yield from ((name, Term(kind, at)) for at, name in names[use]["wide"].items())
        for at, name in self._locale.days["format"]["abbreviated"].items():
            if len(name) > 1 and SPACELESS.match(name):
                yield name, Term("weekday", at)
        for at, name in self._locale.months["format"]["abbreviated"].items():
            yield name, Term("short month", at)


def form_of(token: str) -> str:
    return unicodedata.normalize("NFC", token.casefold().replace("\u2019", "'"))


def _phrase(name: str) -> Phrase:
    tokens = (form_of(name[slice(*place)]) for place, _ in token_places(name))
    return tuple(token for token in tokens if token[0].isalnum())


def language_of(text: str) -> Language:
    """A text with no letters counts as English."""
    if not any(map(str.isalpha, text)):
        return language_named("en")
    ranked = _identifier().rank(text[:_ENOUGH_CHARACTERS].lower())
    code, _ = max(ranked[:20], key=lambda its: its[1] * _ODDS.get(its[0], 1))
    return language_named(_ONE_LANGUAGE.get(code, code))


@cache
def language_named(code: str) -> Language:
    return Language(code)


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
