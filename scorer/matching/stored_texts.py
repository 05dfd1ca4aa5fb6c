"""Finding the new texts that another list or a collection already has."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest
from math import inf

from indexer.parallel import batches
from indexer.progress import Progress, counted
from indexer.stores.items import Item
from indexer.text.tokens import terms_of
from scorer.decision import THRESHOLD
from scorer.engine import Engine
from scorer.engine.results import Result
from scorer.files.table import Row
from scorer.matching.growing import NewRows
from scorer.matching.options import SearchOptions
from scorer.matching.pairing import Found
from scorer.matching.pool import Pool, pool_of
from scorer.matching.scored_pairs import is_copy_in_conflict
from scorer.matching.text_matcher import TextMatcher
from scorer.text.identity import identity

_TEXTS_AT_ONCE = 1000
_USUAL_PROMISE, _PROMISE_A_POINT = 0.62, 0.2
"""A pair is always scored if it has this promise: its cosine, raised where terms are shared."""
_COST_OF_A_TURN, _COSTLY_TURNS = 0.03, 4
"""A text's second neighbour needs more promise than its first, and so on."""
_ROUND, _LONG_SHOT = 250, 0.3
"""Pairs with up to that much less promise are scored in rounds of so many."""
_TERMS_ALONE, _TERMS_BONUS = 0.9, 0.07


class PoolTextMatcher(TextMatcher):
    """A new text that matches a known one is dropped for it, and the rest are then compared."""

    def __init__(
        self, engine: Engine, pool: Pool, options: SearchOptions, progress: Progress
    ) -> None:
        super().__init__(engine, [pool], options, progress)
        self._known = len(pool.own_ids)

    def _duplicates_among(self, rows: tuple[int, ...], threshold: float) -> Found:
        options = replace(self._options, threshold=threshold)
        known = [row for row in rows if row < self._known]
        across = self._across(known, rows[len(known) :], options)
        matched = {b for (_, b), result in across.results.items() if options.counts(result)}
        within = self._within([row for row in rows[len(known) :] if row not in matched], options)
        results, warnings = across.results | within.results, across.warnings + within.warnings
        return within._replace(results=results, warnings=warnings)

    def _across(self, known: Sequence[int], new: Sequence[int], options: SearchOptions) -> Found:
        return self._among([known, new], options)


class StoredTextMatcher(PoolTextMatcher):
    """Its known texts are those of a collection that are near a new one."""

    def __init__(self, new: NewRows, options: SearchOptions, progress: Progress) -> None:
        items, self._new = new.near_items, new
        ids, texts = [item.id for item in items], [item.text for item in items]
        known = replace(new.texts, ids=ids, texts=texts, rows=[Row(0, {})] * len(items))
        pool = pool_of(new.stored.name, known, new.texts)
        super().__init__(new.stored.engine, pool, options, progress)
        self._terms = cache(lambda text: frozenset(terms_of(text)))

    def _across(self, known: Sequence[int], new: Sequence[int], options: SearchOptions) -> Found:
        """For each new text, a stored one that reaches the threshold: a match, if there is one."""
        texts, near = self.lists[0].texts, self._new.near
        waiting, best = [texts[row] for row in new], dict[str, tuple[str, Result]]()
        sample = [
            (near[text][0].item.text, text) for text in waiting[:_TEXTS_AT_ONCE] if near[text]
        ]
        chosen = self._engine.for_input(sample) if sample else self._engine
        scoring = counted(waiting, "Scoring against the collection", self._progress, len(waiting))
        for some in batches(scoring, lambda _: 1, _TEXTS_AT_ONCE):
            engine = replace(chosen, extractor=chosen.extractor.remembering())
            best |= self._search_for(some, options, engine)
        self._results |= {(stored, text): result for text, (stored, result) in best.items()}
        row_of = {identity(texts[row]): row for row in (*known, *new)}
        pairs = [(row_of[identity(best[text][0])], row_of[identity(text)]) for text in best]
        return Found(dict(zip(pairs, self._scored(pairs, chosen), strict=True)), chosen.model)

    def _search_for(
        self, texts: Sequence[str], options: SearchOptions, engine: Engine
    ) -> dict[str, tuple[str, Result]]:
        """Lower the promise that a pair needs to be scored, until the matches dry up."""
        best = dict[str, tuple[str, Result]]()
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
                        best[text] = item.text, result
                    elif is_copy_in_conflict(item.text, text, result):
                        best.setdefault(text, (item.text, result))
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
