"""Finding the new texts that a collection already has, by scoring a few neighbours of each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest

from indexer.progress import Progress
from indexer.stores.items import Item
from indexer.text.tokens import terms_of
from indexer.threads import cached_property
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
_USUAL_PROMISE, _PROMISE_A_POINT = 0.58, 0.2
"""A pair is scored if it has this promise: its cosine, raised where the texts share terms."""
_COST_OF_A_TURN, _COSTLY_TURNS = 0.04, 4
"""A text's second neighbour needs more promise than its first, and so on."""
_FEW_PAIRS, _LONG_SHOT = 200, 0.25
"""So many pairs are quickly scored, even if they have that much less promise."""
_TERMS_ALONE, _TERMS_BONUS = 0.9, 0.07


class StoredTextMatcher(TextMatcher):
    """Its one list is the stored texts that are near a new one, followed by the new ones."""

    def __init__(self, new: NewRows, options: SearchOptions, progress: Progress) -> None:
        items, self._new = new.near_items, new
        pool = new.after(items, [Row(0, {})] * len(items), new.texts)
        super().__init__(new.stored.engine, [pool], options, progress)
        self._row_of = {item.id: row for row, item in enumerate(items)}
        self._terms = cache(lambda text: frozenset(terms_of(text)))

    @cached_property
    def _deduplication(self) -> Deduplication:
        (pool,), new, options = self.lists, self._new.texts, self._options
        best, first = self._best_stored(), len(self._row_of)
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

    def _best_stored(self) -> dict[str, tuple[int, Result]]:
        """For each text, a stored row that reaches the threshold: a match, if there is one."""
        copies = {identity(item.text): self._row_of[item.id] for item in self._new.near_items}
        near, options = self._new.near, self._options
        best = {t: (copies[key], IDENTICAL) for t in near if (key := identity(t)) in copies}
        waiting = self._queues([text for text in near if text not in best])
        sample = [(items[0].text, text) for text, items in waiting if items][:_TEXTS_AT_ONCE]
        chosen = self._engine.for_input(sample) if sample else self._engine
        for start in range(0, len(waiting), _TEXTS_AT_ONCE):
            engine = Engine(chosen.model, chosen.extractor.remembering())
            queues = waiting[start : start + _TEXTS_AT_ONCE]
            while queues := [
                (text, items)
                for text, items in queues
                if items and not (text in best and options.counts(best[text][1]))
            ]:
                due = [(items.pop(0), text) for text, items in queues]
                results = engine.results((item.text, text) for item, text in due)
                for (item, text), result in zip(due, results, strict=True):
                    if result.score >= options.threshold:
                        best[text] = self._row_of[item.id], result
            done = min(start + _TEXTS_AT_ONCE, len(waiting))
            self._progress("Scoring against the collection", done, len(waiting))
        return best

    def _queues(self, texts: Sequence[str]) -> list[tuple[str, list[Item]]]:
        """Each text, with the stored ones that are worth scoring against it, the best first."""
        ranked = [self._ranked(text) for text in texts]
        least = _USUAL_PROMISE + _PROMISE_A_POINT * min(self._options.threshold - THRESHOLD, 0)
        likeliest = nlargest(_FEW_PAIRS, (promise for its in ranked for promise, _ in its))
        least = max(min([least, *likeliest]), least - _LONG_SHOT)
        return [
            (text, [item for promise, item in its if promise >= least or self._options.exhaustive])
            for text, its in zip(texts, ranked, strict=True)
        ]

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
