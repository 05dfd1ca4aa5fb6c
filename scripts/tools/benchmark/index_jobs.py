"""Running `samesense index`, perhaps killing it half way, and measuring what it costs."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from tools.benchmark.context import SAMESENSE
from tools.search_server import Cluster

_SAMPLE_SECONDS, _DISK_SECONDS = 0.5, 5


@dataclass
class Job:
    """What building one store cost, over both of its runs if it was killed. Sizes are in bytes."""

    seconds: float = 0
    processor_seconds: float = 0
    server_seconds: float = 0
    memory: int = 0
    scratch: int = 0
    stored: int = 0

    def run(self, source: Path, store: str, work: Path, until: Callable[[], bool] | None) -> None:
        """Add a run of `samesense index` to the costs. It must not end before `until` holds."""
        command = [*SAMESENSE, "index", str(source), "--store", store]
        environment = os.environ | {"SAMESENSE_CACHE": str(work)}
        started, weighed, busy = time.monotonic(), 0.0, dict[int, float]()
        with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess, FileNotFoundError):
                    family = [process, *process.children(recursive=True)]
                    self.memory = max(self.memory, sum(p.memory_info().rss for p in family))
                    busy |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                    if time.monotonic() > weighed + _DISK_SECONDS:
                        self.scratch, weighed = max(self.scratch, _bytes(work)), time.monotonic()
                    if until and until():
                        process.kill()
                time.sleep(_SAMPLE_SECONDS)
        if process.returncode != (-signal.SIGKILL if until else 0):
            raise subprocess.CalledProcessError(process.returncode, command)
        self.seconds += time.monotonic() - started
        self.processor_seconds += sum(busy.values())


def in_folder(source: Path, store: Path, is_killed: bool) -> dict[str, float]:
    def has_read_half() -> bool:
        notes = _notes(store, "journal.json")
        return bool(notes and notes["position"][0] >= len(list(source.iterdir())) // 2)

    shutil.rmtree(store, ignore_errors=True)
    job = Job()
    for until in [has_read_half] * is_killed + [None]:
        job.run(source, str(store), store, until)
    job.stored = _bytes(store)
    return asdict(job)


def on_cluster(cluster: Cluster, source: Path, work: Path, is_killed: bool) -> dict[str, float]:
    """The store's prefix is the name of the folder for its unfinished work."""

    def has_sent_half() -> bool:
        if not (notes := _notes(work, "upload.json")):
            return False
        articles = _notes(work, "journal.json")["manifest"]["articles"]
        return bool(notes["sent"].get("articles", 0) >= articles // 2)

    shutil.rmtree(work, ignore_errors=True)
    job, before = Job(), server_seconds(cluster)
    for until in [has_sent_half] * is_killed + [None]:
        job.run(source, f"{cluster.address}/{work.name}", work, until)
    cluster.request("POST", f"/{work.name}-*/_flush")
    while _statistics(cluster, work.name)["merges"]["current"]:
        time.sleep(1)
    job.server_seconds = server_seconds(cluster) - before
    job.stored = _statistics(cluster, work.name)["store"]["size_in_bytes"]
    return asdict(job)


def _notes(work: Path, name: str) -> Any:
    paths = (*work.glob(f".*/work/{name}"), *work.glob(f"indexing/*/work/{name}"))
    return json.loads(paths[0].read_bytes()) if paths else None


def _bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))


def _statistics(cluster: Cluster, prefix: str) -> Any:
    return cluster.request("GET", f"/{prefix}-*/_stats/store,merge")["_all"]["primaries"]


def server_seconds(cluster: Cluster) -> float:
    nodes = cluster.request("GET", "/_nodes/stats/process")["nodes"].values()
    return float(sum(node["process"]["cpu"]["total_in_millis"] for node in nodes)) / 1000
