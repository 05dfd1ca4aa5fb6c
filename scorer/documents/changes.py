"""What comparing two documents gives."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

from indexer.stores import Address
from scorer.decision import Conflict, Reason, Relation
from scorer.files.cells import plain
from scorer.files.writing import refuse_overwriting, save_page
from scorer.reports.marking import MarkedText
from scorer.text.spans import Span


class Kind(StrEnum):
    CHANGED = "changed"
    """It says something else now, or could not be shown to say the same."""
    REMOVED = "removed"
    ADDED = "added"
    REWORDED = "reworded"
    MOVED = "moved"
    """The same words, in another place."""


OF_MEANING = (Kind.CHANGED, Kind.REMOVED, Kind.ADDED)


class Place(NamedTuple):
    paragraph: int
    """Counted from 1."""
    clause: str
    """The number that the paragraph has in the document, if any."""
    sentences: range
    """Counted from 0."""
    heading: str = ""
    """What it stands under: headings, the opening of its list, or the head of its table."""

    def __str__(self) -> str:
        return self.clause.rstrip(".:-\u2013\u2014 ") or f"¶{self.paragraph}"


_NOWHERE = Span("", 0, 0)


@dataclass(frozen=True)
class Ground(Reason):
    """A reason that only a document has, such as a sentence's place."""

    span1: Span = _NOWHERE
    span2: Span = _NOWHERE
    sentence: str = field(kw_only=True)

    def __post_init__(self) -> None:
        """Its sentence is given."""


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def quoted(text: object, longest: int = 120) -> str:
    words, half = str(text), longest // 2
    return f'"{words}"' if len(words) <= longest else f'"{words[:half]}...{words[-half:]}"'


@dataclass(frozen=True)
class Change:
    kind: Kind
    text1: str
    """A sentence of the old version, or several that went together. Empty if it was added."""
    text2: str
    place1: Place | None
    place2: Place | None
    score: float | None = None
    conflicts: tuple[Conflict, ...] = ()
    went: tuple[Span, ...] = ()
    """In an edited sentence, the words that only the old version has."""
    came: tuple[Span, ...] = ()
    is_moved: bool = False
    warnings: tuple[str, ...] = ()
    relation: Relation = Relation.DIFFERENT
    """Of the old text to the new. It is `same` just for a rewording or a move."""
    grounds: tuple[Reason, ...] = ()
    """Why it is `changed`. In JSON, these are the `reasons`."""

    def marked_texts(self) -> tuple[MarkedText, MarkedText]:
        narrow = self._narrow_conflicts()
        return (
            MarkedText(self.text1, {"leftover": self.went, "conflict": [c.span1 for c in narrow]}),
            MarkedText(self.text2, {"leftover": self.came, "conflict": [c.span2 for c in narrow]}),
        )

    def reasons(self) -> list[str]:
        """The grounds and warnings, in words."""
        return [*map(str, self.grounds), *self.warnings]

    def _narrow_conflicts(self) -> list[Conflict]:
        """A conflict of whole sentences does not show where the edit is."""
        return [its for its in self.conflicts if len(its.span1.text) < len(self.text1) - 1]


class Line(NamedTuple):
    """A row of the two versions side by side."""

    change: Change | None
    """None for sentences that are unchanged."""
    text: str = ""
    place1: Place | None = None
    place2: Place | None = None
    is_trace: bool = False
    """It marks the place that a sentence has moved from."""


@dataclass(frozen=True)
class Comparison:
    score: float
    """The mean of the sentences' scores, weighted by length. One that came or went has 0."""
    changes: tuple[Change, ...]
    """In the order of the new version."""
    sentences: tuple[int, int]
    """How many each version has."""
    unchanged: tuple[int, int]
    """How many of those are in no change."""
    warnings: tuple[str, ...]
    names: tuple[str, str]
    _lines: tuple[Line, ...] = field(repr=False, compare=False)

    @property
    def meaning_changed(self) -> bool:
        return any(change.kind in OF_MEANING for change in self.changes)

    def counts(self) -> dict[Kind, int]:
        return {kind: sum(change.kind == kind for change in self.changes) for kind in Kind}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        changes = [
            vars(change) | {"place1": _plain(change.place1), "place2": _plain(change.place2)}
            for change in self.changes
        ]
        for change in changes:
            change["reasons"] = change.pop("grounds")
        names = ("sentences", "unchanged", "meaning_changed", "warnings")
        whole = {"score": self.score, "changes": changes} | {n: getattr(self, n) for n in names}
        return {key: plain(value) for key, value in whole.items()}

    def side_by_side(self) -> list[Line]:
        """Both versions in order. A paragraph's unchanged sentences share a line."""

        def run(numbered: tuple[int, Line]) -> object:
            at, line = numbered
            return line.place2[:1] if line.place2 and not line.change else at

        runs = ([line for _, line in its] for _, its in groupby(enumerate(self._lines), run))
        return [its[0]._replace(text=" ".join(line.text for line in its)) for its in runs]

    def to_html(self) -> str:
        """A page of the changes, and then both versions side by side. It needs no other file."""
        from scorer.reports.pages import render

        return render("comparison.html", result=self)

    def save(self, html: Address) -> None:
        refuse_overwriting([html], self.names)
        save_page(html, self.to_html())


def _plain(place: Place | None) -> dict[str, Any] | None:
    return place._asdict() | {"sentences": list(place.sentences)} if place else None
