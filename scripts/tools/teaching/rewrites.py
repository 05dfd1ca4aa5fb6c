"""Small edits of a sentence: some that put it in conflict with itself, and some that do not."""

import random
import re
from collections.abc import Callable, Iterator, Sequence

from indexer.lexicon import Lexicon
from indexer.text.stop_words import STOP_WORDS
from scorer.differences.english.words import POLES
from scorer.text import Pair

Edit = Callable[[str], str | None]

_AUXILIARY = r"\b(is|are|was|were|has|have|could|should|would|does|did)\b(?! not|n't)"
_NAME = r"(?<=[a-z] )[A-Z][a-z]{2,}\b(?! [A-Z])"
_SPELT = "zero one two three four five six seven eight nine ten eleven twelve".split()
_DATES = (
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),
    "January February March April June July August September October November December".split(),
)
_PARTICIPLES = {
    "riding": "ridden", "eating": "eaten", "holding": "held", "cutting": "cut", "driving": "driven",
    "throwing": "thrown", "catching": "caught", "feeding": "fed", "wearing": "worn",
}  # fmt: skip
_PHRASE = r"(?:[Aa]n?|[Tt]he) (?:[a-z]+ )??[a-z]+"


class Rewriter:
    def __init__(self, texts: Sequence[str], lexicon: Lexicon, chance: random.Random) -> None:
        self._texts, self._lexicon, self._chance = list(texts), lexicon, chance
        self._names = sorted({name for text in texts for name in re.findall(_NAME, text)})

    def pairs(self, each: int) -> list[Pair]:
        """Up to this many for each kind of edit. A third also get a synonym, as real ones do."""
        pairs = []
        for edit in self._edits():
            self._chance.shuffle(self._texts)
            made = ((text, other) for text in self._texts if (other := edit(text)))
            for _, (text, other) in zip(range(each), made, strict=False):
                reworded = self._synonym(other) if self._chance.random() < 1 / 3 else None
                pairs.append((text, reworded or other))
        return [pair for pair in pairs if pair[0] != pair[1]]

    @property
    def contradictions(self) -> list[Edit]:
        return [self._negation, self._antonym, self._number, self._date, self._entity]

    @property
    def rewordings(self) -> list[Edit]:
        return [self._synonym, self._spelt_number, self._relisted, self._fronted]

    def made_by(self, edits: Sequence[Edit]) -> Iterator[Pair]:
        """Each text, with what one of these edits makes of it, if that edit applies."""
        edited = ((text, self._chance.choice(edits)(text)) for text in self._texts)
        return ((text, other) for text, other in edited if other)

    def _edits(self) -> list[Edit]:
        return [
            *(self._negation, self._antonym, self._number, self._date, self._entity, self._roles),
            *(self._synonym, self._synonyms, self._negated_antonym, self._spelt_number),
            *(self._relisted, self._passive, self._fronted, self._shortened),
        ]

    def _replace(self, pattern: str, text: str, by: Callable[[re.Match[str]], str]) -> str | None:
        """Replace one match, among those for which `by` gives something."""
        options = [(match, new) for match in re.finditer(pattern, text) if (new := by(match))]
        if not options:
            return None
        match, new = self._chance.choice(options)
        return text[: match.start()] + new + text[match.end() :]

    def _one_of(self, words: Sequence[str]) -> str:
        return self._chance.choice(words) if words else ""

    def _negation(self, text: str) -> str | None:
        return self._replace(_AUXILIARY, text, lambda m: m[0] + self._one_of([" not", "n't"]))

    def _opposite(self, word: str) -> str:
        poles = {-pole for pole in POLES.get(word, ())}
        listed = {other for other, its in POLES.items() if its & poles} if poles else set()
        found = () if word in STOP_WORDS else self._lexicon.antonyms(word) | listed
        return self._one_of(sorted(filter(str.isalpha, found)))

    def _antonym(self, text: str) -> str | None:
        return self._replace(r"\b[a-z]{3,}\b", text, lambda m: self._opposite(m[0]))

    def _negated_antonym(self, text: str) -> str | None:
        def negated(match: re.Match[str]) -> str:
            opposite = self._opposite(match[2])
            return opposite and f"{match[1]} not {opposite}"

        return self._replace(r"\b(is|are|was|were|be) ([a-z]{3,})\b", text, negated)

    def _number(self, text: str) -> str | None:
        factor = self._chance.choice([2, 3, 10])
        return self._replace(r"\b\d{1,3}\b", text, lambda m: str(int(m[0]) * factor + 1))

    def _spelt_number(self, text: str) -> str | None:
        def respelt(match: re.Match[str]) -> str:
            word = match[0].lower()
            return _SPELT[int(word)] if word.isdigit() else str(_SPELT.index(word))

        pattern = rf"(?i)(?<![\w.,])(?:[2-9]|1[0-2]|{'|'.join(_SPELT[2:])})(?= [a-z])"
        return self._replace(pattern, text, respelt)

    def _date(self, text: str) -> str | None:
        def moved(match: re.Match[str]) -> str:
            if match[0].isdigit():
                return str(int(match[0]) + self._chance.randint(1, 9))
            kind = next(names for names in _DATES if match[0] in names)
            return self._one_of([name for name in kind if name != match[0]])

        names = "|".join(name for kind in _DATES for name in kind)
        return self._replace(rf"\b(?:{names}|(?:19|20)\d\d)\b", text, moved)

    def _entity(self, text: str) -> str | None:
        return self._replace(_NAME, text, lambda _: self._one_of(self._names))

    def _roles(self, text: str) -> str | None:
        pattern = (
            rf"^({_PHRASE}) (is [a-z]+ing|[a-z]+ed|[a-z]{{3,}}s) ({_PHRASE})(?=[.,]| in | on )"
        )
        return self._replace(
            pattern, text, lambda m: f"{m[3].capitalize()} {m[2]} {m[1].lower()}"
        ) or self._replace(
            r"\b([A-Z][a-z]+) ([a-z]{3,}(?:s|ed)|to|than) ([A-Z][a-z]+)\b",
            text,
            lambda m: f"{m[3]} {m[2]} {m[1]}",
        )

    def _passive(self, text: str) -> str | None:
        def passive(match: re.Match[str]) -> str:
            verb = _PARTICIPLES.get(match[2], match[2].removesuffix("ing") + "ed")
            be = "is being" if match[2].endswith("ing") else "was"
            verb = verb if be == "is being" else match[2]
            return f"{match[3].capitalize()} {be} {verb} by {match[1].lower()}"

        pattern = rf"^({_PHRASE}) (?:is )?([a-z]+ing|[a-z]+ed) ({_PHRASE})(?=[.,]|$| in | on )"
        return self._replace(pattern, text, passive)

    def _synonym(self, text: str) -> str | None:
        def synonym(match: re.Match[str]) -> str:
            senses = [] if match[0] in STOP_WORDS else self._lexicon.senses(match[0])[:1]
            words = [word for sense in senses for word in self._lexicon.words(sense)]
            fitting = [w for w in words if w != match[0] and self._lexicon.senses(w)[:1] == senses]
            return self._one_of(fitting).replace("_", " ")

        return self._replace(r"\b[a-z]{3,}\b", text, synonym)

    def _synonyms(self, text: str) -> str | None:
        once = self._synonym(text)
        return once and self._synonym(once)

    def _relisted(self, text: str) -> str | None:
        three = self._replace(
            r"(\w+), (\w+),? and (\w+)", text, lambda m: f"{m[3]}, {m[1]} and {m[2]}"
        )
        two = r"\b([A-Za-z]{4,}) (and|or) ([A-Za-z]{4,})(?=[.,?]| in | are | is )"
        return three or self._replace(two, text, lambda m: f"{m[3]} {m[2]} {m[1]}")

    def _fronted(self, text: str) -> str | None:
        pattern = r"^([A-Z].{10,}) ((?:in|on|at|after|during) (?:\w+ ){0,2}\w+)\.$"
        return self._replace(pattern, text, lambda m: f"{m[2][0].upper()}{m[2][1:]}, {m[1]}.")

    def _shortened(self, text: str) -> str | None:
        pattern = r"(?<=.{20}) (?:in|on|at|with|for) (?:\w+ ){0,2}\w+(?=[.?]$)"
        return self._replace(pattern, text, lambda _: " ")
