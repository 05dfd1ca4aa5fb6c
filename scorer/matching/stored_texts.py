"""Finding the new texts that a collection already has, by scoring a few neighbours of each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest
from math import inf

from indexer.parallel import batches
from indexer.progress import Progress, counted
from indexer.stores.items import Item
from indexer.text.tokens import terms_of
from scorer.engine import Engine
from scorer.engine.decision import THRESHOLD
from scorer.engine.results import IDENTICAL, Result, swapped
from scorer.files.table import Row
from scorer.matching.deduplication import Deduplication, Duplicate
from scorer.matching.growing import NewRows
from scorer.matching.matcher import TextMatcher
from scorer.matching.matches import match_of
from scorer.matching.merging import deduplicate
from scorer.matching.options import SearchOptions
from scorer.text.identity import identity

_TEXTS_AT_ONCE = 1000
_USUAL_PROMISE, _PROMISE_A_POINT = 0.62, 0.2
"""A pair is always scored if it has this promise: its cosine, raised where terms are shared."""
_COST_OF_A_TURN, _COSTLY_TURNS = 0.03, 4
"""A text's second neighbour needs more promise than its first, and so on."""
_ROUND, _LONG_SHOT = 250, 0.3
"""Pairs with up to that much less promise are scored in rounds of so many."""
_TERMS_ALONE, _TERMS_BONUS = 0.9, 0.07


class StoredTextMatcher(TextMatcher):
    """Its one list is the stored texts that are near a new one, followed by the new ones."""

    def __init__(self, new: NewRows, options: SearchOptions, progress: Progress) -> None:
        items, self._new = new.near_items, new
        pool = new.after(items, [Row(0, {})] * len(items), new.texts)
        super().__init__(new.stored.engine, [pool], options, progress)
        self._row_of = {item.id: row for row, item in enumerate(items)}
        self._terms = cache(lambda text: frozenset(terms_of(text)))

    def _deduplicated(self, threshold: float) -> Deduplication:
        (pool,), new = self.lists, self._new.texts
        options = replace(self._options, threshold=threshold)
        best, first = self._best_stored(options), len(self._row_of)
        dropped, rest = {}, []
        for row, (key, text) in enumerate(zip(new.ids, new.texts, strict=True)):
            if text in best and options.counts(result := best[text][1]):
                kept, conflicts = best[text][0], swapped(result).conflicts
                parts = pool.ids[kept], result.score, text, pool.texts[kept], conflicts
                dropped[key] = Duplicate(key, *parts)
            else:
                rest.append(row)
        within = deduplicate(self._engine, new.only(rest), options, self._progress)
        dropped |= {duplicate.id: duplicate for duplicate in within.dropped}
        held = {
            new.ids[row]: match_of(self.lists, found[0], first + row, found[1], options.threshold)
            for row in rest
            if (found := best.get(new.texts[row])) and new.ids[row] not in dropped
        }
        return replace(
            within,
            dropped=tuple(dropped[key] for key in new.ids if key in dropped),
            held=tuple((held | {match.right: match for match in within.held}).values()),
        )

    def _best_stored(self, options: SearchOptions) -> dict[str, tuple[int, Result]]:
        """For each text, a stored row that reaches the threshold: a match, if there is one."""
        copies = {identity(item.text): self._row_of[item.id] for item in self._new.near_items}
        near = self._new.near
        best = {t: (copies[key], IDENTICAL) for t in near if (key := identity(t)) in copies}
        waiting = [text for text in near if text not in best]
        sample = [
            (near[text][0].item.text, text) for text in waiting[:_TEXTS_AT_ONCE] if near[text]
        ]
        chosen = self._engine.for_input(sample) if sample else self._engine
        scoring = counted(waiting, "Scoring against the collection", self._progress, len(waiting))
        for texts in batches(scoring, lambda _: 1, _TEXTS_AT_ONCE):
            best |= self._search_for(
                texts, options, Engine(chosen.model, chosen.extractor.remembering())
            )
        return best

    def _search_for(
        self, texts: Sequence[str], options: SearchOptions, engine: Engine
    ) -> dict[str, tuple[int, Result]]:
        """Lower the promise that a pair needs to be scored, until the matches dry up."""
        best = dict[str, tuple[int, Result]]()
        queues = {text: self._ranked(text) for text in texts}
        usual = _USUAL_PROMISE + _PROMISE_A_POINT * min(options.threshold - THRESHOLD, 0)
        least = -inf if options.exhaustive else usual
        while queues:
            promises = (promise for queue in queues.values() for promise, _ in queue)
            least = min([least, *(p for p in nlargest(_ROUND, promises) if p > usual - _LONG_SHOT)])
            unmatched = len(queues)
            while due := [(t, q.pop(0)[1]) for t, q in queues.items() if q and q[0][0] >= least]:
                results = engine.results((item.text, text) for text, item in due)
                for (text, item), result in zip(due, results, strict=True):
                    if result.score >= options.threshold:
                        best[text] = self._row_of[item.id], result
                    if options.counts(result):
                        del queues[text]
            if len(queues) == unmatched:
                break
        return best

    def _ranked(self, text: str) -> list[tuple[float, Item]]:
        def promise(item: Item, cosine: float) -> float:
            ours, theirs = self._terms(text), self._terms(item.text)
            shared = len(ours & theirs) / max(len(ours | theirs), 1)
            return max(cosine, _TERMS_ALONE * shared) + _TERMS_BONUS * shared

        near = [(promise(*near), near.item) for near in self._new.near[text]]
        near.sort(key=lambda pair: (-pair[0], str(pair[1].id)))
        return [
            (its - _COST_OF_A_TURN * min(turn, _COSTLY_TURNS), item)
            for turn, (its, item) in enumerate(near)
        ]
