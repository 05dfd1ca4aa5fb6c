"""A text cut into pieces by the part that each plays in a score."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from math import isnan
from typing import NamedTuple

from scorer.limits import MAX_SCORE
from scorer.text.scripts import tokens_of
from scorer.text.spans import Span

_PICTURE = r"[^\w\s][\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
JOINED_EMOJI = re.compile(rf"[\U0001f1e6-\U0001f1ff]{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*")
"""A flag, a family or a skin tone is several characters, which show as one only if kept whole."""
_PUNCTUATION = ".,;:'\"\u2018\u2019\u201c\u201d\u3001\u3002\uff0c"

_GROUPS = {
    "embedding": ("overall meaning", "how close the encoder puts the two whole texts"),
    "large_embedding": ("larger encoder", "the same, by a larger encoder"),
    "alignment": ("matched words", "how well each word finds a partner in the other text"),
    "difference": ("kind of difference", "in what way the encoder's two readings differ"),
    "lexical": ("shared wording", "the words and spellings that the texts share"),
    "wordnet": ("related words", "synonyms and other relations in a dictionary"),
    "numbers": ("numbers", "whether the texts have the same numbers, or none"),
    "negation": ("negation", "whether each text has a word such as not"),
    "conflicts": ("conflicts", "what the pair loses by the conflicts that are named above"),
    "structure": ("sentence structure", "word order, voice, and words that have no partner"),
    "esa": ("shared topics", "whether the texts call up the same Wikipedia articles"),
    "distributional": ("word company", "whether their words occur in the same company"),
    "inference": ("inference", "whether one text follows from the other, or denies it"),
    "edits": ("small edits", "the few words, codes or signs in which near copies differ"),
    "languages": ("negations and values", "the negations, numbers and letters of the two texts"),
    "cores": ("shared wrapping", "markup, greetings and signatures that both texts have"),
    "judge": ("judge's grade", "how alike that second model finds the texts"),
    "judgement": ("judge", "whether a second model finds that the texts agree, or contradict"),
    "quick_embedding": ("overall meaning", "how close the sums of the texts' word vectors are"),
    "quick_alignment": ("matched words", "how well each word finds a partner in the other text"),
    "quick_difference": ("kind of difference", "what the words with no partner are about"),
    "quick_lexical": ("shared wording", "the words, numbers and spellings that the texts share"),
    "quick_lsa": ("word company", "whether their words occur in the same company"),
    "screen": ("close reading", "whether the texts are close enough for the rules to read them"),
    "grammar": ("grammar", "whether near copies differ only in grammar that keeps the meaning"),
    "rules": ("fixed rules", "limits on the score, such as that only identical texts get 5"),
}


class MarkedRun(NamedTuple):
    text: str
    role: str
    """`conflict`, `leftover`, `reworded`, `linked` or `plain`."""


class MarkedText(NamedTuple):
    text: str
    spans: Mapping[str, Sequence[Span]]
    """The spans that play each role. Where two overlap, the later role shows."""

    def roles(self) -> list[str]:
        """The role of each character."""
        marks = ["plain"] * len(self.text)
        for role, spans in self.spans.items():
            for span in spans:
                marks[span.start : span.end] = [role] * (span.end - span.start)
        for emoji in JOINED_EMOJI.finditer(self.text):
            its = marks[emoji.start() : emoji.end()]
            role = next((role for role in its if role not in ("plain", "linked")), its[0])
            marks[emoji.start() : emoji.end()] = [role] * len(its)
        return marks

    def pieces(self) -> list[MarkedRun]:
        runs = groupby(zip(self.roles(), self.text, strict=True), key=lambda marked: marked[0])
        return [MarkedRun("".join(character for _, character in run), role) for role, run in runs]


def differences(text1: str, text2: str) -> list[MarkedText]:
    """The texts, each with the words that the other lacks there. A blank lacks nothing."""
    texts, tokens = (text1, text2), [tokens_of(text1), tokens_of(text2)]
    spans: list[list[Span]] = [[], []]
    forms = [[token.form for token in its] for its in tokens]
    for kind, *ends in SequenceMatcher(None, forms[0], forms[1]).get_opcodes():
        for side, its in enumerate(tokens):
            run = its[ends[2 * side] : ends[2 * side + 1]]
            if kind != "equal" and run and all(tokens):
                spans[side].append(Span.of(texts[side], run[0].start, run[-1].end))
    return [MarkedText(text, {"leftover": its}) for text, its in zip(texts, spans, strict=True)]


def own_spans(text: str, other: str) -> list[Span]:
    """The words and signs that the other text has nowhere, apart from stops and quotes."""
    theirs = {token.form for token in tokens_of(other)}
    places = [(token.start, token.end) for token in tokens_of(text) if token.form not in theirs]
    places += [sign.span() for sign in JOINED_EMOJI.finditer(text) if sign[0] not in other]
    return [Span.of(text, a, b) for a, b in places if text[a:b].strip(_PUNCTUATION)]


def group_in_words(group: str) -> tuple[str, str]:
    """A feature group's name for people, and what it measures, if that is known."""
    return _GROUPS.get(group, (group, ""))


def fixed(number: float, digits: int = 1) -> str:
    return "none" if isnan(number) else f"{number:.{digits}f}"


def signed(points: float) -> str:
    return f"{points:+.2f}" if round(points, 2) else "0.00"


def likely_concepts(concepts: Iterable[object], text1: str, text2: str) -> list[str]:
    """Those whose whole title the texts have, with its capitals. The others are often chance."""
    words = set(re.findall(r"\w+", f"{text1} {text2}"))

    def is_named(title: str) -> bool:
        first, *rest = re.findall(r"\w+", title) or [""]
        return bool({first, first.lower()} & words) and words.issuperset(rest)

    return list(filter(is_named, map(str, concepts)))


def verdict(score: float, decision: str, relation: str) -> str:
    """A result in a few words. Only what the strict reading passes is said to mean the same."""
    if decision == "match":
        grade = "same meaning" if relation == "same" else "a match, but for details"
        return "identical" if score == MAX_SCORE else grade
    if decision == "unreadable":
        return "cannot be judged"
    grades = ("unrelated", "same topic", "some details shared", "partly the same")
    return grades[min(int(score + 0.5), 3)] + ", in conflict" * (decision == "conflict")
