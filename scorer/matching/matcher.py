"""Matching one list of texts or two, with or without a person's decisions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from scipy.special import expit

from indexer.progress import Progress
from indexer.threads import cached_property
from scorer.engine import Engine
from scorer.engine.decision import THRESHOLD, Decision
from scorer.engine.results import IDENTICAL, Result, swapped
from scorer.files.lists import TextList
from scorer.limits import MAX_SCORE
from scorer.matching.assignment import one_partner_each
from scorer.matching.copies import copies_in
from scorer.matching.deduplication import Deduplication, Duplicate
from scorer.matching.matches import Match, Matches, match_of
from scorer.matching.merging import deduplicate
from scorer.matching.offers import Offer
from scorer.matching.options import SearchOptions
from scorer.matching.pairing import Found, find_pairs
from scorer.matching.rulings import RowPair, Rulings
from scorer.matching.text_cut import FARTHEST, SOFTNESS, taught_threshold


class TextMatcher:
    """Searches once. Each result after that is quick, whatever the decisions."""

    def __init__(
        self,
        engine: Engine,
        lists: Sequence[TextList],
        options: SearchOptions,
        progress: Progress,
    ) -> None:
        self.lists, self._engine, self._options, self._progress = lists, engine, options, progress
        self._results: dict[RowPair, Result] = {}

    def matches(self, rulings: Rulings, one_to_one: bool) -> Matches:
        threshold = self.threshold(rulings)
        search = self._found if threshold == self._options.threshold else self._near
        found = {pair: r for pair, r in search.results.items() if r.score >= threshold}
        _, scored, warnings, left_out = search
        warnings += self._moved(threshold)
        pairs = {pair for pair in found if rulings.verdicts.get(pair, True)}.union(rulings.same)
        if one_to_one:
            edges = [(a, b, result.score) for (a, b), result in found.items()]
            pairs = one_partner_each(edges, rulings, len(self.lists) == 1)
        elif left_out:
            warnings += (left_out,)
        matches = self.describe(sorted(pairs), rulings)
        matches.sort(key=lambda match: -round(match.score, 4))
        return Matches(tuple(matches), scored, warnings + rulings.warnings, self.lists)

    def deduplication(self, rulings: Rulings) -> Deduplication:
        result, (texts,) = self._deduplicated(self.threshold(rulings)), self.lists
        if rulings:
            row_of = {key: row for row, key in enumerate(texts.ids)}
            ranked = sorted(result.dropped, key=lambda duplicate: -duplicate.score)
            links = {(row_of[d.id], row_of[d.kept]): d for d in ranked}
            copies = [pair for rows in copies_in(texts) for pair in pairwise(rows)]
            keepers = rulings.keepers([*copies, *links])
            dropped = [(row, kept) for row, kept in enumerate(keepers) if row != kept]
            new = [pair for pair in dropped if pair not in links]
            for pair, m in zip(new, self.describe(new, rulings), strict=True):
                links[pair] = Duplicate(m.left, m.right, m.score, m.text1, m.text2, m.conflicts)
            held = {(row_of[match.left], row_of[match.right]): match for match in result.held}
            result = replace(
                result,
                kept=tuple(key for row, key in enumerate(texts.ids) if keepers[row] == row),
                dropped=tuple(links[pair] for pair in dropped),
                held=tuple(match for pair, match in held.items() if pair not in rulings.verdicts),
            )
        held_back = Deduplication.held_warnings(len(result.held))
        warnings = result.warnings + self._moved(result.threshold) + held_back + rulings.warnings
        return replace(result, warnings=warnings)

    def offers(self, rulings: Rulings) -> list[Offer]:
        offers, threshold = [], self.threshold(rulings)
        for (a, b), result in self._near.results.items():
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

    def describe(self, pairs: Sequence[RowPair], rulings: Rulings) -> list[Match]:
        threshold, results = self.threshold(rulings), zip(pairs, self._scored(pairs), strict=True)
        matches = [match_of(self.lists, *pair, result, threshold) for pair, result in results]
        return [
            replace(match, decision=Decision.MATCH) if rulings.verdicts.get(pair) else match
            for pair, match in zip(pairs, matches, strict=True)
        ]

    def _scored(self, pairs: Sequence[RowPair]) -> list[Result]:
        left, right = self.lists[0], self.lists[-1]
        new = [pair for pair in pairs if pair not in self._results]
        results = self._engine.results([(left.texts[a], right.texts[b]) for a, b in new])
        self._results.update(zip(new, results if new else (), strict=True))
        return [self._results[pair] for pair in pairs]

    def _moved(self, threshold: float) -> tuple[str, ...]:
        usual = self._options.threshold
        said = (
            f"The decisions moved the threshold to {threshold:g}. To stop that, give --threshold."
        )
        return (said,) * (threshold != usual)

    def _deduplicated(self, threshold: float) -> Deduplication:
        """At a threshold that decisions have moved, the pairs of one wide search serve."""
        if threshold == self._options.threshold:
            return self._deduplication
        (texts,), near = self.lists, self._near
        options = replace(self._options, threshold=threshold)
        copies = {(rows[0], row): IDENTICAL for rows in copies_in(texts) for row in rows[1:]}
        found = {pair: r for pair, r in near.results.items() if r.score >= threshold} | copies
        dropped, held = dict[int, Duplicate](), dict[int, Match]()
        for a, b in sorted(found, key=lambda ab: (ab[1], -round(found[ab].score, 4), ab[0])):
            if a in dropped or b in dropped:
                continue
            if options.counts(result := found[a, b]):
                why = result.score, texts.texts[b], texts.texts[a], swapped(result).conflicts
                dropped[b] = Duplicate(texts.ids[b], texts.ids[a], *why)
            else:
                held.setdefault(b, match_of(self.lists, a, b, result, threshold))
        kept = tuple(key for row, key in enumerate(texts.ids) if row not in dropped)
        apart = tuple(match for row, match in held.items() if row not in dropped)
        return Deduplication(kept, tuple(dropped.values()), threshold, near.warnings, texts, apart)

    @cached_property
    def _found(self) -> Found:
        return self._search(self._options.threshold)

    @cached_property
    def _near(self) -> Found:
        """All that is worth asking about, and that a moved threshold may take in."""
        return self._search(max(self._options.threshold - FARTHEST, 0))

    @cached_property
    def _deduplication(self) -> Deduplication:
        return deduplicate(self._engine, self.lists[0], self._options, self._progress)

    def _search(self, threshold: float) -> Found:
        options = replace(self._options, threshold=threshold, with_doubts=True)
        found = find_pairs(self._engine, self.lists, options, self._progress)
        self._results |= found.results
        return found
