"""Which sentences of one version became which of the other, through moves, splits and joins.

Copies are paired first, by their wording alone. Only the sentences that are left are encoded.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from indexer.arrays import Array, largest, unit_rows
from indexer.progress import Progress, counted
from indexer.text.tokens import term_of
from scorer.documents.sentences import wording
from scorer.documents.versions import Version
from scorer.encoders import Encoder, embeddings
from scorer.text.scripts import tokens_of

_CANDIDATES = 3
_MOST_PARTS = 4
_WORDS = 0.4
"""The weight of shared terms in a likeness. The encoder's cosine has the rest."""
_LEAST_IN_PLACE = [10, 50], [0.3, 0.5]
"""By how many sentences share the place. Among many, one is a little alike by chance."""
_LEAST_ELSEWHERE, _PLACE_BONUS = 0.6, 0.1
_COST_OF_A_PART, _LEAST_SHARED_BY_A_PART = 0.02, 0.4
_LOOK_AHEAD = 50


class Link(NamedTuple):
    old: range
    new: range
    is_copy: bool


def align(old: Version, new: Version, encoder: Encoder, progress: Progress) -> list[Link]:
    """No sentence is in two links. Those in none were removed or added."""
    first, second = old.wordings, new.wordings
    # A sentence that comes many times is paired with the one under the same headings, if it can be.
    partners = _copies(old.in_context(), new.in_context(), {})
    partners = _copies(first, second, partners)
    links = [Link(range(a, a + 1), range(b, b + 1), True) for a, b in partners.items()]
    links += _recut(first, second, links)
    return links + _edits(first, second, links, encoder, progress)


def in_order(first: Sequence[object], second: Sequence[object]) -> list[tuple[int, int]]:
    """The places of a longest common subsequence."""
    codes: dict[object, int] = {}
    a, b = ([codes.setdefault(item, len(codes)) for item in side] for side in (first, second))
    blocks = LCSseq.editops(a, b).as_matching_blocks()
    return [(block.a + at, block.b + at) for block in blocks for at in range(block.size)]


def _copies(
    first: Sequence[object], second: Sequence[object], known: dict[int, int]
) -> dict[int, int]:
    ours = [at for at in range(len(first)) if at not in known]
    theirs = sorted(set(range(len(second))) - set(known.values()))
    kept = in_order([first[at] for at in ours], [second[at] for at in theirs])
    partners = known | {ours[a]: theirs[b] for a, b in kept}
    waiting: defaultdict[object, deque[int]] = defaultdict(deque)
    for at in sorted(set(theirs) - set(partners.values())):
        waiting[second[at]].append(at)
    for at in ours:
        if at not in partners and waiting.get(first[at]):
            partners[at] = waiting[first[at]].popleft()
    return partners


def _recut(first: Sequence[str], second: Sequence[str], links: Sequence[Link]) -> list[Link]:
    """Runs with the same wording, which a change of layout has cut at other places."""
    ours, theirs = _unlinked(len(first), len(second), links)
    by_opening = defaultdict(list)
    for at in sorted(theirs):
        by_opening[second[at].split(" ", 1)[0]].append(at)
    found = []
    for start in sorted(ours):
        rivals = (at for at in by_opening[first[start].split(" ", 1)[0]] if at in theirs)
        for other in rivals if start in ours else ():
            a, b, end, other_end = first[start], second[other], start + 1, other + 1
            while a != b and end - start < _LOOK_AHEAD:
                if b.startswith(a) and end in ours:
                    a, end = wording(f"{a} {first[end]}"), end + 1
                elif a.startswith(b) and other_end in theirs:
                    b, other_end = wording(f"{b} {second[other_end]}"), other_end + 1
                else:
                    break
            if a == b:
                found.append(link := Link(range(start, end), range(other, other_end), True))
                ours.difference_update(link.old)
                theirs.difference_update(link.new)
                break
    return found


class _Leftovers:
    """The sentences of one version that have no copy."""

    def __init__(self, texts: Sequence[str], places: set[int], vectors: Array) -> None:
        self.places, self.vectors = sorted(places), vectors
        self._row = {place: row for row, place in enumerate(self.places)}
        self.terms = {at: Counter(_terms(texts[at])) for at in places}

    def runs_with(self, place: int) -> Iterator[range]:
        for length in range(2, _MOST_PARTS + 1):
            runs = (range(start, start + length) for start in range(place - length + 1, place + 1))
            yield from (run for run in runs if all(at in self._row for at in run))

    def summed(self, run: range) -> tuple[Array, Counter[str]]:
        vectors = [self.vectors[self._row[at]] * self.terms[at].total() ** 0.5 for at in run]
        return unit_rows(np.sum(vectors, axis=0)), sum((self.terms[at] for at in run), Counter())

    def is_drawn_from(self, run: range, terms: Counter[str]) -> bool:
        """Whether each sentence of the run takes a fair share of its terms from these."""
        parts = (self.terms[at] for at in run)
        return all((its & terms).total() >= _LEAST_SHARED_BY_A_PART * its.total() for its in parts)


def _terms(sentence: str) -> list[str]:
    forms = [token.form for token in tokens_of(sentence)]
    return list(filter(None, map(term_of, forms))) or forms


def _edits(
    first: Sequence[str],
    second: Sequence[str],
    copies: Sequence[Link],
    encoder: Encoder,
    progress: Progress,
) -> list[Link]:
    free_old, free_new = _unlinked(len(first), len(second), copies)
    if not (free_old and free_new):
        return []
    texts = [*(first[at] for at in sorted(free_old)), *(second[at] for at in sorted(free_new))]
    vectors = embeddings(encoder, counted(texts, "Aligning", progress, len(texts)))
    old = _Leftovers(first, free_old, vectors[: len(free_old)])
    new = _Leftovers(second, free_new, vectors[len(free_old) :])
    ours = _neighbours([link.old for link in copies], old.places, len(first))
    theirs = _neighbours([link.new for link in copies], new.places, len(second))
    options: dict[Link, float] = {}
    for row, a in enumerate(old.places):
        cosines, is_in_place = new.vectors @ old.vectors[row], (theirs == ours[row]).any(axis=1)
        nearest = largest(cosines + _PLACE_BONUS * is_in_place, _CANDIDATES)
        least_in_place = np.interp(is_in_place.sum(), *_LEAST_IN_PLACE)
        for column in nearest.tolist():
            least = least_in_place if is_in_place[column] else _LEAST_ELSEWHERE
            if cosines[column] > least - _PLACE_BONUS:
                for link, likeness in _shapes(old, new, a, new.places[column]):
                    if likeness >= least:
                        options[link] = likeness + _PLACE_BONUS * is_in_place[column]
    links = []
    for link in sorted(options, key=lambda link: -options[link]):
        if free_old.issuperset(link.old) and free_new.issuperset(link.new):
            free_old.difference_update(link.old)
            free_new.difference_update(link.new)
            links.append(link)
    return links


def _shapes(old: _Leftovers, new: _Leftovers, a: int, b: int) -> Iterator[tuple[Link, float]]:
    """The two sentences as a pair, and as parts of a split or a join."""
    one, other = range(a, a + 1), range(b, b + 1)
    splits = [(one, run) for run in new.runs_with(b) if new.is_drawn_from(run, old.terms[a])]
    joins = [(run, other) for run in old.runs_with(a) if old.is_drawn_from(run, new.terms[b])]
    for ours, theirs in [(one, other), *splits, *joins]:
        (vector1, terms1), (vector2, terms2) = old.summed(ours), new.summed(theirs)
        shared = 2 * (terms1 & terms2).total() / (terms1.total() + terms2.total())
        likeness = (1 - _WORDS) * float(vector1 @ vector2) + _WORDS * shared
        yield Link(ours, theirs, False), likeness - _COST_OF_A_PART * (len(ours) + len(theirs) - 2)


def _neighbours(runs: Sequence[range], places: Sequence[int], count: int) -> Array:
    """(place, 2): which of the runs is before it and which after; -1 at an end of the document."""
    starts = np.array([-1, *(run.start for run in runs), count])
    numbers, order = np.array([-1, *range(len(runs)), -1]), np.argsort(starts)
    after = np.searchsorted(starts[order], places)
    return np.column_stack([numbers[order[after - 1]], numbers[order[after]]])


def _unlinked(old: int, new: int, links: Sequence[Link]) -> tuple[set[int], set[int]]:
    return (
        set(range(old)).difference(*(link.old for link in links)),
        set(range(new)).difference(*(link.new for link in links)),
    )
