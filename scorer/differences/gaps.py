"""The stretches in which two texts differ, and taking out of them what has been explained."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from rapidfuzz.distance import Indel

from scorer.differences.difference import Difference, Sides, Status, place_of
from scorer.text.reader import Text
from scorer.text.tokens import Token

_LONGEST_PHRASE = 4
_MOST_COMPARISONS = 400

Tokens = list[Token]


class Gap(NamedTuple):
    """What each text has between the same two shared tokens."""

    first: Tokens
    second: Tokens
    starts: tuple[int, int]
    """Where it is in each text, even in one that has nothing there."""

    @property
    def sides(self) -> Sides:
        return self.first, self.second

    def difference(self, kind: str, status: Status = Status.UNKNOWN) -> Difference:
        return Difference(kind, status, *map(place_of, self.sides, self.starts))


def gaps_between(first: Text, second: Text) -> list[Gap]:
    gaps, a, b = [], 0, 0
    for block in Indel.opcodes(first.forms, second.forms).as_matching_blocks():
        if (a, b) != (block.a, block.b):
            starts = first.compared[a - 1].end if a else 0, second.compared[b - 1].end if b else 0
            gaps.append(Gap(first.compared[a : block.a], second.compared[b : block.b], starts))
        a, b = block.a + block.size, block.b + block.size
    return gaps


def tokens_in(gaps: Sequence[Gap]) -> Sides:
    ours: Tokens = []
    theirs: Tokens = []
    for first, second, _ in gaps:
        ours += first
        theirs += second
    return ours, theirs


def take_out(gaps: Sequence[Gap], tokens: Sides) -> None:
    if unwanted := {*tokens[0], *tokens[1]}:
        for first, second, _ in gaps:
            first[:] = filterfalse(unwanted.__contains__, first)
            second[:] = filterfalse(unwanted.__contains__, second)


def take_out_moved(gaps: Sequence[Gap]) -> Sides:
    """Takes out and returns the tokens that both texts have, but in different gaps."""
    waiting: dict[str, Tokens] = {}
    ours, theirs = tokens_in(gaps)
    for token in reversed(theirs):
        waiting.setdefault(token.form, []).append(token)
    both = [(token, waiting[token.form].pop()) for token in ours if waiting.get(token.form)]
    moved = [a for a, _ in both], [b for _, b in both]
    take_out(gaps, moved)
    return moved


def take_out_matching(
    gaps: Sequence[Gap],
    match: Callable[[Tokens, Tokens], bool],
    may_start: Callable[[Token, Token], bool],
) -> list[Sides]:
    """Takes out each token that matches a phrase of the other text's, the longest phrases first.

    It looks within each gap, and then, if little is left, between gaps. Two phrases are compared
    only if their first tokens `may_start` a match.
    """
    found: list[Sides] = []
    for group in [[gap] for gap in gaps if gap.first and gap.second] + [list(gaps)] * bool(
        gaps[1:]
    ):
        firsts, seconds = tokens_in(group)
        if len(firsts) * len(seconds) > _MOST_COMPARISONS:
            continue
        if not (starts := {(a, b) for a in firsts for b in seconds if may_start(a, b)}):
            continue
        ours, theirs = ([p for gap in group for p in _phrases(gap.sides[side])] for side in (0, 1))
        if len(ours) * len(theirs) > _MOST_COMPARISONS:
            continue
        taken: set[Token] = set()
        single = [b for b in theirs if len(b) == 1]
        matching = [
            (a, b)
            for a in ours
            for b in (single if a[1:] else theirs)
            if (a[0], b[0]) in starts and match(a, b)
        ]
        for a, b in sorted(matching, key=lambda both: -len(both[0]) - len(both[1])):
            if taken.isdisjoint(a + b):
                taken.update(a + b)
                found.append((a, b))
        take_out(group, (list(taken), []))
    return found


def _phrases(run: Tokens) -> list[Tokens]:
    if len(run) < 2:
        return [run[:]] * len(run)
    sizes = range(1, min(_LONGEST_PHRASE, len(run)) + 1)
    return [run[start : start + size] for size in sizes for start in range(len(run) - size + 1)]
