"""What the policy can say of a pair."""

from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Real

from indexer.errors import InputError
from scorer.limits import MAX_SCORE
from scorer.text.spans import Span

THRESHOLD = 4.0
"""The STS grade of texts that mean the same but for unimportant details."""


class Decision(StrEnum):
    MATCH = "match"
    """The texts mean the same, so one may stand for the other."""
    UNREADABLE = "unreadable"
    """A text cannot be judged, whatever the score. The result's warnings say why."""
    CONFLICT = "conflict"
    """The texts disagree, whatever the score. The result's conflicts say where."""
    DIFFERENT = "different"
    """The score is under the threshold, or the rest of a list speaks against a weak match."""


class Relation(StrEnum):
    """The strict reading of a pair. A match may still differ in details, but `same` may not."""

    SAME = "same"
    MORE = "more"
    """The first text says all that the second says, and more."""
    LESS = "less"
    CONFLICT = "conflict"
    DIFFERENT = "different"

    @property
    def converse(self) -> "Relation":
        """The relation of the same two texts in the other order."""
        return _CONVERSES.get(self, self)


_CONVERSES = {Relation.MORE: Relation.LESS, Relation.LESS: Relation.MORE}


@dataclass(frozen=True)
class Conflict:
    kind: str
    """`negation`, `antonym`, `number`, `date`, `entity`, `roles` or `contradiction`."""
    span1: Span
    """The words at issue in the first text."""
    span2: Span

    def __str__(self) -> str:
        return f'{self.kind}: "{self.span1}" / "{self.span2}"'


CROWD = "crowd"
"""The one reason that holds back a pair whose score and words would make it a match."""

_SENTENCES = {
    "negation": "One text negates what the other says",
    "antonym": "The texts have opposite words",
    "number": "The numbers differ",
    "date": "The dates or times differ",
    "entity": "The names differ",
    "roles": "Two parties have changed places",
    "contradiction": "The texts exclude each other",
    "value": "A value has no equal in the other text",
    "symbol": "The texts differ in a code, a sign or a name",
    "function word": "The texts differ in a small word that can change the meaning",
    "affix": "One word undoes the other",
    "opposite": "One text is nearer to the opposite of the other",
    "question": "One text asks, and the other states",
    "word order": "The words are in another order, which can change the meaning",
    "sentence order": "The sentences, or parts of them, have changed places",
    "order": "Some words have moved, and nothing shows that this is harmless",
    "tense": "A verb has another tense or aspect",
    "wording": "Nothing shows that these words mean the same",
    "addition": "Only one text has these words",
    "meaning": "Nothing shows that the texts follow from each other",
    "common value": "The rows share only a value that many rows have",
    CROWD: "The match is weak, and each text lies among other close texts of its own",
    "fits both": "The row fits two others that differ",
    "score": "The texts are close, but not close enough",
    "unreadable": "A text cannot be judged, as the warnings explain",
}
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Reason:
    """Something that held a close pair back."""

    kind: str
    span1: Span
    """The words at issue in the first text. It is empty if that text has none."""
    span2: Span
    sentence: str = field(init=False)

    def __post_init__(self) -> None:
        quotes = " against ".join(_quoted(span) for span in (self.span1, self.span2) if span.text)
        said = _SENTENCES.get(self.kind, "The texts differ")
        object.__setattr__(self, "sentence", f"{said}: {quotes}." if quotes else f"{said}.")

    def __str__(self) -> str:
        return self.sentence


def _quoted(span: Span) -> str:
    words, half = str(span), _LONGEST_QUOTE // 2
    return f'"{words}"' if len(words) <= _LONGEST_QUOTE else f'"{words[:half]}...{words[-half:]}"'


def check_threshold(threshold: object, most: float = MAX_SCORE, usual: float = THRESHOLD) -> None:
    if not (isinstance(threshold, Real) and 0 <= float(threshold) <= most):
        shown = f"{float(threshold):g}" if isinstance(threshold, Real) else repr(threshold)[:40]
        raise InputError(
            f"The threshold is {shown}. Give a number from 0 to {most:g}, such as {usual:g}."
        )
