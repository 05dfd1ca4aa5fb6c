"""The jobs on Dask: how they agree with one machine, and what each stage computes and moves."""

import pickle
import random
import resource
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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
from scorer.distributed.jobs import DaskScorer
from tools import dask_cluster
from tools.benchmark.context import Context
from tools.gold import DATA
from tools.markdown import markdown
from tools.teaching.texts import wikipedia_sentences

_PROJECTED_ROWS, _FILES, _SCORED = 100_000_000, 8, 400

Found = set[tuple[Any, ...]]


class Case(NamedTuple):
    name: str
    texts: tuple[str, ...]
    block_size: int
    jobs: tuple[str, ...]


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

    def spent(self, *others: Spent) -> pd.DataFrame:
        """Of the tasks since the last call, and of any other work."""
        return pd.DataFrame(list(chain(*self.client.run(_take_spent).values(), others)))


def of_default(context: Context) -> Iterator[str]:
    """The jobs on Dask with `default`, beside one machine.

    Each job runs on one machine, and then [on Dask](../dask.md), with two worker processes of the
    same machine. Work is processor time once the model is loaded. On Dask it is that of the tasks
    and the coordinator, and leaves out the scheduler. A row is decided alike if it is dropped for
    the same row, or is in the same pairs.

    The mixed list has questions, refutations and Wikipedia sentences. The cosines that join texts
    into clusters were chosen on shorter lists of the same texts. The requests are from HWU64, where
    many rows say nearly the same, and no setting was chosen on them. A cluster that is too large
    for a block is searched in overlapping blocks, which takes more work.

    From 20,000 texts, one machine saves work with a [screen](screen.md) that Dask lacks.
    These lists are shorter, so expect a higher ratio on long ones.

    A worker's own monitoring takes a few percent of a core for as long as a task lasts. So on a
    busy machine the work on Dask is overstated, and the part should be run on an idle one.
    """
    cases = [
        Case("mixed", _mixed(context, 4000), 500, ("dedupe", "pairs")),
        Case("requests", _requests(800), 100, ("dedupe",)),
    ]
    return _measure(context, "default", cases)


def of_fast(context: Context) -> Iterator[str]:
    """The jobs on Dask with `fast`, beside one machine.

    The method and the kinds of list are [those for `default`](dask.md), and `fast` has no screen.
    The third job has small blocks, since more blocks have more borders to part two texts.
    """
    cases = [
        Case("mixed", mixed := _mixed(context, 40_000), 5000, ("dedupe", "pairs")),
        Case("mixed", mixed, 400, ("dedupe",)),
        Case("requests", _requests(4000), 500, ("dedupe",)),
    ]
    return _measure(context, "fast", cases)


def _measure(context: Context, model: str, cases: Sequence[Case]) -> Iterator[str]:
    (folder := context.scratch / f"dask-{model}").mkdir()
    scorer, rows, details = Scorer.load(model, STARTER), [], []
    pairs = pd.DataFrame(context.gold.quora[1].pairs[:_SCORED], columns=["text1", "text2"])
    # Scoring comes first on both sides, so that the model is loaded before anything is timed.
    theirs = scorer.score_frame(pairs)
    runs = [(case, job) for case in cases for job in case.jobs]
    with ThreadPoolExecutor(1) as thread:  # from which a job starts no uncounted processes
        lists = dict.fromkeys((job, case.texts) for case, job in runs)
        alone = {its: thread.submit(_alone, scorer, *its).result() for its in lists}

    with dask_cluster.running(workers=2) as client:
        meter: Any = Metered(client)
        scorer.on_dask(meter).score(_partitioned(pairs, folder / "pairs"), folder / "scored")
        ours = pd.read_parquet(folder / "scored")
        meter.spent()
        for at, (case, job) in enumerate(runs):
            source = _partitioned(pd.DataFrame({"text": case.texts}), folder / f"texts-{at}")
            tracemalloc.start()
            started = time.thread_time()
            found = _on_dask(scorer.on_dask(meter, block_size=case.block_size), job, source)
            own = Spent("The coordinator", time.thread_time() - started, 0, 0, 0, time.time())
            details.append((stages := meter.spent(own), tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
            rows.append(_compared(case, job, *alone[job, case.texts], found, stages))
        peak = max(client.run(_peak_bytes).values())

    header = ["Job", "List", "Rows", "Block size", "A cluster too large", "Rows decided alike"]
    header += ["Found by both", "Only on one machine", "Only on Dask"]
    yield markdown([*header, "Work on one machine", "Work on Dask", "Ratio"], rows)
    yield (
        f"`score` gives the same decision for {sum(ours.decision == theirs.decision):,} of "
        f"{len(pairs):,} pairs, and no score differs by more than "
        f"{max(abs(ours.score - theirs.score)):.4f}. A worker's peak memory was "
        f"{peak / 1e6:,.0f} MB."
    )
    yield from _stages(*details[0], len(cases[0].texts))


def _alone(scorer: Scorer, job: str, texts: Sequence[str]) -> tuple[Found, float]:
    started = time.process_time()
    if job == "dedupe":
        found = {(row.id, row.kept) for row in scorer.dedupe(list(texts)).dropped}
    else:
        found = {(match.left, match.right) for match in scorer.pairs(list(texts))}
    return found, time.process_time() - started


def _on_dask(jobs: DaskScorer, job: str, source: Path) -> Found:
    if job == "dedupe":
        jobs.dedupe(source, source.with_suffix(".clean"), source.with_suffix(".links"))
    else:
        jobs.pairs(source, output=source.with_suffix(".links"))
    columns = ["id", "kept"] if job == "dedupe" else ["left", "right"]
    return set(pd.read_parquet(source.with_suffix(".links"))[columns].itertuples(False, None))


def _mixed(context: Context, size: int) -> tuple[str, ...]:
    """Up to half are both questions of Quora's pairs, and a tenth are claims and refutations."""
    questions = context.gold.read("duplicates/quora.tsv").pairs[: size // 4]
    refuted = context.gold.inferences("refutations.train")[0][: size // 20]
    texts = [*chain(*questions, *refuted), *wikipedia_sentences(size // 40, 8)][:size]
    return tuple(random.Random(0).sample(texts, size))


def _requests(size: int) -> tuple[str, ...]:
    lines = (DATA / "gold/lists/hwu64.tsv").read_text("utf-8").splitlines()
    return tuple(line.split("\t")[1] for line in random.Random(0).sample(lines, size))


def _partitioned(frame: pd.DataFrame, folder: Path) -> Path:
    folder.mkdir()
    for at, rows in enumerate(np.array_split(np.arange(len(frame)), _FILES)):
        frame.iloc[rows].to_parquet(folder / f"part.{at}.parquet", index=False)
    return folder


def _compared(
    case: Case, job: str, theirs: Found, alone: float, ours: Found, stages: pd.DataFrame
) -> list[str]:
    differing = {row for link in theirs ^ ours for row in link[: 1 if job == "dedupe" else 2]}
    is_placed_again = sum(stages.stage == "Choosing centres") > 1
    return [
        f"`{job}`",
        case.name,
        f"{len(case.texts):,}",
        f"{case.block_size:,}",
        "yes" if is_placed_again else "no",
        f"{1 - len(differing) / len(case.texts):.2%}",
        *(f"{len(links):,}" for links in (theirs & ours, theirs - ours, ours - theirs)),
        *(f"{seconds:.0f} s" for seconds in (alone, stages.seconds.sum())),
        f"{stages.seconds.sum() / alone:.2f}",
    ]


def _stages(spent: pd.DataFrame, own_bytes: int, size: int) -> Iterator[str]:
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
    yield (
        "These are the stages of the first job. Bytes are for each row of the list: those read "
        "from files, written to files, and sent in Dask's messages."
    )
    yield markdown(["Stage", "Tasks", "Work", "Bytes read", "Written", "In messages"], rows)
    whole = sums.iloc[-1] * (scale := _PROJECTED_ROWS / size)
    yield (
        f"**A projection, not a measurement:** in proportion, {_PROJECTED_ROWS:,} rows would take "
        f"{whole.seconds / 3600:,.0f} processor hours, read {whole.read / 1e9:,.0f} GB, write "
        f"{whole.written / 1e9:,.0f} GB and send {whole.messages / 1e9:,.0f} GB in messages. The "
        f"coordinator and the scheduler allocated {own_bytes / 1e6:.0f} MB, which would be at most "
        f"{own_bytes * scale / 1e9:,.0f} GB. This assumes short texts, with as many duplicates. "
        "It leaves out the network, and the search for the nearest centres, which grows with the "
        "number of blocks. Clusters also grow with a list, and in so long a one many would be too "
        "large for a block, so expect more work than this."
    )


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
