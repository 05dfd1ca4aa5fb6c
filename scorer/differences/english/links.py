"""Aligning the mentions of two sentences: equal words, synonyms and opposites."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, starmap
from typing import NamedTuple, Self

from scorer.differences.english.mentions import Mention, Name, Passage
from scorer.text.tokens import values_agree

Link = tuple[int, int]


class Run(NamedTuple):
    """Mentions that follow one another in both sentences."""

    ours: range
    theirs: range


class Comparison(NamedTuple):
    """Two aligned passages. "Ours" is the one that a test starts from: `reversed` swaps them."""

    ours: Passage
    theirs: Passage
    runs: list[Run]
    """In the order of our passage."""
    partner: dict[int, int]
    """From the position of each of our linked mentions to that of theirs. Opposites are linked."""
    opposed: set[int]
    """The positions of our mentions that are linked to an opposite."""

    @classmethod
    def of(cls, ours: Passage, theirs: Passage) -> Self:
        links = _same(ours.mentions, theirs.mentions)
        unmatched = [
            [(at, m) for at, m in enumerate(passage.mentions) if at not in taken and m.meaning.keys]
            for passage, taken in ((ours, {a for a, _ in links}), (theirs, {b for _, b in links}))
        ]
        opposites = set()
        for at, mine in unmatched[0] if unmatched[1] else ():
            near, opposite = set(mine.meaning.near), set(mine.meaning.opposite)
            senses = set(mine.meaning.senses)
            for other, mention in unmatched[1]:
                its = mention.meaning
                if not (opposite.isdisjoint(its.senses) and senses.isdisjoint(its.opposite)):
                    if _can_oppose(mine, mention):
                        opposites.add((at, other))
                elif not (near.isdisjoint(its.senses) and senses.isdisjoint(its.near)):
                    links.add((at, other))
        # A word that has a synonym in the other text is not linked to an opposite as well.
        mine_agree, theirs_agree = {a for a, _ in links}, {b for _, b in links}
        opposites = {(a, b) for a, b in opposites if a not in mine_agree and b not in theirs_agree}
        runs = sorted(_tiles(links | opposites), key=lambda run: run.ours.start)
        partner = dict(chain.from_iterable(starmap(zip, runs)))
        return cls(ours, theirs, runs, partner, {a for a, b in opposites if partner.get(a) == b})

    def reversed(self) -> "Comparison":
        runs = sorted((Run(b, a) for a, b in self.runs), key=lambda run: run.ours.start)
        partner = {b: a for a, b in self.partner.items()}
        opposed = {self.partner[at] for at in self.opposed}
        return Comparison(self.theirs, self.ours, runs, partner, opposed)

    def leftovers(self) -> list[int]:
        return [at for at in range(len(self.ours.mentions)) if at not in self.partner]

    def sides_agreeing(self, ours: range, theirs: range) -> int:
        """How alike the context of two phrases is: 0, 1 or 2 sides with linked neighbours.

        Reaching the edge of both texts counts as a side only if the other side counts too.
        """
        neighbours = (ours.start - 1, theirs.start - 1), (ours.stop, theirs.stop)
        ends = (-1, -1), (len(self.ours.mentions), len(self.theirs.mentions))
        linked = sum(self.partner.get(a) == b for a, b in neighbours)
        at_end = sum(pair == end for pair, end in zip(neighbours, ends, strict=True))
        return linked + at_end if linked or at_end == 2 else 0


def _same(ours: list[Mention], theirs: list[Mention]) -> set[Link]:
    """The pairs of mentions that are forms of one word, or values that agree."""
    holders = defaultdict(list)
    for other, mention in enumerate(theirs):
        for key in mention.meaning.keys or ("",):  # a value has no keys
            holders[key].append(other)
    return {
        (at, other)
        for at, mention in enumerate(ours)
        for key in mention.meaning.keys or ("",)
        for other in holders.get(key, ())
        if key or values_agree(mention.token, theirs[other].token)
    }


def _can_oppose(first: Mention, second: Mention) -> bool:
    """WordNet has a few names as opposites. They are entities instead."""
    is_name = Name.YES in (first.name, second.name)
    return not is_name or not (first.meaning.is_name or second.meaning.is_name)


def _tiles(links: set[Link]) -> Iterator[Run]:
    """Greedy string tiling: the longest runs of links first, with each mention in at most one."""
    while links:
        runs = []
        for a, b in links:
            if (a - 1, b - 1) not in links:
                length = 1
                while (a + length, b + length) in links:
                    length += 1
                runs.append((-length, abs(a - b), a, b))
        ours: set[int] = set()
        theirs: set[int] = set()
        for length, _, a, b in sorted(runs):
            run = Run(range(a, a - length), range(b, b - length))
            if not (ours.isdisjoint(run.ours) and theirs.isdisjoint(run.theirs)):
                if length < -1:
                    break  # part of this run is taken, so find the runs again
                continue
            ours.update(run.ours)
            theirs.update(run.theirs)
            yield run
        links = {(a, b) for a, b in links if a not in ours and b not in theirs}
