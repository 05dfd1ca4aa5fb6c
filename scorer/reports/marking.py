"""A text cut into pieces by the part that each plays in a score."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from indexer.text.tokens import terms_of
from scorer.limits import MAX_SCORE
from scorer.text.scripts import tokens_of
from scorer.text.spans import Span

_PICTURE = r"[^\w\s][\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
JOINED_EMOJI = re.compile(rf"[\U0001f1e6-\U0001f1ff]{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*")
"""A flag, a family or a skin tone is several characters, which show as one only if kept whole."""

_GROUPS = {
    "embedding": ("overall meaning", "how close the encoder puts the two whole texts"),
    "large_embedding": ("larger encoder", "the same, by a larger encoder"),
    "alignment": ("matched words", "how well each word finds a partner in the other text"),
    "difference": ("kind of difference", "in what way the encoder's two readings differ"),
    "lexical": ("shared wording", "the words and spellings that the texts share"),
    "wordnet": ("related words", "synonyms and other relations in a dictionary"),
    "numbers": ("numbers", "whether the texts have the same numbers, or none"),
    "negation": ("negation", "whether each text has a word such as not"),
    "conflicts": ("conflicts", "the places where the texts disagree"),
    "esa": ("shared topics", "whether the texts call up the same Wikipedia articles"),
    "distributional": ("word company", "whether their words occur in the same company"),
    "inference": ("inference", "whether one text follows from the other, or denies it"),
    "edits": ("small edits", "the few words, codes or signs in which near copies differ"),
    "languages": ("negations and values", "the negations, numbers and letters of the two texts"),
    "cores": ("shared wrapping", "markup, greetings and signatures that both texts have"),
    "judge": ("judge", "how alike a second model finds the texts, when it reads them together"),
    "judgement": ("judge", "whether a second model finds that the texts agree, or contradict"),
    "quick_embedding": ("overall meaning", "how close the sums of the texts' word vectors are"),
    "quick_alignment": ("matched words", "how well each word finds a partner in the other text"),
    "quick_difference": ("kind of difference", "what the words with no partner are about"),
    "quick_lexical": ("shared wording", "the words, numbers and spellings that the texts share"),
    "quick_lsa": ("word company", "whether their words occur in the same company"),
    "screen": ("close reading", "whether the texts are close enough for the rules to read them"),
    "rules": ("fixed rules", "limits on the score, such as that only identical texts get 5"),
}
_NO_CONFLICT = ("sentence structure", "word order, voice, and words that have no partner")


class MarkedRun(NamedTuple):
    text: str
    role: str
    """`conflict`, `leftover`, `linked` or `plain`."""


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
            marks[emoji.start() : emoji.end()] = [marks[emoji.start()]] * len(emoji[0])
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


def group_in_words(group: str, has_conflicts: bool) -> tuple[str, str]:
    """A feature group's name for people, and what it measures, if that is known."""
    if group == "conflicts" and not has_conflicts:
        return _NO_CONFLICT
    return _GROUPS.get(group, (group, ""))


def signed(points: float) -> str:
    return f"{points:+.2f}" if round(points, 2) else "0.00"


def likely_concepts(concepts: Iterable[object], text1: str, text2: str) -> list[str]:
    """Those whose title the texts themselves name. The others are often chance."""
    terms = set(terms_of(f"{text1} {text2}"))
    named = {title: set(terms_of(title.partition(" (")[0])) for title in map(str, concepts)}
    return [title for title, its in named.items() if its and its <= terms]


def verdict(score: float, decision: str) -> str:
    """A result in a few words. Only a match is ever said to mean the same."""
    if decision == "match":
        return "identical" if score == MAX_SCORE else "same meaning"
    if decision == "unreadable":
        return "cannot be judged"
    grades = ("unrelated", "same topic", "some details shared", "partly the same")
    return grades[min(int(score + 0.5), 3)] + ", in conflict" * (decision == "conflict")
