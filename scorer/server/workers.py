"""Doing requests' work off the event loop. Pairs that wait together are scored together."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from scorer.pairs import Pair
from scorer.results import Result
from scorer.scoring import Scorer

Value = TypeVar("Value")
_Waiting = tuple[Pair, Future[Result]]

_OTHER_THREADS = 3
_PAIRS_TOGETHER = 64
_SHORT = 4000


class Workers:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._scoring = ThreadPoolExecutor(1, "scoring")  # more would make the batches smaller
        self._other = ThreadPoolExecutor(_OTHER_THREADS, "requests")
        self._waiting: deque[_Waiting] = deque()

    async def call(self, work: Callable[[], Value]) -> Value:
        return await asyncio.wrap_future(self._other.submit(work))

    async def score(self, pair: Pair) -> Result:
        # A long pair would hold up the others, and a choice of domain would depend on them.
        if sum(map(len, pair)) > _SHORT or self._scorer.domains:
            return await self.call(lambda: self._scorer.score(*pair))
        promise: Future[Result] = Future()
        promise.set_running_or_notify_cancel()
        self._waiting.append((pair, promise))
        self._scoring.submit(self._drain)
        return await asyncio.wrap_future(promise)

    def _drain(self) -> None:
        if count := min(len(self._waiting), _PAIRS_TOGETHER):
            self._answer([self._waiting.popleft() for _ in range(count)])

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
