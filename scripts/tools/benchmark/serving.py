"""The server: a short request beside a long one, and 32 clients beside batch scoring."""

import json
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import chain, cycle, islice

import numpy as np

from scorer.text import Pair
from tools.benchmark.context import SAMESENSE, Context
from tools.markdown import markdown

CLIENTS = 32
_ROUNDS, _EACH = 5, 30
_LONG_WORDS = 3000
_PAUSE_SECONDS = 0.02


def measure(context: Context) -> Iterator[str]:
    """The server under load.

    The first table times a short pair on an idle server, and then while the server works on a pair
    of 3,000-word texts. In the second, 32 clients on the same cores send one pair a request, beside
    scoring the same pairs in a batch. Any error fails the run.

    In both, the two sides take turns in five rounds. The ratios vary by a few points from run to
    run.
    """
    yield from fairness(context)
    yield from throughput(context)


def fairness(context: Context) -> Iterator[str]:
    """Short pairs are timed alone, then for as long as a long request lasts, in turn."""
    pairs = cycle(context.gold.quora[1].pairs)
    rows = []
    with _server() as address, ThreadPoolExecutor(1) as background:

        def short_pair_seconds() -> float:
            started = time.perf_counter()
            _ask(address, [next(pairs)])
            seconds = time.perf_counter() - started
            time.sleep(_PAUSE_SECONDS)
            return seconds

        for route in ("/score", "/explain"):
            alone, beside = [], []
            for _ in range(_ROUNDS):
                alone += [short_pair_seconds() for _ in range(_EACH)]
                long_pair = _long_text(pairs), _long_text(pairs)
                long_request = background.submit(_ask, address, [long_pair], route)
                while not long_request.done():
                    beside.append(short_pair_seconds())
                long_request.result()
            for name, share in [("median", 0.5), ("95th percentile", 0.95)]:
                quiet, busy = (1000 * np.quantile(times, share) for times in (alone, beside))
                cells = [f"{quiet:.0f} ms", f"{busy:.0f} ms", f"{busy / quiet:.1f} times"]
                rows.append([f"`{route}`, {name}", *cells])
    yield markdown(["Long request", "Short pair alone", "Beside it", "Ratio"], rows)


def throughput(context: Context) -> Iterator[str]:
    """The two take turns, so that a drift in the machine's speed falls on both."""
    rounds = np.reshape(context.gold.quora[1].pairs[: _ROUNDS * CLIENTS * _EACH], (_ROUNDS, -1, 2))
    context.scorer.score("warming", "up")
    expected: list[float] = []
    scores: list[float] = []
    in_batches = in_requests = 0.0
    with _server() as address:
        for pairs in rounds.tolist():
            started = time.perf_counter()
            expected += [result.score for result in context.scorer.score_pairs(pairs)]
            in_batches += (turned := time.perf_counter()) - started
            with ThreadPoolExecutor(CLIENTS) as pool:
                shares = [pairs[start : start + _EACH] for start in range(0, len(pairs), _EACH)]
                scores += chain.from_iterable(pool.map(_ask, [address] * CLIENTS, shares))
            in_requests += time.perf_counter() - turned
    batch, served = len(scores) / in_batches, len(scores) / in_requests
    row = [
        f"{batch:.0f}",
        f"{served:.0f}",
        f"{served / batch:.0%}",
        f"{np.abs(np.subtract(scores, expected)).max():.1e}",
    ]
    yield markdown(
        ["Batch, pairs a second", "Served", "Ratio", "Largest difference in score"], [row]
    )


@contextmanager
def _server() -> Iterator[str]:
    command = [*SAMESENSE, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(iter(server.stderr or ())).split("//")[1].split()[0]
            _ask(address, [("warming", "up")])
            yield address
        finally:
            server.terminate()


def _long_text(pairs: Iterator[Pair]) -> str:
    words = (word for text, _ in pairs for word in text.split())
    return " ".join(islice(words, _LONG_WORDS))


def _ask(address: str, pairs: Sequence[Pair], route: str = "/score") -> list[float]:
    """Any reply but a score fails the run."""
    scores = []
    with closing(HTTPConnection(address)) as connection:
        for a, b in pairs:
            body = json.dumps({"text1": a, "text2": b}).encode()
            connection.request("POST", route, body, {"Content-Type": "application/json"})
            scores.append(json.load(connection.getresponse())["score"])
    return scores
