"""The page in `docs/results` that holds one part's method and tables."""

import inspect
import os
import platform
import time
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

import psutil

from indexer.parallel import usable_cores
from scorer.version import VERSION
from tools.benchmark.context import Context

FOLDER = Path(__file__).parents[3] / "docs" / "results"
_BUSY_FROM = 0.1
"""The share of the machine that other programs may take before elapsed times mislead."""


def write(name: str, part: Callable[[Context], Iterator[str]], context: Context) -> None:
    """Run the part. Its docstring is the page's title and method."""
    title, _, method = (inspect.getdoc(part) or name).partition("\n\n")
    print(f"## {name}\n")
    started, others = time.monotonic(), _others_seconds()
    blocks = []
    for block in part(context):
        print(block, end="\n\n", flush=True)
        blocks.append(block)
    taken = (_others_seconds() - others) / (time.monotonic() - started) / usable_cores()
    source = (
        f"`scripts/benchmark {name}` wrote this page on {date.today()}, with samesense "
        f"{VERSION}, on {usable_cores()} {platform.machine()} cores {_instructions()}."
    )
    if taken > _BUSY_FROM:
        source += f" Other programs took {taken:.0%} of them, which lengthens any elapsed time."
    page = [f"# {title.removesuffix('.')}", method, *blocks, source]
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{name}.md").write_text("\n\n".join(filter(None, page)) + "\n", "utf-8")


def _others_seconds() -> float:
    """The processor time of everything on the machine but this run and its finished children."""
    machine = psutil.cpu_times()
    return float(machine.user + machine.nice + machine.system - sum(os.times()[:4]))


def _instructions() -> str:
    """Models in 8 bits gain far more from AVX-512 than the peer does."""
    features = Path("/proc/cpuinfo")
    has_them = features.exists() and "avx512" in features.read_text()
    return f"{'with' if has_them else 'without'} AVX-512"
