"""The server under 32 clients, beside batch scoring of the same pairs."""

import json
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import chain

import numpy as np

from scorer.text import Pair
from tools.benchmark.context import SAMESENSE, Context
from tools.markdown import markdown

CLIENTS = 32
_ROUNDS, _EACH = 5, 30


def measure(context: Context) -> Iterator[str]:
    """The two take turns, so that a drift in the machine's speed falls on both."""
    rounds = np.reshape(context.gold.quora[1].pairs[: _ROUNDS * CLIENTS * _EACH], (_ROUNDS, -1, 2))
    context.scorer.score("warming", "up")
    expected: list[float] = []
    scores: list[float] = []
    in_batches = in_requests = 0.0
    command = [*SAMESENSE, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(iter(server.stderr or ())).split("//")[1].split()[0]
            _ask(address, [("warming", "up")])
            for pairs in rounds.tolist():
                started = time.perf_counter()
                expected += [result.score for result in context.scorer.score_pairs(pairs)]
                in_batches += (turned := time.perf_counter()) - started
                with ThreadPoolExecutor(CLIENTS) as pool:
                    shares = [pairs[start : start + _EACH] for start in range(0, len(pairs), _EACH)]
                    scores += chain.from_iterable(pool.map(_ask, [address] * CLIENTS, shares))
                in_requests += time.perf_counter() - turned
        finally:
            server.terminate()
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


def _ask(address: str, pairs: Sequence[Pair]) -> list[float]:
    """Any reply but a score fails the run."""
    scores = []
    with closing(HTTPConnection(address)) as connection:
        for a, b in pairs:
            body = json.dumps({"text1": a, "text2": b}).encode()
            connection.request("POST", "/score", body, {"Content-Type": "application/json"})
            scores.append(json.load(connection.getresponse())["score"])
    return scores
