"""Pairing the sentences of two long texts, for work whose cost is the square of the length."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar, cast

from indexer.text.tokens import term_of


class _Located(Protocol):
    @property
    def form(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


Passage = TypeVar("Passage", bound=Sequence[_Located])

LONGEST = 120
_MOST_SENTENCES = 20
"""A term in more sentences than this is too common to show which two belong together."""


def paired_passages(first: Passage, second: Passage) -> list[tuple[Passage, Passage]]:
    """Short texts are one pair. In long ones, each sentence is paired with its most similar."""
    if max(len(first), len(second)) <= LONGEST:
        return [(first, second)]
    ours, theirs = list(_sentences(first)), list(_sentences(second))
    partners = _copies(ours, theirs)
    _add_nearest(partners, ours, theirs)
    # A sentence with no partner yet takes the free one after its predecessor's partner.
    taken = set(partners.values())
    for at in range(len(ours)):
        following = partners.get(at - 1, -1 if at == 0 else len(theirs)) + 1
        if at not in partners and following < len(theirs) and following not in taken:
            partners[at] = following
            taken.add(following)
    return [(ours[at], theirs[other]) for at, other in sorted(partners.items())]


def forms(passage: Sequence[_Located]) -> tuple[str, ...]:
    return tuple(token.form for token in passage)


def _sentences(tokens: Passage) -> Iterator[Passage]:
    start = 0
    for at, token in enumerate(tokens, 1):
        ends = token.form in (".", "!", "?") and at < len(tokens) and tokens[at].start > token.end
        if ends or at - start == LONGEST or at == len(tokens):
            yield cast(Passage, tokens[start:at])
            start = at


def _copies(ours: list[Passage], theirs: list[Passage]) -> dict[int, int]:
    waiting: dict[tuple[str, ...], deque[int]] = defaultdict(deque)
    for at, sentence in enumerate(theirs):
        waiting[forms(sentence)].append(at)
    copies = ((at, waiting[forms(sentence)]) for at, sentence in enumerate(ours))
    return {at: places.popleft() for at, places in copies if places}


def _add_nearest(partners: dict[int, int], ours: list[Passage], theirs: list[Passage]) -> None:
    def terms(sentence: Passage) -> set[str]:
        return {term_of(token.form) for token in sentence} - {""}

    taken, holders, options = set(partners.values()), defaultdict(list), []
    for other in set(range(len(theirs))) - taken:
        for term in terms(theirs[other]):
            holders[term].append(other)
    for at in set(range(len(ours))) - partners.keys():
        rare = (holders[term] for term in terms(ours[at]) if len(holders[term]) <= _MOST_SENTENCES)
        shared = Counter(other for places in rare for other in places)
        options += [(-count, abs(at - other), at, other) for other, count in shared.items()]
    for *_, at, other in sorted(options):
        if at not in partners and other not in taken:
            partners[at] = other
            taken.add(other)
