"""The jobs on Dask: how they agree with one machine, and what each stage computes and moves."""

import pickle
import random
import resource
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import psutil

from indexer.arrays import Array
from indexer.stores import STARTER
from scorer import Scorer
from scorer.distributed import blocks
from scorer.matching.search_keys import search_vectors
from tools import dask_cluster
from tools.benchmark.context import Context
from tools.markdown import markdown
from tools.teaching.texts import wikipedia_sentences

_PROJECTED_ROWS, _FILES, _SCORED = 100_000_000, 8, 1000
_BLOCK_COUNTS = (16, 80, 800)


class Spent(NamedTuple):
    stage: str
    seconds: float
    read: int
    written: int
    messages: int
    ended: float


_SPENT: list[Spent] = []
"""In a worker: what each of its tasks has cost."""


@dataclass
class Metered:
    """A client whose tasks measure themselves."""

    client: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self.client, name)

    def submit(self, task: Callable[[], object], key: str) -> Any:
        return self.client.submit(_metered, key.rpartition("-")[0], task, key=key)

    def spent(self) -> pd.DataFrame:
        """Of the tasks since the last call."""
        return pd.DataFrame(list(chain(*self.client.run(_take_spent).values())))


def of_default(context: Context) -> Iterator[str]:
    return _measure(context, "default", size=6000, block_size=1500)


def of_fast(context: Context) -> Iterator[str]:
    return _measure(context, "fast", size=40_000, block_size=5000)


def _measure(context: Context, model: str, size: int, block_size: int) -> Iterator[str]:
    (folder := context.scratch / f"dask-{model}").mkdir()
    scorer, texts = Scorer.load(model, STARTER), _texts(context, size)
    source = _partitioned(pd.DataFrame({"text": texts}), folder / "texts")
    pairs = pd.DataFrame(context.gold.quora[1].pairs[:_SCORED], columns=["text1", "text2"])
    with dask_cluster.running(workers=2) as client:
        meter = Metered(client)
        jobs, rows = scorer.on_dask(meter, block_size=block_size), []  # type: ignore[arg-type]

        # Scoring comes first, so that the workers have loaded the model before they are timed.
        jobs.score(_partitioned(pairs, folder / "pairs"), folder / "scored")
        ours, theirs = pd.read_parquet(folder / "scored"), scorer.score_frame(pairs)
        yield (
            f"`score` gives the same decision for {sum(ours.decision == theirs.decision):,} of "
            f"{len(pairs):,} pairs, and no score differs by more than "
            f"{max(abs(ours.score - theirs.score)):.4f}."
        )
        meter.spent()

        started = time.process_time()
        dropped = {(d.id, d.kept) for d in scorer.dedupe(texts).dropped}
        alone = time.process_time() - started
        tracemalloc.start()
        jobs.dedupe(source, folder / "clean")
        own_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        stages, found = meter.spent(), _links(folder / "clean.dropped", "id", "kept")
        rows.append(["`dedupe`", *_agreement(dropped, found, 1, size, alone, stages)])

        started = time.process_time()
        matches = {(m.left, m.right) for m in scorer.pairs(texts)}
        alone = time.process_time() - started
        jobs.pairs(source, output=folder / "found")
        found = _links(folder / "found", "left", "right")
        rows.append(["`pairs`", *_agreement(matches, found, 2, size, alone, meter.spent())])
        peak = max(client.run(_peak_bytes).values())

    header = ["Rows decided alike", "Found by both", "Only on one machine", "Only on Dask"]
    yield markdown([f"`{model}`", *header, "Work on one machine", "Work on Dask"], rows)
    yield _stages(stages, size)
    yield (
        f"The coordinator and the scheduler allocated at most {own_bytes / 1e6:.0f} MB. "
        f"A worker's peak memory was {peak / 1e6:,.0f} MB."
    )
    yield _sharing(search_vectors(scorer._engine, texts), np.array(list(matches)) - 1)


def _texts(context: Context, size: int) -> list[str]:
    """Up to half are both questions of Quora's pairs, and a tenth are claims and refutations."""
    questions = context.gold.read("duplicates/quora.tsv").pairs[: size // 4]
    refuted = context.gold.inferences("refutations.train")[0][: size // 20]
    texts = [*chain(*questions, *refuted), *wikipedia_sentences(size // 40, 8)][:size]
    return random.Random(0).sample(texts, size)


def _partitioned(frame: pd.DataFrame, folder: Path) -> Path:
    folder.mkdir()
    for at, rows in enumerate(np.array_split(np.arange(len(frame)), _FILES)):
        frame.iloc[rows].to_parquet(folder / f"part.{at}.parquet", index=False)
    return folder


def _links(folder: Path, first: str, second: str) -> set[Any]:
    frame = pd.read_parquet(folder)
    return set(zip(frame[first], frame[second], strict=True))


def _agreement(
    theirs: set[Any], ours: set[Any], ends: int, size: int, alone: float, stages: pd.DataFrame
) -> list[str]:
    """A link that only one side has counts against its first `ends` rows."""
    differing = {row for link in theirs ^ ours for row in link[:ends]}
    counts = (f"{len(links):,}" for links in (theirs & ours, theirs - ours, ours - theirs))
    work = (f"{seconds:.0f} s" for seconds in (alone, stages.seconds.sum()))
    return [f"{1 - len(differing) / size:.2%}", *counts, *work]


def _stages(spent: pd.DataFrame, size: int) -> str:
    sums = spent.sort_values("ended").assign(tasks=1).groupby("stage", sort=False).sum()
    sums.loc["All"] = sums.sum()
    rows = [
        [
            stage,
            f"{its.tasks:.0f}",
            f"{its.seconds:.1f} s",
            *(f"{count / size:,.0f}" for count in (its.read, its.written, its.messages)),
        ]
        for stage, its in sums.iterrows()
    ]
    table = markdown(["Stage", "Tasks", "Work", "Bytes read", "Written", "In messages"], rows)
    whole = sums.iloc[-1] * _PROJECTED_ROWS / size
    return (
        f"{table}\n\nIn proportion, {_PROJECTED_ROWS:,} rows would take "
        f"{whole.seconds / 3600:,.0f} processor hours, read {whole.read / 1e9:,.0f} GB, write "
        f"{whole.written / 1e9:,.0f} GB and send {whole.messages / 1e9:,.0f} GB in messages."
    )


def _sharing(vectors: Array, pairs: Array) -> str:
    """A longer list has more blocks, and so more borders to part two texts."""
    shares, largest = [], []
    for count in _BLOCK_COUNTS:
        sample = vectors[blocks.sample_for(count, np.arange(len(vectors)))]
        homes = blocks.homes_of(vectors, blocks.centres_of(sample, count))
        is_shared = homes[pairs[:, 0], :, None] == homes[pairs[:, 1], None]
        sizes = np.bincount(homes.ravel())
        shares.append(f"{is_shared.any(axis=(1, 2)).mean():.2%}")
        largest.append(f"{sizes.max() / sizes.mean():.1f}")
    rows = [["Matches that share a block", *shares], ["Largest block, over the mean", *largest]]
    return markdown(["Blocks", *map(str, _BLOCK_COUNTS)], rows)


def _metered(stage: str, task: Callable[[], object]) -> object:
    def counters() -> Array:
        files = psutil.Process().io_counters()
        return np.array([time.process_time(), files.read_chars, files.write_chars])

    before, outcome = counters(), task()
    seconds, read, written = counters() - before
    messages = len(pickle.dumps((task, outcome)))
    _SPENT.append(Spent(stage, seconds, read, written, messages, time.time()))
    return outcome


def _take_spent() -> list[Spent]:
    taken, _SPENT[:] = _SPENT[:], []
    return taken


def _peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
