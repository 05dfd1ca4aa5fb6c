"""Scoring the pairs that a search asks for, each once, even if the search is stopped and rerun."""

import json
import time
from collections import ChainMap
from collections.abc import Iterator, Sequence
from itertools import starmap

import numpy as np
from rapidfuzz.fuzz import ratio
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from indexer.arrays import Array
from indexer.progress import Progress
from scorer.decision import Conflict, Decision, Reason, Relation
from scorer.engine.results import Result
from scorer.engine.workers import Workers
from scorer.matching.journal import Journal
from scorer.matching.options import SearchOptions
from scorer.text.spans import Span

Link = tuple[int, int]
"""The numbers of two texts, the lower first."""

_Placed = tuple[str, int, int, int, int]

SCORING = "Scoring candidates"
_SECONDS_BETWEEN_SAVES = 10
_NEAR_COPY, _MOST_NEAR_COPIES = 70, 1000
"""Of 100, in the letters that two texts share; and how many such pairs are kept to be shown."""


def is_copy_in_conflict(first: str, second: str, result: Result) -> bool:
    """The conflict lowers its score, but a person would look for the pair among the duplicates."""
    return result.decision is Decision.CONFLICT and ratio(first, second) >= _NEAR_COPY


class ScoredPairs:
    def __init__(
        self,
        texts: Sequence[str],
        workers: Workers,
        options: SearchOptions,
        journal: Journal,
        progress: Progress,
    ) -> None:
        self._texts, self._workers = texts, workers
        self._options, self._journal, self._progress = options, journal, progress
        self.links: dict[Link, Result] = {}
        """The pairs that reach the threshold, whether or not they count as matches."""
        self.near_copies: dict[Link, Result] = {}
        """Some of those under it that are copies in conflict."""
        self.worth: dict[Link, float] = {}
        """For each scored pair, what `SearchOptions.worth` made of its result."""
        self.planned = 0
        """How many pairs the search expects to have scored in the end, for the time left."""
        self._unsaved: list[Link] = []
        self._saves, self._saved_at = 0, time.monotonic()
        # Held apart until they are asked for, so that the search takes the path that it took.
        self._recalled = dict(self._recall())

    def score(self, pairs: Array) -> Array:
        """Score those of the (pair, side) texts that have not been, and give the worth of all."""
        wanted: list[Link] = list(zip(*pairs.T.tolist(), strict=True))
        for link in filter(self._recalled.__contains__, wanted):
            self._keep(link, *self._recalled.pop(link))
        new = _grouped_by_text([link for link in wanted if link not in self.worth])
        self.planned = max(self.planned, len(self.worth) + len(new))
        results = self._workers.results((self._texts[a], self._texts[b]) for a, b in new)
        for link, result in zip(new, results, strict=True):
            self._keep(link, self._options.worth(result), result)
            self._unsaved.append(link)
            if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
                self.save()
            self._progress(SCORING, len(self.worth), self.planned)
        return np.array([self.worth[link] for link in wanted])

    def save(self) -> None:
        if self._unsaved:
            self._journal.write(f"scores-{self._saves}", self._packed(self._unsaved))
            self._saves += 1
        self._unsaved, self._saved_at = [], time.monotonic()

    def _keep(self, link: Link, worth: float, result: Result | None) -> None:
        self.worth[link] = worth
        if result is None:
            return
        has_room, (a, b) = len(self.near_copies) < _MOST_NEAR_COPIES, link
        if result.score >= self._options.threshold:
            self.links[link] = result
        elif has_room and is_copy_in_conflict(self._texts[a], self._texts[b], result):
            self.near_copies[link] = result

    def _packed(self, links: Sequence[Link]) -> dict[str, Array]:
        def plain(result: Result) -> object:
            places = _places(result.conflicts), _places(result.reasons)
            return result.score, result.interval, result.warnings, result.relation, *places

        kept = ChainMap(self.links, self.near_copies)
        results = [plain(kept[link]) if link in kept else None for link in links]
        return {
            "pairs": np.array(links),
            "worth": np.array([self.worth[link] for link in links]),
            "results": np.frombuffer(json.dumps(results).encode(), np.uint8),
        }

    def _recall(self) -> Iterator[tuple[Link, tuple[float, Result | None]]]:
        for saved in self._journal.series("scores"):
            self._saves += 1
            parts = saved["pairs"].tolist(), saved["worth"].tolist()
            results = json.loads(saved["results"].tobytes())
            for (a, b), worth, plain in zip(*parts, results, strict=True):
                yield (a, b), (worth, plain and _result(self._texts[a], self._texts[b], *plain))


def _places(found: Sequence[Conflict | Reason]) -> list[_Placed]:
    return [(c.kind, c.span1.start, c.span1.end, c.span2.start, c.span2.end) for c in found]


def _result(
    first: str,
    second: str,
    score: float,
    interval: list[float],
    warnings: list[str],
    relation: str,
    *places: list[_Placed],
) -> Result:
    conflicts, reasons = (
        [(kind, Span.of(first, a, b), Span.of(second, c, d)) for kind, a, b, c, d in its]
        for its in places
    )
    return Result(
        score,
        (interval[0], interval[1]),
        tuple(starmap(Conflict, conflicts)),
        tuple(warnings),
        relation=Relation(relation),
        reasons=tuple(starmap(Reason, reasons)),
    )


def _grouped_by_text(links: Sequence[Link]) -> list[Link]:
    """An order in which the pairs of a text fall in one batch, which then analyses it once."""
    if not links:
        return []
    texts, pairs = np.unique(links, return_inverse=True)
    pairs = pairs.reshape(-1, 2)
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(texts),) * 2).tocsr()
    place = np.argsort(reverse_cuthill_mckee(graph))[pairs]
    return [links[at] for at in np.lexsort((place.max(axis=1), place.min(axis=1))).tolist()]
