"""Finding the matches among many texts without scoring every pair. See docs/matching.md."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from indexer.progress import Progress
from scorer.decision import THRESHOLD
from scorer.engine import Engine
from scorer.engine.results import Result
from scorer.engine.workers import Workers
from scorer.matching.candidates import Candidates, Proposer, places_of
from scorer.matching.expected_scores import ExpectedScores
from scorer.matching.journal import Journal, journal_of
from scorer.matching.options import SearchOptions
from scorer.matching.scored_pairs import Link, ScoredPairs
from scorer.matching.screen import handicapped, is_screened, read_promising, sparing_the_judge
from scorer.matching.search_keys import read

Filter = Callable[[Array], Array]
"""Given (pair, side) numbers of texts, tells which pairs are still worth scoring."""

_SMALLEST_ROUND = 1000
_WAVES, _SMALLEST_WAVE = 3, 1000
_LEAST_GROWTH, _MOST_GROWTH = 0.1, 2
_SENTENCE_PAIR = 400
"""A pair with more characters than this takes several places in a round."""
_LIKELY_WITHIN = 0.25
"""A candidate whose score is expected this near the threshold may well be a match."""
_SPENT = 0.005
"""The search ends with the first round to bring under this share of the matches."""
_COSINE_FOR_A_POINT = 0.2
_NEAR_THE_EDGE = 0.02
_OBVIOUS_FAILURES = 3
"""A text gives up its obvious pairs once so many have failed, as in a crowd of templated lines."""


class _Reach(NamedTuple):
    """How alike two texts must look at the usual threshold, which depends on who looks."""

    least: float
    """The cosine at which they are proposed."""
    plausible: float
    """The cosine at which they are scored without waiting for a round."""
    keywords: float
    """The share of keywords that does the same."""
    obvious: float
    """The cosine at which a search does not end without them."""


_CONTEXTUAL = _Reach(0.4, 0.75, 0.6, 0.85)
"""Under the first, the judge reads no rewording."""
_STATIC = _Reach(0.8, 0.9, 0.9, 0.95)
"""A static model matches only texts that share most of their words."""


def _all(pairs: Array) -> Array:
    return np.ones(len(pairs), bool)


@contextmanager
def mining(
    engine: Engine,
    texts: Sequence[str],
    sides: Sequence[Array],
    options: SearchOptions,
    progress: Progress,
) -> Iterator["Miner"]:
    """A miner of these distinct texts. If the block fails, the next one resumes its work.

    `sides` has the texts' numbers: one array to search within, or two to search across.
    """
    screens = is_screened(engine, len(texts), options)
    with ExitStack() as stack:
        remembering = replace(engine, extractor=engine.extractor.remembering())
        workers = stack.enter_context(
            closing(Workers(sparing_the_judge(remembering) if screens else remembering))
        )
        journal = Journal()
        if not options.block:  # Dask runs a lost block again by itself
            settings = engine.signature, options, screens, list(map(len, sides)), engine.in_list
            journal = stack.enter_context(journal_of(texts, settings, progress))
        if screens:
            reading, is_promising = read_promising(texts, sides, workers, journal, progress)
            sides = [side[is_promising[side]] for side in sides]
        else:
            known = options.block.vectors if options.block else None
            reading = read(texts, workers, known, journal, progress)
        scored = ScoredPairs(texts, workers, options, journal, progress)
        stack.callback(scored.save)
        proposer = Proposer(reading, np.array(list(map(len, texts))), progress, journal)
        yield Miner(texts, sides, workers, proposer, scored, options, screens)


class Miner:
    """Chooses which candidates to score. Get one from `mining`."""

    def __init__(
        self,
        texts: Sequence[str],
        sides: Sequence[Array],
        workers: Workers,
        proposer: Proposer,
        scored: ScoredPairs,
        options: SearchOptions,
        is_screened: bool,
    ) -> None:
        self.texts, self.options, self.is_screened = texts, options, is_screened
        self.sides = sides
        """Less the texts that the screen has ruled out."""
        self.links, self.worth, self.score = scored.links, scored.worth, scored.score
        self.near_copies = scored.near_copies
        self._workers, self._scored, self._proposer = workers, scored, proposer
        self._vectors, self._lengths = proposer.vectors, proposer.lengths
        self._reach = _STATIC if workers.engine.model.system.is_static else _CONTEXTUAL
        self._horizon = np.full(len(texts), np.inf)
        self._obvious: list[Array] = []
        """The obvious pairs of each search so far, the closest first."""
        self._unscored = 0
        self._may_have_missed = is_screened

    @property
    def engine(self) -> Engine:
        return self._workers.engine

    def search(self, sides: Sequence[Array], is_needed: Filter = _all) -> None:
        """Within one array of texts' numbers, or across two."""
        if not all(map(len, sides)):
            return
        options, candidates = self.options, self._candidates(sides)
        pairs, self._horizon = candidates.pairs, candidates.horizon
        sample = [(self.texts[a], self.texts[b]) for a, b in pairs[:_SMALLEST_ROUND]]
        self._workers.engine = self.engine.for_input(sample)
        worth = np.full(len(pairs), np.nan)
        earlier_matches = sum(its >= options.threshold for its in self.worth.values())
        self._give_each_text_its_turn(candidates, worth, is_needed)
        self._follow_expectations(candidates, worth, is_needed, earlier_matches)
        self._obvious.append(pairs[candidates.promise >= self._reach.obvious])
        while any(self._score_obvious(its, is_needed) for its in self._obvious):
            pass
        above_least = candidates.cosines[worth >= options.threshold] - candidates.least_cosine
        self._may_have_missed |= bool((np.abs(above_least) < _NEAR_THE_EDGE).any())

    def cut_short(self) -> Array:
        """For each text, whether the last search found more neighbours than it had room for.

        In a long list most texts have many distant neighbours, so there only close ones count.
        """
        least = self._reach.plausible if self.is_screened else self._least_cosine
        is_cut: Array = np.isfinite(self._horizon) & (self._horizon >= least)
        return is_cut

    def crowded(self, matches: Iterable[Link]) -> set[int]:
        """The texts that have one of these matches at the far end of their neighbours."""
        return {
            text
            for a, b in matches
            for text in (a, b)
            if np.isfinite(horizon := self._horizon[text])
            and self._vectors[a] @ self._vectors[b] < horizon + _NEAR_THE_EDGE
        }

    def warnings(self, crowded: int) -> tuple[str, ...]:
        """Each cap or early stop that may have cost a match."""
        warnings = []
        if crowded:
            warnings.append(
                f"{crowded:,} texts still had matches at the end of their "
                f"{self.options.neighbours:,} nearest neighbours, so some pairs may be missing. "
                "Raise --neighbours, or the threshold."
            )
        if self._may_have_missed:
            unscored = f"{self._unscored:,} less likely" if self._unscored else "the distant"
            warnings.append(
                f"The search scored {len(self.worth):,} pairs and passed over {unscored} ones, "
                "which may hold a few more matches. To score them too, add --exhaustive."
            )
        return tuple(warnings)

    @property
    def _least_cosine(self) -> float:
        return -2 if self.options.exhaustive else self._lowered(self._reach.least)

    def _lowered(self, cosine: float) -> float:
        return cosine + _COSINE_FOR_A_POINT * min(self.options.threshold - THRESHOLD, 0)

    def _candidates(self, sides: Sequence[Array]) -> Candidates:
        candidates = self._proposer.propose(sides, self.options.neighbours, self._least_cosine)
        if self.is_screened:
            candidates = handicapped(candidates, self.texts, self.engine)
        block = self.options.block
        return candidates.only(block.owns(candidates.pairs)) if block else candidates

    def _give_each_text_its_turn(
        self, candidates: Candidates, worth: Array, is_needed: Filter
    ) -> None:
        """Score each text's best candidates until one fails, whatever the other texts give.

        Otherwise a crowd of templated lines, which look alike and never match, would fill every
        round and hide the real matches.
        """
        pairs, texts = candidates.pairs, len(self.texts)
        plausible = self._lowered(self._reach.plausible)
        likely = np.flatnonzero(candidates.promise >= plausible)
        is_a_texts_best = places_of(pairs, texts).min(axis=1) == 0
        long_shots = np.flatnonzero(is_a_texts_best & (candidates.promise < plausible))
        sharing = np.flatnonzero(candidates.shared_keywords >= self._reach.keywords)
        is_first = np.zeros(len(pairs), bool)
        for queue in (likely, sharing):
            is_first[queue] |= places_of(pairs[queue], texts).min(axis=1) == 0
        self._scored.planned = len(self.worth) + int(is_first.sum())
        for queue in (
            sharing[np.argsort(-candidates.shared_keywords[sharing], kind="stable")],
            np.concatenate([likely, self._round(long_shots, pairs, _SMALLEST_ROUND)]),
        ):
            places, turns = places_of(pairs[queue], texts), np.ones(texts, int)
            for _ in range(self.options.neighbours.bit_length()):
                is_due = places < turns[pairs[queue]]
                due = queue[is_due.any(axis=1) & is_needed(pairs[queue])]
                worth[due] = self._score_needed(pairs[due], is_needed)
                has_failed = is_due & ~(worth[queue] >= self.options.threshold)[:, None]
                turns *= 2
                turns[pairs[queue][has_failed]] = 0
                if not len(due):
                    break

    def _follow_expectations(
        self, candidates: Candidates, worth: Array, is_needed: Filter, earlier_matches: int
    ) -> None:
        """Score the rest in rounds, the highest expected first, until the matches dry up.

        The matches of earlier searches count too. A repeated search has few of its own, so it
        would otherwise go on for as long as each round brought even one.
        """
        pairs, threshold = candidates.pairs, self.options.threshold
        estimator = ExpectedScores(pairs, candidates.clues, self._vectors)
        chosen, found, is_spent = np.flatnonzero(~np.isnan(worth)), 0, False
        while True:
            estimator.learn(chosen, worth[chosen])
            expected = estimator.scores()
            waiting = np.flatnonzero(np.isnan(worth) & is_needed(pairs))
            likely = int(np.count_nonzero(expected[waiting] >= threshold - _LIKELY_WITHIN))
            if not len(waiting) or (is_spent and not self.options.exhaustive):
                break
            self._scored.planned = len(self.worth) + likely
            # Large rounds share more texts, so a round takes all that are likely, within reason.
            scored = len(self.worth)
            size = max(min(likely, scored * _MOST_GROWTH), scored * _LEAST_GROWTH, _SMALLEST_ROUND)
            waiting = waiting[np.argsort(-expected[waiting], kind="stable")]
            chosen = self._round(waiting, pairs, size)
            worth[chosen] = self._score_needed(pairs[chosen], is_needed)
            chosen = chosen[~np.isnan(worth[chosen])]
            found = int(np.count_nonzero(worth[chosen] >= threshold))
            matches = earlier_matches + int(np.count_nonzero(worth >= threshold))
            is_spent = found <= _SPENT * matches
        self._unscored = max(self._unscored, len(waiting))
        self._may_have_missed |= bool(len(waiting) and (found or likely))

    def _score_obvious(self, pairs: Array, is_needed: Filter) -> bool:
        """Score those that are due, and say whether any was.

        The regression may have underrated them. Or a late match may have brought a dropped text
        back, whose pairs were passed over as not needed, perhaps by an earlier search.
        """
        pairs = pairs[is_needed(pairs)]
        worth = np.array([self.worth.get((a, b), np.nan) for a, b in pairs.tolist()])
        is_open = ~(worth >= self.options.threshold)
        places = places_of(pairs[is_open], len(self.texts)).min(axis=1)
        is_due = np.isnan(worth[is_open]) & (
            places < (1 if self.is_screened else _OBVIOUS_FAILURES)
        )
        return bool(len(self.score(pairs[is_open][is_due])))

    def _score_needed(self, pairs: Array, is_needed: Filter) -> Array:
        """The worth of the pairs, or NaN for those that the others' matches make needless.

        Each wave has one pair for each later text, whose earlier text is not waiting to be dropped.
        """
        worth, waiting = np.full(len(pairs), np.nan), np.arange(len(pairs))
        for _ in range(_WAVES * (self.is_screened and is_needed is not _all)):
            if len(waiting) <= _SMALLEST_WAVE:
                break
            later = pairs[waiting, 1]
            is_first = np.zeros(len(waiting), bool)
            is_first[np.unique(later, return_index=True)[1]] = True
            is_first &= ~np.isin(pairs[waiting, 0], later)
            worth[waiting[is_first]] = self.score(pairs[waiting[is_first]])
            waiting = waiting[~is_first & is_needed(pairs[waiting])]
        worth[waiting] = self.score(pairs[waiting])
        return worth

    def _round(self, queue: Array, pairs: Array, size: float) -> Array:
        """As much of the front of the queue as is the work of `size` pairs of sentences."""
        queue = queue[: int(size)]
        work = np.maximum(self._lengths[pairs[queue]].sum(axis=1) / _SENTENCE_PAIR, 1)
        return queue[: np.searchsorted(work.cumsum(), size) + 1]


def rescored(engine: Engine, pairs: Iterable[tuple[str, str]]) -> Mapping[tuple[str, str], Result]:
    """Results for other spellings of texts that matched. Their spans and conflicts may differ."""
    distinct = list(dict.fromkeys(pairs))
    return dict(zip(distinct, engine.results(distinct), strict=True))
