"""Deduplicating a user's own index and writing back, beside the same rows in a file."""

import json
import os
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from indexer.parallel import batches
from indexer.stores import STARTER, Layout
from indexer.stores.cluster import ClusterStore
from scorer import Columns, Scorer, SearchIndex
from scorer.files.lists import TextList
from tools.benchmark.context import Context
from tools.benchmark.matching import many_texts
from tools.markdown import markdown
from tools.search_server import Cluster, Elasticsearch, running

_DOCUMENTS, _QUERIES = 100_000, 200
_INDEX, _FIELD, _COLUMNS = "tickets", "duplicate_group", Columns(text="subject")


def of_default(context: Context) -> Iterator[str]:
    """Deduplicating a user's own index with `default`.

    Quora questions and Wikipedia sentences are put in an Elasticsearch index of three shards, with
    TLS. The index is deduplicated, and each document's group is written back. The same rows are
    then deduplicated in a file, to check the groups.

    Nearly all the cost of writing is the server's, which indexes each changed document again. So it
    grows with the size of the documents.
    """
    return measure(context, "default", _DOCUMENTS)


def of_fast(context: Context) -> Iterator[str]:
    """Deduplicating a user's own index with `fast`.

    Quora questions and Wikipedia sentences are put in an Elasticsearch index of three shards, with
    TLS. The index is deduplicated, and each document's group is written back. The same rows are
    then deduplicated in a file, to check the groups.

    Nearly all the cost of writing is the server's, which indexes each changed document again. So it
    grows with the size of the documents.
    """
    return measure(context, "fast", _DOCUMENTS)


def measure(context: Context, model: str, size: int) -> Iterator[str]:
    scorer, texts = Scorer.load(model, STARTER), many_texts(context, size)
    rows = [{"subject": text, "status": "open", "views": n} for n, text in enumerate(texts)]
    lines = (json.dumps({"id": str(n)} | row) + "\n" for n, row in enumerate(rows))
    (file := context.scratch / "tickets.jsonl").write_text("".join(lines))
    steps: list[list[str]] = []
    with running(Elasticsearch(), heap="1g", is_timed=True) as cluster:
        address = _filled(cluster, rows)
        yield _searches(context, scorer, address, texts)
        with _timed(steps, cluster, "Checking and reading"):
            read = TextList.read(SearchIndex(address, fields=[], write_back=_FIELD), _COLUMNS)
        with _timed(steps, cluster, f"`dedupe` with `{model}`"):
            result = scorer.dedupe(read)
        with _timed(steps, cluster, "Writing back"):
            result.write_back()
        with _timed(steps, cluster, "Writing back again, with nothing to change"):
            result.write_back()
        stored = TextList.read(address, Columns(text=_FIELD))
    yield markdown([f"{size:,} documents", "Time", "Our CPU time", "The server's"], steps)
    of_file = scorer.dedupe(file, columns=_COLUMNS)
    groups = {key: key for key in of_file.kept} | {row.id: row.kept for row in of_file.dropped}
    same = sum(groups[key] == group for key, group in zip(stored.ids, stored.texts, strict=True))
    yield (
        f"From the file, {len(of_file.dropped):,} rows are duplicates. The group in the index is "
        f"the file's for {same:,} of {size:,} documents."
    )


def _filled(cluster: Cluster, rows: Sequence[dict[str, Any]]) -> str:
    """The address of a new index with the server's own mapping, and the rows in any order."""
    cluster.request(
        "PUT", f"/{_INDEX}", {"settings": {"number_of_shards": 3, "number_of_replicas": 0}}
    )
    call = ClusterStore(cluster.address, Layout()).connection.call
    for batch in batches(random.Random(0).sample(range(len(rows)), len(rows)), lambda _: 1, 5000):
        body = [line for n in batch for line in ({"index": {"_id": str(n)}}, rows[n])]
        assert not call("bulk", index=_INDEX, body=body, refresh="true")["errors"]
    return f"elasticsearch+{cluster.address}/{_INDEX}"


def _searches(context: Context, scorer: Scorer, address: str, texts: Sequence[str]) -> str:
    quora, known = context.gold.quora[1], {text: str(n) for n, text in enumerate(texts)}
    duplicates = (pair for pair, label in zip(quora.pairs, quora.labels, strict=True) if label)
    asked = [
        (query, known[its]) for query, its in duplicates if its in known and query not in known
    ]
    asked, searcher = asked[:_QUERIES], scorer.searcher(address, "subject")
    started = time.perf_counter()
    found = sum(key in [hit.id for hit in searcher.search(query, 10)] for query, key in asked)
    return (
        f"For {found} of {len(asked)} new questions, the duplicate that Quora's data names is in "
        f"the top 10. A search takes {1000 * (time.perf_counter() - started) / len(asked):.0f} ms."
    )


@contextmanager
def _timed(steps: list[list[str]], cluster: Cluster, name: str) -> Iterator[None]:
    def clocks() -> list[float]:
        (node,) = cluster.request("GET", "/_nodes/stats/process")["nodes"].values()
        server = node["process"]["cpu"]["total_in_millis"] / 1000
        return [time.perf_counter(), sum(os.times()[:4]), server]

    before = clocks()
    yield
    steps.append([name, *(f"{b - a:.1f} s" for a, b in zip(before, clocks(), strict=True))])
