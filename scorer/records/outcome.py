"""Which candidates are matches, at one set of weights and one cut. Scores here run from 0 to 1."""

from collections.abc import Iterator
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.arrays import Array
from indexer.threads import cached_property
from scorer.decision import Conflict
from scorer.records.conflicts import ConflictFinder, of_whole_cells
from scorer.records.cut import LOWEST, SURE, TIE, share_against
from scorer.records.evidence import Compared, Evidence
from scorer.records.linking import Joins, average_linkage, best_two, favourites
from scorer.records.model import TableModel
from scorer.records.records import Records
from scorer.records.roles import RELATED

_CLEAR_LEAD = 0.06
"""A best partner that leads by this is the true one of the two about three times in four."""


class Judged(NamedTuple):
    score: float
    confidence: float
    agreements: list[float]
    conflicts: tuple[Conflict, ...]
    is_match: bool


class Outcome:
    def __init__(
        self,
        records: Records,
        evidence: Evidence,
        candidates: Compared,
        model: TableModel,
        conflicts: ConflictFinder,
        weights: Array,
        chosen_cut: float,
        given_cut: float | None,
        is_refused: Array,
    ) -> None:
        self._records, self._evidence, self._conflicts = records, evidence, conflicts
        self._pairs, self._mixture, self._is_one = (
            candidates.pairs,
            model.mixture,
            not records.sides[1:],
        )
        self._shift, self._is_refused = chosen_cut - model.mixture.cut, is_refused
        self.weights, self.cut = weights, chosen_cut if given_cut is None else given_cut
        self.scores = evidence.scores(candidates, weights)
        self._roles, self._levels = model.roles, candidates.levels
        self._is_parted = model.roles.parts(candidates.levels)
        # A pair that a column tells apart is reported as held only if the user gave a threshold.
        is_listed = ~is_refused & ~(self._is_parted & (given_cut is None))
        above = np.flatnonzero((self.scores >= self.cut) & is_listed)
        found = zip(above.tolist(), conflicts.find(candidates.only(above)), strict=True)
        self._held = {pair: by_field for pair, by_field in found if by_field}
        self._is_match = np.zeros(len(self.scores), bool)
        self._is_match[above] = True
        self._is_match[list(self._held)] = False
        self._ambiguous = self._find_ambiguous()
        is_ambiguous = self._is_match & np.isin(self._pairs, list(self._ambiguous)).any(axis=1)
        self._held |= {pair: {} for pair in np.flatnonzero(is_ambiguous).tolist()}
        self._is_match &= ~is_ambiguous

    def matches(self) -> tuple[Array, Array]:
        """(pair, side) records, and their scores."""
        return self._pairs[self._is_match], self.scores[self._is_match]

    def held(self) -> tuple[Array, Array]:
        return self._pairs[list(self._held)], self.scores[list(self._held)]

    def unsettled(self) -> Array:
        """For each field, how many alike pairs it keeps apart only for lack of evidence."""
        pairs, scores, roles = self._pairs, self.scores, self._roles
        best = favourites(pairs, scores)
        is_open = ~(self._is_match | self._is_parted | self._is_refused)[best]
        if self._is_one:
            is_open &= np.not_equal(*self._group_of[pairs[best]].T)
        best = best[is_open & (scores[best] >= min(self.cut, RELATED))]
        counted, naming = roles.counted(self._levels[best]), self._records.naming
        if self._records.has_names:
            # No option would merge rows whose names are what keeps them under the cut.
            counted = counted[~counted[:, naming] | (scores[best] >= self.cut)]
        counts: Array = counted.sum(axis=0)
        return counts

    def partners(self) -> tuple[Array, Array]:
        """The pairs to list. The cut was chosen for best partners, so runners-up are left out."""
        if self._is_one:
            order = np.argsort(self._group_of, kind="stable")
            groups = np.split(order, np.flatnonzero(np.diff(self._group_of[order])) + 1)
            within = [pair for its in groups if len(its) > 1 for pair in combinations(its, 2)]
            compared = self._evidence.compare(np.array(within, int).reshape(-1, 2))
            return compared.pairs, self._evidence.scores(compared, self.weights)
        pairs, scores = self.matches()
        best = np.zeros(len(self._records))
        np.maximum.at(best, pairs.ravel(), scores.repeat(2))
        is_best = scores[:, None] >= best[pairs] - TIE
        is_listed = is_best.all(axis=1) | is_best.any(axis=1) & (self._chance(scores) >= SURE)
        is_listed |= is_best[:, 0] & self._records.is_lookup
        return pairs[is_listed], scores[is_listed]

    def groups(self, with_doubts: bool = False) -> Joins:
        return self._linkage(self.cut, with_doubts) if with_doubts else self._joins

    def offers(self) -> tuple[Array, Array]:
        """Each row's best partner, above the cut or under it, and the figures of an `Offer`."""
        if self._is_one:
            joins = self._linkage(LOWEST, with_doubts=True)
        else:
            is_open = ~self._is_refused & ~self._is_parted
            joins = self._records.partners(self._pairs[is_open], self.scores[is_open])
        rivals = joins.rivals * (not self._is_one)
        chances = self._chance(joins.scores)
        # A reviewer's answer is worth most near the cut, or where it settles a close rival too.
        contested = 2 * (1 - share_against(joins.scores, rivals)) * self._chance(rivals)
        doubts = np.maximum(0.5 - np.abs(chances - 0.5), contested)
        right = chances * share_against(joins.scores, rivals, _CLEAR_LEAD)
        return joins.pairs, np.column_stack([right, doubts, chances - right])

    def judged(self, compared: Compared) -> Iterator[Judged]:
        """Any pairs of records, whether or not they were candidates."""
        pairs, scores = compared.pairs, self._evidence.scores(compared, self.weights)
        are_copies = np.equal(*pairs.T)
        scores[are_copies] = 1
        found = [tuple(chain(*by_field.values())) for by_field in self._conflicts.find(compared)]
        found = [
            () if a == b else its or self._ambiguous.get(a) or self._ambiguous.get(b) or ()
            for its, (a, b) in zip(found, pairs.tolist(), strict=True)
        ]
        is_free = np.array([not its for its in found], bool)
        is_match, chances = is_free & (scores >= self.cut), self._chance(scores)
        if self._is_one:
            is_match |= np.equal(*self._group_of[pairs].T)
        else:
            chances *= share_against(scores, self._rivals(pairs))
        chances = np.where(are_copies, 1, np.where(is_free, chances, np.minimum(chances, 0.5)))
        columns = scores.tolist(), chances.tolist(), compared.agreements.tolist(), found
        return map(Judged, *columns, is_match.tolist())

    def _chance(self, scores: Array) -> Array:
        return self._mixture.chance(scores - self._shift)

    def _rivals(self, pairs: Array) -> Array:
        """For each pair, the best score that one of its rows has with another partner."""
        joins, records = self._records.partners(*self.matches()), self._records
        best, runner_up, partner = np.zeros((3, len(records)))
        for side in (0,) if records.is_lookup else (0, 1):
            own, other = joins.pairs[:, side], joins.pairs[:, 1 - side]
            best[own], runner_up[own], partner[own] = (
                joins.scores,
                joins.rivals,
                records.things[other],
            )
        is_partner = partner[pairs] == records.things[pairs[:, ::-1]]
        found: Array = np.where(is_partner, runner_up[pairs], best[pairs]).max(axis=1, initial=0)
        return found

    def _find_ambiguous(self) -> dict[int, tuple[Conflict, ...]]:
        """The records that match two conflicting ones equally well, and so are merged with neither.

        "J. Smith" fits both "John Smith" and "Jane Smith".
        """
        pairs, scores = self.matches()
        if not self._records.is_lookup:
            pairs, scores = np.concatenate([pairs, pairs[:, ::-1]]), np.tile(scores, 2)
        best, second = best_two(pairs, scores, self._records.things)
        is_tied = (second >= 0) & (scores[best] - scores[second] < TIE)
        best, rivals = best[is_tied], np.column_stack([pairs[best, 1], pairs[second, 1]])[is_tied]
        ambiguous: dict[int, tuple[Conflict, ...]] = {}
        between = self._conflicts.find(self._evidence.compare(rivals))
        for record, two, by_field in zip(pairs[best, 0].tolist(), rivals, between, strict=True):
            for at in by_field:
                field = self._records.fields[at]
                cells = field.text(two[0]), field.text(two[1])
                if len(field.text(record)) < min(map(len, cells)):
                    ambiguous[record] = (of_whole_cells("fits both", cells),)
        return ambiguous

    def _linkage(self, least: float, with_doubts: bool) -> Joins:
        scores = self.scores.copy()
        if not with_doubts:
            scores[list(self._held)] = 0
            scores[[pair for pair, its in self._held.items() if _is_contradiction(its)]] = -np.inf
        scores[self._is_refused | self._is_parted] = -np.inf
        return average_linkage(self._pairs, scores, len(self._records), least)

    @cached_property
    def _joins(self) -> Joins:
        return self._linkage(self.cut, with_doubts=False)

    @cached_property
    def _group_of(self) -> Array:
        size, (a, b) = len(self._records), self._joins.pairs.T
        graph = coo_array((np.ones(len(a)), (a, b)), shape=(size, size))
        groups: Array = connected_components(graph, directed=False)[1]
        return groups


def _is_contradiction(by_field: dict[int, tuple[Conflict, ...]]) -> bool:
    """Two rows that differ in a value may be grouped by way of others, but not these."""
    return any(found.kind != "value" for its in by_field.values() for found in its)
