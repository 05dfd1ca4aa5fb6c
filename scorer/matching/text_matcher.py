"""Finding the links between the texts of one list or two."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from indexer.arrays import Array
from indexer.progress import Progress
from indexer.threads import cached_property
from scorer.decision import THRESHOLD, Decision
from scorer.engine import Engine
from scorer.engine.results import IDENTICAL, Result, swapped
from scorer.files.lists import TextList
from scorer.limits import MAX_SCORE
from scorer.matching.copies import blank_warnings, copies_in
from scorer.matching.deduplication import Duplicate, StoredDuplicate
from scorer.matching.links import Links, firsts_of, links_of, row_pairs
from scorer.matching.matcher import Kinds
from scorer.matching.matches import Match, match_of
from scorer.matching.merging import find_duplicates
from scorer.matching.mining import rescored
from scorer.matching.neighbourhoods import Neighbourhoods, is_consulted
from scorer.matching.offers import Offer
from scorer.matching.options import SearchOptions
from scorer.matching.pairing import Found, find_pairs
from scorer.matching.resolving import groups_of, pairs_of
from scorer.matching.rulings import RowPair, Rulings
from scorer.matching.scored_pairs import is_copy_in_conflict
from scorer.matching.text_cut import FARTHEST, SOFTNESS, taught_threshold
from scorer.text.identity import identity


class TextMatcher:
    """Searches once. Each result after that is quick, whatever the decisions."""

    kinds = Kinds(Match, Duplicate, StoredDuplicate)

    def __init__(
        self,
        engine: Engine,
        lists: Sequence[TextList],
        options: SearchOptions,
        progress: Progress,
    ) -> None:
        self._neighbourhoods = None
        if is_consulted(engine.model.system, options):
            self._neighbourhoods = Neighbourhoods([text for its in lists for text in its.texts])
            engine = replace(engine, in_list=self._neighbourhoods)
        self.lists, self._engine, self._options, self._progress = lists, engine, options, progress
        self._results: dict[tuple[str, str], Result] = {}
        self._duplicates: dict[tuple[int, ...], Found] = {}

    def links(self, rulings: Rulings, one_to_one: bool) -> Links:
        threshold = self.threshold(rulings)
        found = self._found if threshold == self._options.threshold else self._near
        return self._links(found, self._copies, threshold, takes_doubts=False)

    def merges(self, rulings: Rulings, order: Array) -> Links:
        threshold, copies = self.threshold(rulings), copies_in(self.lists[0], order.tolist())
        found = self._duplicates_among(tuple(rows[0] for rows in copies), threshold)
        links = self._links(found, [copies], threshold, self._options.with_doubts)
        if not rulings:
            return links
        # The search passed over the pairs of a row that it dropped, which decisions may now keep.
        rows, firsts = np.arange(len(order)), [its[0] for its in copies]
        is_passed_over = groups_of(links, order=order).keepers != rows
        is_passed_over &= links.firsts[0] == rows
        while True:
            is_kept = groups_of(links, rulings.verdicts, order).keepers == rows
            if not len(freed := np.flatnonzero(is_kept & is_passed_over)):
                return links
            is_passed_over[freed] = False
            found = found._replace(results=self._partners(freed.tolist(), firsts) | found.results)
            links = self._links(found, [copies], threshold, self._options.with_doubts)

    def offers(self, rulings: Rulings) -> list[Offer]:
        offers, threshold = [], self.threshold(rulings)
        near = self._links(self._near, self._copies, self._least, takes_doubts=False)
        pairs = row_pairs(pairs_of(near).table)
        for (a, b), result in zip(pairs, self._scored(pairs), strict=True):
            chance = float(expit((result.score - threshold) / SOFTNESS))
            chance = 1.0 if result.score == MAX_SCORE else chance
            chance /= 1 if result.decide(0) is Decision.MATCH else 4
            offers.append(Offer(a, b, chance, 1 - 2 * abs(chance - 0.5)))
        return offers

    def threshold(self, rulings: Rulings) -> float:
        """Pairs in conflict are kept apart at any score, so they teach it nothing."""
        if not (self._options.is_cut_free and rulings):
            return self._options.threshold
        results = zip(self._scored([r[:2] for r in rulings.made]), rulings.made, strict=True)
        telling = [(r.score, its.is_same) for r, its in results if r.decide(0) is Decision.MATCH]
        return taught_threshold(THRESHOLD, [s for s, _ in telling], [same for _, same in telling])

    def cells(self, a: int, b: int) -> list[tuple[str, str, str]]:
        return [("text", self.lists[0].texts[a], self.lists[-1].texts[b])]

    def cut(self, rulings: Rulings, matches: Sequence[Match]) -> None:
        """Only records have one."""

    def describe(
        self, pairs: Sequence[RowPair], rulings: Rulings, *, are_joined: bool = False
    ) -> list[Match]:
        threshold, results = self.threshold(rulings), zip(pairs, self._scored(pairs), strict=True)
        matches = [match_of(self.lists, *pair, result, threshold) for pair, result in results]
        return [
            replace(match, decision=Decision.MATCH, reasons=())
            if rulings.verdicts.get(pair)
            else match
            for pair, match in zip(pairs, matches, strict=True)
        ]

    def _links(
        self, found: Found, copies: Sequence[list[list[int]]], threshold: float, takes_doubts: bool
    ) -> Links:
        is_strict = self._options.is_strict

        def recheck(pairs: Array) -> Array:
            rows = list(map(tuple, pairs.tolist()))
            results = self._scored(rows, replace(self._engine, model=found.model))
            return links_of(zip(rows, results, strict=True), threshold, takes_doubts, is_strict)

        moved = (
            f"The decisions moved the threshold to {threshold:g}. To stop that, give --threshold.",
        ) * (threshold != self._options.threshold)
        return Links(
            links_of(found.results.items(), threshold, takes_doubts, is_strict),
            [firsts_of(its, len(one.ids)) for its, one in zip(copies, self.lists, strict=True)],
            blank_warnings(self.lists) + found.warnings + moved,
            found.scored,
            recheck=recheck,
            is_strict=is_strict,
            points=self._neighbourhoods.points if self._neighbourhoods else None,
            near_copies=[
                pair
                for pair, result in found.results.items()
                if result.score < threshold and is_copy_in_conflict(*self._texts(*pair), result)
            ],
        )

    def _scored(self, pairs: Iterable[RowPair], engine: Engine | None = None) -> list[Result]:
        known, spelt = self._results, [self._texts(*pair) for pair in pairs]
        for first, second in set(spelt).difference(known):
            if (second, first) in known:
                known[first, second] = swapped(known[second, first])
            elif identity(first) == identity(second) != "":
                known[first, second] = IDENTICAL
        if new := [texts for texts in spelt if texts not in known]:
            known |= rescored(engine or self._engine, new)
        return [known[texts] for texts in spelt]

    def _texts(self, a: int, b: int) -> tuple[str, str]:
        return self.lists[0].texts[a], self.lists[-1].texts[b]

    def _duplicates_among(self, rows: tuple[int, ...], threshold: float) -> Found:
        """At a threshold that decisions have moved, the pairs of one wide search serve."""
        if threshold == self._options.threshold:
            if rows not in self._duplicates:
                self._duplicates[rows] = self._within(rows, self._options)
            return self._duplicates[rows]
        pairs = self._respelt(self._near, rows)
        return self._near._replace(results=dict(zip(pairs, self._scored(pairs), strict=True)))

    def _partners(self, rows: list[int], firsts: list[int]) -> dict[RowPair, Result]:
        """The pairs of these rows with any others, each in the order of `firsts`."""
        place = {row: at for at, row in enumerate(firsts)}
        if "_near" in vars(self):  # a review has them already, and must answer quickly
            pairs = [pair for pair in self._respelt(self._near, firsts) if set(pair) & set(rows)]
        else:
            options = replace(self._options, threshold=self._least, with_doubts=True)
            pairs = list(self._among([rows, firsts], options).results)
        pairs = [(a, b) if place[a] < place[b] else (b, a) for a, b in pairs if a != b]
        return dict(zip(pairs, self._scored(pairs), strict=True))

    def _respelt(self, found: Found, firsts: Sequence[int]) -> list[RowPair]:
        """The same pairs of texts, between the copies that are among `firsts`."""
        texts = self.lists[0].texts
        row_of = {identity(texts[row]): row for row in firsts}
        return [(row_of[identity(texts[a])], row_of[identity(texts[b])]) for a, b in found.results]

    def _within(self, rows: Sequence[int], options: SearchOptions) -> Found:
        texts = [self.lists[0].texts[row] for row in rows]
        return self._by_row(find_duplicates(self._engine, texts, options, self._progress), [rows])

    @cached_property
    def _copies(self) -> list[list[list[int]]]:
        return list(map(copies_in, self.lists))

    @property
    def _least(self) -> float:
        """From here up is all that is worth asking about, or that a moved threshold may take in."""
        return max(self._options.threshold - FARTHEST, 0)

    @cached_property
    def _near(self) -> Found:
        return self._search(self._least)

    @cached_property
    def _found(self) -> Found:
        return self._search(self._options.threshold)

    def _search(self, threshold: float) -> Found:
        options = replace(self._options, threshold=threshold, with_doubts=True)
        return self._among([[rows[0] for rows in copies] for copies in self._copies], options)

    def _among(self, sides: Sequence[Sequence[int]], options: SearchOptions) -> Found:
        """The pairs within some rows, or across some of the first list and some of the last."""
        lists = zip((self.lists[0], self.lists[-1]), sides, strict=False)
        texts = [[one.texts[row] for row in rows] for one, rows in lists]
        return self._by_row(find_pairs(self._engine, texts, options, self._progress), sides)

    def _by_row(self, found: Found, sides: Sequence[Sequence[int]]) -> Found:
        """Number the results by rows, and remember them."""
        results = {(sides[0][a], sides[-1][b]): its for (a, b), its in found.results.items()}
        self._results |= {self._texts(*pair): its for pair, its in results.items()}
        return found._replace(results=results)
