"""What is known of a pair. Few sets give all three outputs, so a label says what is possible."""

from typing import NamedTuple

RELATIONS = ("same", "more", "less", "conflict", "different")
"""As in `scorer.encoders`, which a machine that only trains need not be able to import."""


class Label(NamedTuple):
    grade: tuple[float, float]
    """The lowest and the highest that would be right."""
    match: tuple[float, float]
    """The same for the probability of a match."""
    relations: tuple[str, ...]
    """Those that the pair may have. The untuned judge shares the probability among them."""


class Example(NamedTuple):
    first: str
    second: str
    label: Label


YES, NO, UNKNOWN = (0.98, 1.0), (0.0, 0.01), (0.0, 1.0)
NOT_SAME = RELATIONS[1:]
COMPATIBLE = ("same", "more", "less")

SAME = Label((4.6, 5), YES, ("same",))
CONFLICT = Label((1.5, 3.5), NO, ("conflict",))
CHANGED = Label((1.5, 3.6), NO, ("conflict", "different"))
QUALIFIED = Label((2, 3.8), NO, NOT_SAME)
"""One text is hedged or restricted, so it may still follow from the other."""
DETAIL_DROPPED = Label((3.3, 4.6), (0.1, 0.9), ("more",))
CLAUSE_DROPPED = Label((2.2, 3.8), (0.0, 0.15), ("more",))
ON_TOPIC = Label((0, 3), NO, ("different",))
UNRELATED = Label((0, 0.8), NO, ("different",))
