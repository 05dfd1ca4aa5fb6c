"""The server under 32 clients, beside batch scoring of the same pairs."""

import json
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import numpy as np

from scorer.pairs import Pair
from tools.benchmark.context import SAMESENSE, Context
from tools.markdown import markdown

CLIENTS = 32


def measure(context: Context) -> Iterator[str]:
    pairs = context.gold.quora[1].pairs[: CLIENTS * 50]
    context.scorer.score("warming", "up")
    started = time.perf_counter()
    expected = [result.score for result in context.scorer.score_pairs(pairs)]
    batch = len(pairs) / (time.perf_counter() - started)
    command = [*SAMESENSE, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(iter(server.stderr or ())).split("//")[1].split()[0]
            _ask(address, [("warming", "up")])
            started = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as pool:
                shares = [pairs[start : start + 50] for start in range(0, len(pairs), 50)]
                scores = np.concatenate(list(pool.map(_ask, [address] * CLIENTS, shares)))
            served = len(pairs) / (time.perf_counter() - started)
        finally:
            server.terminate()
    row = [
        f"{batch:.0f}",
        f"{served:.0f}",
        f"{served / batch:.0%}",
        f"{np.abs(scores - expected).max():.1e}",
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
