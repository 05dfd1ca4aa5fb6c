"""`dedupe --against`: its agreement with cleaning a list whole, and its time."""

import random
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from scorer import Columns, Scorer
from tools.benchmark.context import Context
from tools.benchmark.matching import many_texts
from tools.benchmark.records import ALL, read_case
from tools.gold import DATA
from tools.markdown import markdown
from tools.search_server import Elasticsearch, running

Rows = list[dict[str, Any]]

_PARTS = 10
_TEXTS = 2000
_NEW_ROWS, _ON_A_CLUSTER = 1000, (3000, 30_000)
_SIZES = {"default": (3000, 30_000), "fast": (3000, 30_000, 300_000)}


def in_parts(context: Context) -> Iterator[str]:
    """Cleaning a list in parts.

    A list is shuffled, and cleaned in ten parts with `dedupe --against --add`. The last column is
    the share of rows that are kept or dropped just as when the list is cleaned whole.

    The last three lists are records, on all columns. A part has fewer duplicates from which to
    learn what is harmless, and a collection holds only the one row that was kept from each group.
    Both lower the agreement.
    """
    scorer, table = Scorer.load("default", context.scratch / "parts", create=True), []
    for name, rows, columns in lists(context):
        whole = set(scorer.dedupe(rows, columns=columns).kept)
        kept = kept_in_parts(scorer, rows, columns)
        counts = len(rows), len(whole), len(kept)
        table.append(
            [name, *(f"{n:,}" for n in counts), f"{1 - len(whole ^ kept) / len(rows):.1%}"]
        )
    yield markdown(["List", "Rows", "Kept whole", "Kept in parts", "Same decision"], table)


def kept_in_parts(scorer: Scorer, rows: Rows, columns: Columns) -> set[Any]:
    seen, kept = scorer.collection("seen", create=True), set[Any]()
    for part in np.array_split(np.arange(len(rows)), _PARTS):
        kept.update(seen.dedupe([rows[at] for at in part], columns=columns, add=True).kept)
    seen.drop()
    return kept


def lists(context: Context) -> Iterator[tuple[str, Rows, Columns]]:
    """Each is shuffled, so that most duplicates come in different parts."""

    def shuffled(rows: Sequence[dict[str, Any]]) -> Rows:
        numbered = enumerate(random.Random(0).sample(rows, len(rows)))
        return [row | {"id": number} for number, row in numbered]

    pairs = context.gold.read("duplicates/quora.tsv").pairs[: _TEXTS // 2]
    yield "Quora questions", shuffled([{"text": t} for pair in pairs for t in pair]), Columns()
    lines = (DATA / "gold/lists/clinc150.test.tsv").read_text("utf-8").splitlines()
    requests = [{"text": line.split("\t")[1]} for line in lines[: _TEXTS // 2]]
    yield "clinc150 requests", shuffled(requests), Columns()
    for name in ("fodors-zagats", "dblp-acm", "cora"):
        rows: Any = [row for table in read_case(name).tables for row in table.to_dict("records")]
        yield name, shuffled(rows), ALL


def against(context: Context) -> Iterator[str]:
    """Cleaning new rows as a collection grows.

    The same 1,000 new rows are cleaned against a collection of each size. The processor time leaves
    out the server's.
    """
    texts, table = many_texts(context, _NEW_ROWS + max(_SIZES["fast"])), []
    for model, sizes in _SIZES.items():
        scorer = Scorer.load(model, context.scratch / model, create=True)
        table += [["Folder", model, *row] for row in _times(scorer, texts, sizes)]
    with running(Elasticsearch()) as server:
        scorer = Scorer.load("fast", f"{server.address}/against", create=True)
        table += [["Elasticsearch", "fast", *row] for row in _times(scorer, texts, _ON_A_CLUSTER)]
    heading = ["Store", "Model", "Stored texts", "Dropped", "Seconds", "Processor seconds"]
    yield markdown(heading, table)


def _times(scorer: Scorer, texts: list[str], sizes: Sequence[int]) -> Iterator[list[str]]:
    seen = scorer.collection("seen", create=True)
    for size in sizes:
        stored = range(_NEW_ROWS + len(seen), _NEW_ROWS + size)
        seen.add([{"id": number, "text": texts[number]} for number in stored])
        seen.dedupe(texts[-50:])  # loads the model's parts
        started = time.perf_counter(), time.process_time()
        dropped = scorer.collection("seen").dedupe(texts[:_NEW_ROWS]).dropped
        seconds = time.perf_counter() - started[0], time.process_time() - started[1]
        yield [f"{size:,}", str(len(dropped)), *(f"{s:.1f}" for s in seconds)]
