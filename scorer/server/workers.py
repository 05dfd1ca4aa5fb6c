"""Doing requests' work off the event loop.

Long requests have threads of their own, so that a short one never queues behind them. Short pairs
that wait together are scored together. Work stops when the task that awaits it is cancelled.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from math import ceil
from typing import TypeVar

from indexer.cancelling import cancelled_by
from scorer.engine.results import Result
from scorer.scoring import Scorer
from scorer.text import Pair

Value = TypeVar("Value")
_Waiting = tuple[Pair, Future[Result]]

LONG = 4000
"""A request with more characters than this is a long one."""

_SCORING_THREADS = 2
"""While one batch is in the encoder, the other has its features computed and its replies sent."""
_SHORT_THREADS = 3
_LONG_THREADS = 2
_PAIRS_TOGETHER = 64
_LONGEST_TOGETHER = 1000
_RETURN_SECONDS = 0.002
"""About how long each client that was just answered takes to ask again, when many do."""


class Workers:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._scoring = ThreadPoolExecutor(_SCORING_THREADS, "scoring")
        self._short = ThreadPoolExecutor(_SHORT_THREADS, "short-requests")
        self._long = ThreadPoolExecutor(_LONG_THREADS, "long-requests")
        self._waiting: deque[_Waiting] = deque()
        self._gathering = threading.Lock()
        self._unanswered: set[Future[Result]] = set()
        self._fair_share, self._due = 0, 0.0

    async def call(self, work: Callable[[], Value], characters: int = 0) -> Value:
        """`characters` is about how much text the work has to read."""
        unwanted = threading.Event()
        threads = self._long if characters > LONG else self._short
        try:
            return await asyncio.wrap_future(threads.submit(cancelled_by(unwanted)(work)))
        finally:
            unwanted.set()

    async def score(self, pair: Pair) -> Result:
        # A long pair would hold up the others, and a choice of domain would depend on them.
        if (characters := sum(map(len, pair))) > _LONGEST_TOGETHER or self._scorer.domains:
            return await self.call(lambda: self._scorer.score(*pair), characters)
        promise: Future[Result] = Future()
        self._unanswered.add(promise)
        promise.add_done_callback(self._unanswered.discard)
        self._waiting.append((pair, promise))
        self._scoring.submit(self._drain)
        return await asyncio.wrap_future(promise)

    def _drain(self) -> None:
        """Clients come straight back. Without a short wait for them, batches would crumble."""
        with self._gathering:
            while 0 < len(self._waiting) < self._fair_share and time.monotonic() < self._due:
                time.sleep(_RETURN_SECONDS)
            most = ceil(len(self._unanswered) / _SCORING_THREADS)
            count = min(len(self._waiting), most, _PAIRS_TOGETHER)
            taken = [self._waiting.popleft() for _ in range(count)]
        if taken := [waiting for waiting in taken if waiting[1].set_running_or_notify_cancel()]:
            self._answer(taken)
            self._fair_share = (count + len(self._unanswered)) // _SCORING_THREADS
            self._due = time.monotonic() + count * _RETURN_SECONDS

    def _answer(self, taken: list[_Waiting]) -> None:
        try:
            results = list(self._scorer.score_pairs([pair for pair, _ in taken]))
        except Exception as error:
            if isinstance(error, ValueError) and len(taken) > 1:  # one pair's fault, not all's
                for waiting in taken:
                    self._answer([waiting])
            else:
                for _, promise in taken:
                    promise.set_exception(error)
        else:
            for (_, promise), result in zip(taken, results, strict=True):
                promise.set_result(result)
