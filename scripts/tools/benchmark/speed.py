"""Throughput, start-up time and memory. Each figure comes from fresh processes."""

import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import median

from scorer.text import Pair
from tools.benchmark.context import SAMESENSE, Context, output_of
from tools.benchmark.processes import cost_of
from tools.benchmark.timed import NEEDS_THE_JUDGE
from tools.gold import pair_key
from tools.markdown import markdown

ROUNDS = 3
_MEMORY_ROWS = 5000
_PRECISE_PAIRS = 200
_CROSS_ENCODER = "cross-encoder/stsb-distilroberta-base", "6b71347df6e2b34246b53e06d6bce70ef67de368"


def measure(context: Context) -> Iterator[str]:
    """Speed and memory of `default`.

    The peer is the cosine of two all-MiniLM-L6-v2 vectors from sentence-transformers, at its
    defaults. It starts offline. A build of torch for the CPU alone gives it its quickest start and
    its least memory.

    Throughput is over the pairs of STS Benchmark test in which no text repeats, once each side has
    loaded its networks. The first score is of a pair that needs the judge. Times are medians of
    three runs, and memory is from a run of its own. The judge reads only close pairs, so `default`
    is quicker on unrelated ones. The ratios depend on the processor.
    """
    test = distinct(context.gold.read("stsb/test.tsv").pairs)
    firsts, seconds = zip(*test, strict=True)
    at_random = list(zip(firsts, random.Random(0).sample(seconds, len(test)), strict=True))
    rows = [
        _throughput(context, f"Pairs a second ({len(test):,} pairs)", test),
        _throughput(context, "Pairs a second, their texts paired at random", at_random),
    ]
    one_file = str(context.write_pairs("one.jsonl", [NEEDS_THE_JUDGE]))
    starts = alternating(
        seconds_of, [*context.peer, "score", one_file], [*SAMESENSE, "score", *NEEDS_THE_JUDGE]
    )
    sooner = f"{starts[0] / starts[1]:.1f} times sooner"
    rows.append(["Process start to first score", *(f"{s:.2f} s" for s in starts), sooner])
    questions = distinct(context.gold.read("duplicates/quora.tsv").pairs)[:_MEMORY_ROWS]
    for pairs in (questions[::10], questions):
        path = str(context.write_pairs("questions.jsonl", pairs))
        peer = cost_of([*context.peer, "score", path]).megabytes
        own = cost_of([*SAMESENSE, "score", "--input", path]).megabytes
        rows.append(
            [
                f"Peak memory, {len(pairs):,} rows",
                f"{peer:.0f} MB",
                f"{own:.0f} MB",
                f"{own / peer:.2f}",
            ]
        )
    yield markdown(["", "Peer", "samesense", "Ratio"], rows)


def _throughput(context: Context, name: str, pairs: Sequence[Pair]) -> list[str]:
    path = str(context.write_pairs("timed.jsonl", pairs))
    peer, own = alternating(
        lambda command: len(pairs) / float(output_of(command)),
        [*context.peer, "time", path],
        [sys.executable, "-m", "tools.benchmark.timed", "default", path],
    )
    return [name, f"{peer:.0f}", f"{own:.0f}", f"{own / peer:.2f} times"]


def of_precise(context: Context) -> Iterator[str]:
    """Speed of `precise`.

    `precise` and cross-encoder/stsb-distilroberta-base each score a sample of STS Benchmark test,
    after loading. The figures are medians of three runs.
    """
    test = distinct(context.gold.read("stsb/test.tsv").pairs)
    test = test[:: len(test) // _PRECISE_PAIRS]
    path = str(context.write_pairs("sample.jsonl", test))
    peer, own = alternating(
        lambda command: len(test) / float(output_of(command)),
        context.other_peer("cross_encoder_peer.py", *_CROSS_ENCODER, path),
        [sys.executable, "-m", "tools.benchmark.timed", "precise", path],
    )
    row = [f"Pairs a second ({len(test)} pairs)", f"{peer:.1f}", f"{own:.1f}", f"{own / peer:.2f}"]
    yield markdown(["", "Cross-encoder", "`precise`", "Ratio"], [row])


def alternating(figure: Callable[[Sequence[str]], float], *commands: Sequence[str]) -> list[float]:
    """Each command's median. They take turns, so that a busy spell falls on both."""
    rounds = [[figure(command) for command in commands] for _ in range(ROUNDS)]
    return [median(figures) for figures in zip(*rounds, strict=True)]


def seconds_of(command: Sequence[str]) -> float:
    started = time.perf_counter()
    output_of(command)
    return time.perf_counter() - started


def distinct(pairs: Iterable[Pair]) -> list[Pair]:
    """The pairs in which no text has come before, so that analysing a text once gains nothing."""
    seen: set[str] = set()
    kept = []
    for pair in pairs:
        if len(texts := pair_key(pair)) == 2 and seen.isdisjoint(texts):
            seen |= texts
            kept.append(pair)
    return kept
