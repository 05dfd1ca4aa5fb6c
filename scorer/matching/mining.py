"""Finding the matches among many texts without scoring every pair. See docs/matching.md."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from indexer.arrays import Array, unit_rows
from indexer.parallel import batches, one_ahead
from indexer.progress import Progress, counted
from scorer.analysis import Analysis, Resources
from scorer.engine import Engine
from scorer.engine.results import Result
from scorer.matching.candidates import Candidates, Proposer
from scorer.matching.expected_scores import ExpectedScores
from scorer.matching.options import SearchOptions
from scorer.text.markup import readable

Link = tuple[int, int]
"""The numbers of two texts, the lower first."""
Filter = Callable[[Array], Array]
"""Given (pair, side) numbers of texts, tells which pairs are still worth scoring."""

_CHARACTERS_AT_ONCE = 20_000
_SMALLEST_ROUND = 1000
_LEAST_GROWTH, _MOST_GROWTH = 0.1, 2
_SENTENCE_PAIR = 400
"""A pair with more characters than this takes several places in a round."""
_LIKELY_WITHIN = 0.25
"""A candidate whose score is expected this near the threshold may well be a match."""
_SPENT = 0.005
"""The search ends with the first round to bring under this share of the matches."""
_PLAUSIBLE_ABOVE_LEAST, _PLAUSIBLE_KEYWORDS = 0.35, 0.6
_NEAR_THE_EDGE = 0.02


class Miner:
    """Scores candidates among distinct texts, and keeps those that reach the threshold."""

    def __init__(
        self, engine: Engine, texts: Sequence[str], options: SearchOptions, progress: Progress
    ) -> None:
        self.engine = Engine(engine.model, engine.extractor.remembering())
        self.texts, self.options, self._progress = texts, options, progress
        self.links: dict[Link, Result] = {}
        """The pairs that reach the threshold, whether or not they count as matches."""
        self.worth: dict[Link, float] = {}
        """For each scored pair, what `SearchOptions.worth` made of its result."""
        block, encoded = options.block, counted(texts, "Encoding", progress, len(texts))
        self._vectors = block.vectors if block else search_vectors(self.engine, encoded)
        self._lengths = np.array(list(map(len, texts)))
        self._proposer = Proposer(texts, self._vectors)
        self._horizon = np.full(len(texts), np.inf)
        self._unscored = 0
        self._may_have_missed = False

    def search(self, sides: Sequence[Array], is_needed: Filter | None = None) -> None:
        """Within one array of texts' numbers, or across two."""
        options = self.options
        least_cosine = -2 if options.exhaustive else _least_cosine(options.threshold)
        candidates = self._proposer.propose(sides, options.neighbours, least_cosine)
        if options.block:
            candidates = candidates.only(options.block.owns(candidates.pairs))
        pairs, self._horizon = candidates.pairs, candidates.horizon
        sample = [(self.texts[a], self.texts[b]) for a, b in pairs[:_SMALLEST_ROUND]]
        self.engine = self.engine.for_input(sample)
        worth = np.full(len(pairs), np.nan)
        is_needed = is_needed or (lambda some: np.ones(len(some), bool))
        self._give_each_text_its_turn(candidates, worth, is_needed)
        self._follow_expectations(candidates, worth, is_needed)
        above_least = candidates.cosines[worth >= options.threshold] - candidates.least_cosine
        self._may_have_missed |= bool((np.abs(above_least) < _NEAR_THE_EDGE).any())

    def score(self, pairs: Array) -> Array:
        """Score those of the (pair, side) texts that have not been, and give the worth of all."""
        wanted: list[Link] = [(a, b) for a, b in pairs.tolist()]
        new = _grouped_by_text([pair for pair in wanted if pair not in self.worth], len(self.texts))
        results = self.engine.results((self.texts[a], self.texts[b]) for a, b in new)
        for pair, result in zip(new, results, strict=True):
            self.worth[pair] = self.options.worth(result)
            if result.score >= self.options.threshold:
                self.links[pair] = result
            self._progress("Scoring candidates", len(self.worth), None)
        return np.array([self.worth[pair] for pair in wanted])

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

    def _give_each_text_its_turn(
        self, candidates: Candidates, worth: Array, is_needed: Filter
    ) -> None:
        """Score each text's best candidates until one fails, whatever the other texts give.

        Otherwise a crowd of templated lines, which look alike and never match, would fill every
        round and hide the real matches.
        """
        pairs, texts = candidates.pairs, len(self.texts)
        plausible = _least_cosine(self.options.threshold) + _PLAUSIBLE_ABOVE_LEAST
        likely = np.flatnonzero(candidates.promise >= plausible)
        is_a_texts_best = _places(pairs, texts).min(axis=1) == 0
        long_shots = np.flatnonzero(is_a_texts_best & (candidates.promise < plausible))
        sharing = np.flatnonzero(candidates.shared_keywords >= _PLAUSIBLE_KEYWORDS)
        for queue in (
            sharing[np.argsort(-candidates.shared_keywords[sharing], kind="stable")],
            np.concatenate([likely, self._round(long_shots, pairs, _SMALLEST_ROUND)]),
        ):
            places, turns = _places(pairs[queue], texts), np.ones(texts, int)
            for _ in range(self.options.neighbours.bit_length()):
                is_due = places < turns[pairs[queue]]
                due = queue[is_due.any(axis=1) & is_needed(pairs[queue])]
                worth[due] = self.score(pairs[due])
                has_failed = is_due & ~(worth[queue] >= self.options.threshold)[:, None]
                turns *= 2
                turns[pairs[queue][has_failed]] = 0
                if not len(due):
                    break

    def _follow_expectations(self, candidates: Candidates, worth: Array, is_needed: Filter) -> None:
        """Score the rest in rounds, the highest expected first, until the matches dry up."""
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
            # Large rounds share more texts, so a round takes all that are likely, within reason.
            scored = len(self.worth)
            size = max(min(likely, scored * _MOST_GROWTH), scored * _LEAST_GROWTH, _SMALLEST_ROUND)
            waiting = waiting[np.argsort(-expected[waiting], kind="stable")]
            chosen = self._round(waiting, pairs, size)
            worth[chosen] = self.score(pairs[chosen])
            found = int(np.count_nonzero(worth[chosen] >= threshold))
            is_spent = found <= _SPENT * int(np.count_nonzero(worth >= threshold))
        self._unscored = max(self._unscored, len(waiting))
        self._may_have_missed |= bool(len(waiting) and (found or likely))

    def _round(self, queue: Array, pairs: Array, size: float) -> Array:
        """As much of the front of the queue as is the work of `size` pairs of sentences."""
        queue = queue[: int(size)]
        work = np.maximum(self._lengths[pairs[queue]].sum(axis=1) / _SENTENCE_PAIR, 1)
        return queue[: np.searchsorted(work.cumsum(), size) + 1]


def rescored(engine: Engine, pairs: Iterable[tuple[str, str]]) -> Mapping[tuple[str, str], Result]:
    """Results for other spellings of texts that matched. Their spans and conflicts may differ."""
    distinct = list(dict.fromkeys(pairs))
    return dict(zip(distinct, engine.results(distinct), strict=True))


def search_vectors(engine: Engine, texts: Iterable[str]) -> Array:
    """The texts are encoded as scoring encodes them, so that it finds them in memory."""
    resources = Resources(engine.extractor.resources.knowledge, engine.retriever, (), ())
    if engine.extractor.resources.reads_cores:
        texts = (readable(text).text for text in texts)
    parts = batches(texts, lambda text: len(text) + 10, _CHARACTERS_AT_ONCE)
    analyses = one_ahead(Analysis(part, resources) for part in parts)
    return np.concatenate([unit_rows(analysis.embeddings) for analysis in analyses])


def _least_cosine(threshold: float) -> float:
    """At the default threshold, the cosine under which the judge reads no rewording."""
    return 0.2 * threshold - 0.4


def _places(pairs: Array, texts: int) -> Array:
    """(pair, side): how many earlier pairs have the same text."""
    ends = pairs.ravel()
    order, counts = np.argsort(ends, kind="stable"), np.bincount(ends, minlength=texts)
    places = np.empty(len(ends), np.int32)
    places[order] = np.arange(len(ends)) - np.repeat(counts.cumsum() - counts, counts)
    return places.reshape(-1, 2)


def _grouped_by_text(links: Sequence[Link], texts: int) -> list[Link]:
    """An order in which the pairs of a text fall in one batch, which then analyses it once."""
    if not links:
        return []
    pairs = np.array(links)
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(texts, texts)).tocsr()
    place = np.argsort(reverse_cuthill_mckee(graph))[pairs]
    return [links[at] for at in np.lexsort((place.max(axis=1), place.min(axis=1)))]
