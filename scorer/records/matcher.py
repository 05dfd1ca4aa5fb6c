"""Matching the rows of one table or two, with or without a person's decisions."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress
from scorer.decision import Decision, Reason, Relation
from scorer.encoders import embeddings
from scorer.engine import Engine
from scorer.files.lists import TextList
from scorer.limits import MAX_SCORE
from scorer.matching.links import BLANK, Links, link_table
from scorer.matching.matcher import Kinds
from scorer.matching.matches import Cut
from scorer.matching.offers import Offer
from scorer.matching.options import SearchOptions
from scorer.matching.resolving import across
from scorer.matching.rulings import RowPair, Rulings
from scorer.records.candidates import candidates
from scorer.records.conflicts import ConflictFinder
from scorer.records.evidence import Evidence
from scorer.records.model import fit
from scorer.records.outcome import Outcome
from scorer.records.records import EVERY_ROW, NONE, Records, Scope, unused_columns
from scorer.records.relations import relations
from scorer.records.results import RecordDuplicate, RecordMatch, StoredRecordDuplicate
from scorer.records.spreading import Spread, on_every_core
from scorer.records.summary import ColumnRole, column_roles, described_cut
from scorer.records.teaching import taught

_NEIGHBOURS = {1: 30, 2: 12}
"""By the number of tables. Within one, a row may have dozens of duplicates."""
_AGREES = 0.5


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
        spread: Spread | None = None,
    ) -> None:
        """Without a `spread`, the work on a long table is shared among this machine's cores."""
        self.lists, self._options, self._spread = lists, options, spread
        self._engine, self._progress, self._scope = engine, progress, scope
        self._roles: Mapping[str, str] | None = None

    def _fit(self, rulings: Rulings) -> None:
        """On first use, and again whenever a person gives a column another role."""
        engine, options, scope = self._engine, self._options, self._scope
        lists, self._roles = list(map(rulings.with_roles, self.lists)), None
        usual = min(options.neighbours, _NEIGHBOURS[len(lists)])
        self._neighbours = options.neighbours if options.exhaustive else usual
        here = on_every_core(sum(len(texts.ids) for texts in lists), self._progress)
        with nullcontext(self._spread) if self._spread else here as spread:
            encode = partial(embeddings, engine.retriever)
            self._records = records = Records(lists, scope, encode, spread)
            self._evidence = evidence = Evidence(records)
            if scope.pairs is None:
                pairs = candidates(records, evidence, self._neighbours, options, spread)
            else:
                pairs = records.of_rows(scope.pairs)
            self._candidates = evidence.compare(records.distinct(pairs), spread)
        self._model = fit(records, evidence, self._candidates)
        self._conflicts = ConflictFinder(engine, records, self._model.roles)
        self._last: tuple[Rulings, Outcome] | None = None
        self._roles = rulings.roles

    def links(self, rulings: Rulings, one_to_one: bool) -> Links:
        outcome = self._outcome(rulings)
        is_every = one_to_one or not self._options.is_cut_free
        if self._options.is_strict:
            return self._strict_links(outcome)
        return self._links(outcome, *(outcome.matches() if is_every else outcome.partners()))

    def merges(self, rulings: Rulings, order: Array) -> Links:
        outcome = self._outcome(rulings)
        if self._options.is_strict:
            return self._strict_links(outcome)
        joins = outcome.groups(with_doubts=self._options.with_doubts)
        return self._links(outcome, joins.pairs, joins.scores, are_joins=True)

    def offers(self, rulings: Rulings) -> list[Offer]:
        pairs, figures = self._outcome(rulings).offers()
        rows = self._records.first_rows[pairs].tolist()
        return [Offer(*pair, *its) for pair, its in zip(rows, figures.tolist(), strict=True)]

    def threshold(self, rulings: Rulings) -> float:
        if self._options.is_cut_free:
            return round(self._outcome(rulings).cut * MAX_SCORE, 4)
        return self._options.threshold

    def cut(self, rulings: Rulings, matches: Sequence[RecordMatch]) -> Cut:
        outcome, chances = self._outcome(rulings), [match.confidence for match in matches]
        held = outcome.unsettled().tolist()
        settings = outcome.weights, self.threshold(rulings), self._options.is_cut_free
        return described_cut(self._records, self._model, *settings, held, chances, len(rulings))

    def columns(self, rulings: Rulings) -> list[ColumnRole]:
        held = self._outcome(rulings).unsettled().tolist()
        return list(column_roles(self._records, self._model, held))

    def unused_in_first(self) -> tuple[str, ...]:
        """A warning, if the first table has columns that are not compared."""
        return tuple(unused_columns(self.lists[0], self._records.pairings, 0))

    def cells(self, a: int, b: int) -> list[tuple[str, str, str]]:
        """Each field's name, and what the two rows have in it."""
        left, right = self.lists[0], self.lists[-1]
        return [
            (str(pairing), left.joined(a, pairing.left), right.joined(b, pairing.right))
            for pairing in self._records.pairings
        ]

    def describe(
        self, pairs: Sequence[RowPair], rulings: Rulings, *, are_joined: bool = False
    ) -> list[RecordMatch]:
        """`are_joined` says that each pair is in one group, whatever its own score."""
        outcome = self._outcome(rulings)
        left, right, records = self.lists[0], self.lists[-1], self._records.of_rows(pairs)
        is_known = (records != NONE).all(axis=1)
        compared = self._evidence.compare(records[is_known])
        known = outcome.judged(compared)
        related = iter(relations(self._records.fields, records[is_known], compared.levels))
        names, described = [field.name for field in self._records.fields], []
        for (a, b), has_records in zip(pairs, is_known, strict=True):
            score, chance, agreements, found, is_match = (
                next(known) if has_records else (0.0, 0.0, [], (), False)
            )
            agreement = {
                name: round(value, 3)
                for name, value in zip(names, agreements, strict=False)
                if value == value  # leaves out NaN, which stands for a blank
            }
            decision = Decision.CONFLICT if found else Decision.DIFFERENT
            decision = Decision.MATCH if is_match or are_joined else decision
            verdict = rulings.verdicts.get((a, b) if self.lists[1:] else (min(a, b), max(a, b)))
            if verdict is not None:
                decision, chance = Decision.MATCH if verdict else Decision.DIFFERENT, float(verdict)
            relation = next(related) if has_records else Relation.DIFFERENT
            reasons = [Reason(its.kind, its.span1, its.span2) for its in found]
            if decision is Decision.MATCH:
                reasons = []
            else:
                relation = Relation.CONFLICT if found else Relation.DIFFERENT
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
                    relation=relation,
                    reasons=tuple(reasons),
                    agreed=tuple(name for name, value in agreement.items() if value >= _AGREES),
                    differed=tuple(name for name, value in agreement.items() if value < _AGREES),
                    agreement=agreement,
                    confidence=round(chance, 3),
                )
            )
        return described

    def _outcome(self, rulings: Rulings) -> Outcome:
        if self._roles != rulings.roles:
            self._fit(rulings)
        if self._last and self._last[0] is rulings:
            return self._last[1]
        weights, chosen = self._taught(rulings)
        pairs = self._candidates.pairs
        is_refused = np.isin(
            self._records.keys(pairs), self._records.keys(np.sort(self._refused(rulings)))
        )
        outcome = Outcome(
            self._records,
            self._evidence,
            self._candidates,
            self._model,
            self._conflicts,
            weights,
            chosen,
            None if self._options.is_cut_free else self._options.threshold / MAX_SCORE,
            is_refused | self._records.is_stored[pairs].all(axis=1),
        )
        self._last = rulings, outcome
        return outcome

    def _taught(self, rulings: Rulings) -> tuple[Array, float]:
        model, decided = self._model, self._records.of_rows([ruling[:2] for ruling in rulings.made])
        is_known = (decided != NONE).all(axis=1)
        if not is_known.any():
            return model.weights, model.mixture.cut
        is_same = np.array([ruling.is_same for ruling in rulings.made])[is_known]
        pairs, scores = (
            self._candidates.pairs,
            self._evidence.scores(self._candidates, model.weights),
        )
        rivals = np.array(
            [scores[(pairs[:, 0] == a) ^ (pairs[:, 1] == b)].max(initial=0) for a, b in decided]
        )
        scores_with = partial(self._evidence.scores, self._evidence.compare(decided[is_known]))
        rivals = rivals[is_known] * bool(self.lists[1:])
        return taught(scores_with, is_same, rivals, model.weights, model.mixture)

    def _refused(self, rulings: Rulings) -> Array:
        """The pairs of records that a person has called different, in all their copies."""

        def is_refused(a: int, b: int) -> bool:
            rows = across(self._records.rows(a), self._records.rows(b))
            pairs = rows if self.lists[1:] else ((min(pair), max(pair)) for pair in rows)
            return not any(rulings.verdicts.get(pair, True) for pair in pairs)

        parted = self._records.of_rows(
            [p for p, is_same in rulings.verdicts.items() if not is_same]
        )
        parted = np.unique(parted[(parted != NONE).all(axis=1)], axis=0)
        return np.compress(np.array([is_refused(a, b) for a, b in parted], bool), parted, axis=0)

    def _links(
        self, outcome: Outcome, pairs: Array, scores: Array, are_joins: bool = False
    ) -> Links:
        first_rows, (held, held_scores) = self._records.first_rows, outcome.held()
        tables = [link_table(first_rows[pairs], scores * MAX_SCORE)]
        if not (are_joins and self._options.with_doubts):
            tables.append(link_table(first_rows[held], held_scores * MAX_SCORE, is_held=True))
        return Links(
            np.concatenate(tables),
            [np.append(first_rows, BLANK)[records] for records in self._records.record_of],
            self._records.warnings + self._crowding(outcome),
            len(self._candidates.pairs),
            are_joins,
            # In a one-to-one assignment, two pairs just over the cut must not beat one sure pair.
            toss_up=outcome.cut * MAX_SCORE,
        )

    def _strict_links(self, outcome: Outcome) -> Links:
        """The matches, with those held back whose records differ in any cell."""
        pairs, scores = outcome.matches()
        related = relations(self._records.fields, pairs, self._evidence.compare(pairs).levels)
        links = self._links(outcome, pairs, scores)
        is_loose = np.array([relation is not Relation.SAME for relation in related], bool)
        for flag in ("is_held", "has_doubts"):
            links.table[flag][: len(pairs)] = is_loose
        return replace(links, is_strict=True)

    def _crowding(self, outcome: Outcome) -> tuple[str, ...]:
        above = np.bincount(self._candidates.pairs[outcome.scores >= outcome.cut].ravel())
        crowded = np.count_nonzero(above >= self._neighbours)
        if self._options.is_cut_free or not crowded or self._neighbours >= len(self._records):
            return ()
        return (
            f"Rows that reach the threshold with {self._neighbours:,} others or more, so that "
            f"some pairs may be missing: {crowded:,}. Add --exhaustive."
            " If that is not enough, raise --neighbours.",
        )
