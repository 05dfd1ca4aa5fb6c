"""Matching the rows of one table or two, with or without a person's decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import expit

from indexer.arrays import Array
from indexer.progress import Progress
from scorer.encoders import embeddings
from scorer.engine import Engine
from scorer.engine.decision import Decision
from scorer.files.lists import TextList
from scorer.limits import MAX_SCORE
from scorer.matching.links import Links, firsts_of, link_table
from scorer.matching.matcher import Kinds
from scorer.matching.matches import Cut
from scorer.matching.offers import Offer
from scorer.matching.options import SearchOptions
from scorer.matching.resolving import across, groups_of
from scorer.matching.rulings import RowPair, Rulings
from scorer.records.conflicts import ConflictFinder
from scorer.records.cut import SURE, Mixture, fit_mixture
from scorer.records.evidence import EVERY_ROW, Compared, Evidence, Scope, unused_columns
from scorer.records.linking import average_linkage, best_partners, favourites, outermost
from scorer.records.results import RecordDuplicate, RecordMatch, StoredRecordDuplicate
from scorer.records.summary import described_cut
from scorer.records.swaps import Swaps
from scorer.records.teaching import taught

_NEIGHBOURS = {1: 30, 2: 12}
"""By the number of tables. Within one, a row may have dozens of duplicates."""
_AGREES = 0.5
_TIE = 0.02
_CLEAR_LEAD = 0.06
"""A best partner that leads by this is the true one of the two about three times in four."""
_ALIKE = 0.75


@dataclass(frozen=True)
class _View:
    """The candidates in the light of some decisions. Scores here run from 0 to 1."""

    rulings: Rulings
    weights: Array
    cut: float
    shift: float
    """How far the decisions have moved the cut."""
    scores: Array
    is_refused: Array


class RecordMatcher:
    """Compares the rows once. Each result after that is quick, whatever the decisions."""

    kinds = Kinds(RecordMatch, RecordDuplicate, StoredRecordDuplicate)

    def __init__(
        self,
        engine: Engine,
        lists: Sequence[TextList],
        options: SearchOptions,
        progress: Progress,
        scope: Scope = EVERY_ROW,
    ) -> None:
        self.lists, self._options, self._is_one = lists, options, len(lists) == 1
        usual = min(options.neighbours, _NEIGHBOURS[len(lists)])
        self._neighbours = options.neighbours if options.exhaustive else usual
        encode = partial(embeddings, engine.retriever)
        self._evidence = evidence = Evidence(lists, self._neighbours, scope, encode, progress)
        self._pairs, self._copies = evidence.candidates.pairs, evidence.copies
        self._are_stored = evidence.is_stored[self._pairs].all(axis=1)
        self._untaught = evidence.scores(evidence.candidates, evidence.weights)
        self._mixture = self._fit(np.zeros(len(self._pairs), bool))
        is_alike = self._untaught >= min(self._mixture.cut, _ALIKE)
        alike = self._pairs[is_alike]
        best = favourites(alike, self._untaught[is_alike])
        swaps = Swaps(evidence.fields, evidence.weights, alike, best)
        self._conflicts = ConflictFinder(engine, evidence.fields, swaps)
        is_swapped = is_alike.copy()
        is_swapped[is_alike] = swaps.conflicts(alike).any(axis=1)
        if is_swapped.any():  # they are neither partners nor usual strangers
            self._mixture = self._fit(is_swapped)
        self._last: _View | None = None

    def links(self, rulings: Rulings, one_to_one: bool) -> Links:
        view = self._view(rulings)
        above = np.flatnonzero((view.scores >= view.cut) & ~view.is_refused)
        held = self._in_conflict(above)
        free = np.setdiff1d(above, held)
        if one_to_one or not self._options.is_cut_free:
            return self._links(view, self._table(self._pairs[free], view.scores[free]), held)
        partners = np.array(self._partners(view, free), int).reshape(-1, 2)
        scores = self._evidence.scores(self._evidence.compare(partners), view.weights)
        return self._links(view, self._table(partners, scores), held)

    def merges(self, rulings: Rulings, order: Array) -> Links:
        view = self._view(rulings)
        above = np.flatnonzero((view.scores >= view.cut) & ~view.is_refused)
        return self._joins(
            view, above[:0] if self._options.with_doubts else self._in_conflict(above)
        )

    def offers(self, rulings: Rulings) -> list[Offer]:
        """Each row's best partner, above the cut or under it."""
        view = self._view(rulings)
        pairs, scores = self._pairs[~view.is_refused], view.scores[~view.is_refused]
        if self._is_one:
            joins = average_linkage(pairs, scores, len(self._copies), self._pairs[view.is_refused])
        else:
            joins = best_partners(pairs, scores, len(self._copies))
        chances = self._mixture.chance(joins.scores - view.shift)
        shares = self._shares(joins.scores, joins.rivals)
        # An answer near the cut settles one pair. One about a contested row settles its rival too.
        contested = 2 * (1 - shares) * self._mixture.chance(joins.rivals - view.shift)
        doubts = np.maximum(0.5 - np.abs(chances - 0.5), contested)
        right = chances * self._shares(joins.scores, joins.rivals, _CLEAR_LEAD)
        figures = np.column_stack([right, doubts, chances - right]).tolist()
        return [
            Offer(*self._rows(*p)[0], *its) for p, its in zip(joins.pairs, figures, strict=True)
        ]

    def threshold(self, rulings: Rulings) -> float:
        return self._threshold(self._view(rulings))

    def unused_in_first(self) -> tuple[str, ...]:
        """A warning, if the first table has columns that are not compared."""
        return tuple(unused_columns(self.lists[0], self._evidence.pairings, 0))

    def cells(self, a: int, b: int) -> list[tuple[str, str, str]]:
        """Each field's name, and what the two rows have in it."""
        return [
            (
                str(pairing),
                self.lists[0].joined(a, pairing.left),
                self.lists[-1].joined(b, pairing.right),
            )
            for pairing in self._evidence.pairings
        ]

    def describe(
        self, pairs: Sequence[RowPair], rulings: Rulings, *, are_joined: bool = False
    ) -> list[RecordMatch]:
        """`are_joined` says that each pair is in one group, whatever its own score."""
        view, left, right = self._view(rulings), self.lists[0], self.lists[-1]
        compared, is_known = self._compare(pairs)
        scores = self._evidence.scores(compared, view.weights)
        scores[compared.pairs[:, 0] == compared.pairs[:, 1]] = 1
        conflicts = self._conflicts.find(compared.pairs, compared.agreements)
        chances = np.where(scores == 1, 1, self._mixture.chance(scores - view.shift))
        known = zip(scores.tolist(), chances.tolist(), compared.agreements, conflicts, strict=True)
        names, described = [field.name for field in self._evidence.fields], []
        for (a, b), has_records in zip(pairs, is_known, strict=True):
            score, chance, agreements, found = next(known) if has_records else (0.0, 0.0, [], ())
            agreement = {
                name: round(float(value), 3)
                for name, value in zip(names, agreements, strict=False)
                if not np.isnan(value)
            }
            verdict = rulings.verdicts.get((min(a, b), max(a, b)) if self._is_one else (a, b))
            decision = Decision.CONFLICT if found and not are_joined else Decision.MATCH
            if verdict is not None:
                decision, chance = Decision.MATCH if verdict else Decision.DIFFERENT, float(verdict)
            described.append(
                RecordMatch(
                    left.ids[a],
                    right.ids[b],
                    score * MAX_SCORE,
                    left.texts[a],
                    right.texts[b],
                    found,
                    (),
                    decision,
                    agreed=tuple(name for name, value in agreement.items() if value >= _AGREES),
                    differed=tuple(name for name, value in agreement.items() if value < _AGREES),
                    agreement=agreement,
                    confidence=round(chance, 3),
                )
            )
        return described

    def _fit(self, is_left_out: Array) -> Mixture:
        pairs, scores = self._pairs[~is_left_out], self._untaught[~is_left_out]
        if not self._is_one:
            joins = best_partners(pairs, scores, len(self._copies))
            return fit_mixture(joins.scores, joins.rivals)
        joins = average_linkage(pairs, scores, len(self._copies), self._pairs[is_left_out])
        # A collection has lost its duplicates, so only the new rows show how common those are.
        is_new = ~self._evidence.is_stored[joins.pairs[:, 1]]
        rivals = np.minimum(joins.rivals, joins.scores)[outermost(joins)]
        return fit_mixture(
            joins.scores[is_new], rivals, 1 - max(len(rivals), 1) / max(len(is_new), 1)
        )

    def _view(self, rulings: Rulings) -> _View:
        if self._last and self._last.rulings is rulings:
            return self._last
        evidence, chosen = self._evidence, self._mixture.cut
        weights, cut = evidence.weights, chosen
        compared, is_known = self._compare([ruling[:2] for ruling in rulings.made])
        if is_known.any():
            is_same = np.array([ruling.is_same for ruling in rulings.made])[is_known]
            scores_with = partial(evidence.scores, compared)
            rivals = np.array([self._rival(a, b) for a, b in compared.pairs])
            shares = self._shares(scores_with(weights), rivals)
            weights, cut = taught(scores_with, is_same, shares, weights, self._mixture)
        refused = evidence.records([pair for pair, same in rulings.verdicts.items() if not same])
        refused = refused[np.array([self._are_all_apart(a, b, rulings) for a, b in refused], bool)]
        key = np.array([len(self._copies), 1])
        self._last = _View(
            rulings,
            weights,
            cut if self._options.is_cut_free else self._options.threshold / MAX_SCORE,
            cut - chosen,
            evidence.scores(evidence.candidates, weights),
            np.isin(self._pairs @ key, np.sort(refused) @ key) | self._are_stored,
        )
        return self._last

    def _rival(self, a: int, b: int) -> float:
        return float(
            self._untaught[(self._pairs[:, 0] == a) ^ (self._pairs[:, 1] == b)].max(initial=0)
        )

    def _shares(self, scores: Array, rivals: Array, lead: float = _TIE) -> Array:
        """Across two tables, a pair with an equal rival has half the chance that it would alone."""
        return np.ones(len(scores)) if self._is_one else expit((scores - rivals) / lead)

    def _are_all_apart(self, a: int, b: int, rulings: Rulings) -> bool:
        return min(a, b) >= 0 and not any(rulings.verdicts.get(p, True) for p in self._rows(a, b))

    def _compare(self, pairs: Sequence[RowPair]) -> tuple[Compared, Array]:
        """Of the pairs in which neither row is blank, and which those are."""
        records = self._evidence.records(pairs)
        is_known: Array = records.min(axis=1) >= 0
        return self._evidence.compare(records[is_known]), is_known

    def _rows(self, a: int, b: int) -> list[RowPair]:
        pairs = across(self._copies[a], self._copies[b])
        return [(min(pair), max(pair)) for pair in pairs] if self._is_one else list(pairs)

    def _in_conflict(self, candidates: Array) -> Array:
        pairs, agreements, *_ = self._evidence.candidates
        found = self._conflicts.find(pairs[candidates], agreements[candidates])
        held: Array = candidates[np.array(list(map(bool, found)), bool)]
        return held

    def _partners(self, view: _View, above: Array) -> list[tuple[int, int]]:
        """A chosen cut is for best partners, so a lesser partner does not count by passing it."""
        pairs, scores = self._pairs[above], view.scores[above]
        if self._is_one:
            held = self._in_conflict(np.flatnonzero(view.scores >= view.cut))
            groups: dict[int, set[int]] = {}
            keepers = groups_of(self._joins(view, held), view.rulings.verdicts).keepers.tolist()
            for kept, record in zip(keepers, self._evidence.record_of[0], strict=True):
                groups.setdefault(kept, set()).add(int(record))
            return [p for g in groups.values() for p in combinations(sorted(g - {-1}), 2)]
        best = np.zeros(len(self._copies))
        np.maximum.at(best, pairs.ravel(), scores.repeat(2))
        is_best = scores[:, None] >= best[pairs] - _TIE
        is_sure = self._mixture.chance(scores - view.shift) >= SURE
        return list(map(tuple, pairs[is_best.all(axis=1) | is_best.any(axis=1) & is_sure]))

    def _joins(self, view: _View, held: Array) -> Links:
        apart = np.concatenate([self._pairs[held], self._pairs[view.is_refused]])
        joins = average_linkage(self._pairs, view.scores, len(self._copies), apart, view.cut)
        return self._links(view, self._table(joins.pairs, joins.scores), held, are_joins=True)

    def _links(self, view: _View, table: Array, held: Array, are_joins: bool = False) -> Links:
        firsts = [
            firsts_of((self._copies[record] for record in records), len(texts.ids))
            for records, texts in zip(self._evidence.sides, self.lists, strict=True)
        ]
        return Links(
            np.concatenate(
                [table, self._table(self._pairs[held], view.scores[held], is_held=True)]
            ),
            firsts,
            self._warnings(view),
            len(self._pairs),
            are_joins,
            # A pair just over the cut is a toss-up, and two such must not outbid a sure one.
            toss_up=view.cut * MAX_SCORE,
        )

    def _table(self, pairs: Array, scores: Array, is_held: bool = False) -> Array:
        first_rows = np.array([rows[0] for rows in self._copies], int)
        return link_table(first_rows[pairs], scores * MAX_SCORE, is_held)

    def _threshold(self, view: _View) -> float:
        is_free = self._options.is_cut_free
        return round(view.cut * MAX_SCORE, 4) if is_free else self._options.threshold

    def _warnings(self, view: _View) -> tuple[str, ...]:
        warnings = self._evidence.warnings
        above = np.bincount(self._pairs[view.scores >= view.cut].ravel())
        crowded = np.count_nonzero(above >= self._neighbours)
        if crowded and not self._options.is_cut_free and self._neighbours < len(self._copies):
            warnings += (
                f"Rows that reach the threshold with {self._neighbours:,} others or more, so that "
                f"some pairs may be missing: {crowded:,}. Add --exhaustive."
                " If that is not enough, raise --neighbours.",
            )
        return warnings

    def cut(self, rulings: Rulings, matches: Sequence[RecordMatch]) -> Cut:
        view = self._view(rulings)
        return described_cut(
            self._threshold(view),
            self._options.is_cut_free,
            self._mixture,
            dict(zip(self._evidence.fields, view.weights.tolist(), strict=True)),
            [match.confidence for match in matches],
            len(view.rulings),
        )
