"""Running a command, and measuring its time and memory."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory of the process and its children together, sampled."""
    processor_seconds: float
    """Of the process and its children. Other work on the machine moves it less than `seconds`."""


def cost_of(command: Sequence[str], interval: float = 0.02) -> Cost:
    started, peak, busy = time.perf_counter(), 0, dict[int, float]()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                busy |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            time.sleep(interval)
        if status := process.wait():
            raise subprocess.CalledProcessError(status, command)
    return Cost(time.perf_counter() - started, peak / 1e6, sum(busy.values()))
