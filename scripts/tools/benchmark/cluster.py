"""Both stores at two sizes of corpus; and on the whole of it, parity and retrieval speed."""

import json
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
from elasticsearch import Elasticsearch as Client
from elasticsearch import helpers

from indexer.corpus.page import Page
from indexer.corpus.sources import Position, find_files, read_pages
from indexer.progress import silent
from indexer.stores import bm25, store_at
from indexer.text.tokens import terms_of
from scorer import Featurizer, KnowledgeBaseWarning, Scorer, train
from tools.benchmark.context import Context, index_cost
from tools.benchmark.indexing import megabytes
from tools.benchmark.processes import Cost
from tools.gold import ARTICLES, DATA
from tools.markdown import markdown
from tools.search_server import Cluster, Elasticsearch, running

_QUERIES, _ROUNDS = 40, 3


def measure(context: Context) -> Iterator[str]:
    tenth = context.scratch / "tenth.jsonl"
    lines = (
        json.dumps({"title": p.title, "text": p.text}) + "\n" for p in islice(_pages(), 0, None, 10)
    )
    tenth.write_text("".join(lines), encoding="utf-8")
    with running(Elasticsearch(), heap="1g", is_timed=True) as cluster:
        rows = []
        for size, source in (("tenth", tenth), ("whole", ARTICLES)):
            folder, cost = context.indexed(source)
            rows.append(_row(f"{size}, embedded", cost, "", megabytes(folder)))
            before = _server_seconds(cluster)
            cost = index_cost(source, address := f"{cluster.address}/{size}")
            server = f"{_server_seconds(cluster) - before:.0f} s"
            stored = _server_megabytes(cluster, f"{size}-*")
            rows.append(_row(f"{size}, cluster", cost, server, stored))
        head = ["Corpus and store", "Time", "CPU time, job", "CPU time, server", "Peak memory, job"]
        yield markdown([*head, "Stored"], rows)
        yield _parity(context, folder, address)
        yield _evaluation_and_training(context, folder, address)
        yield _retrieval(context, cluster, address)


def _row(name: str, cost: Cost, server: str, stored: float) -> list[str]:
    times = f"{cost.seconds:.0f} s", f"{cost.processor_seconds:.0f} s", server
    return [name, *times, f"{cost.megabytes:,.0f} MB", f"{stored:,.0f} MB"]


def _pages() -> Iterator[Page]:
    return (page for page, _ in read_pages(find_files([ARTICLES])[0], Position(), silent))


def _server_seconds(cluster: Cluster) -> float:
    nodes = cluster.request("GET", "/_nodes/stats/process")["nodes"].values()
    return float(sum(node["process"]["cpu"]["total_in_millis"] for node in nodes)) / 1000


def _server_megabytes(cluster: Cluster, indices: str) -> float:
    cluster.request("POST", f"/{indices}/_flush")
    stats = cluster.request("GET", f"/{indices}/_stats/store")
    return float(stats["_all"]["primaries"]["store"]["size_in_bytes"]) / 1e6


def _parity(context: Context, folder: Path, address: str) -> str:
    pairs, stores = context.gold.read("stsb/dev.tsv").pairs[::3], (folder, address)
    texts = [terms_of(text) for pair in pairs for text in pair]
    concepts = [store_at(store).knowledge_base().concepts(texts) for store in stores]
    same = sum(np.array_equal(a.articles, b.articles) for a, b in zip(*concepts, strict=True))
    tables = [Featurizer.load("default", store).features(pairs).to_numpy() for store in stores]
    with warnings.catch_warnings(action="ignore", category=KnowledgeBaseWarning):
        scores = [list(map(float, Scorer.load("default", s).score_pairs(pairs))) for s in stores]
    return (
        f"The stores give the same top concepts for {same:,} of {len(texts):,} texts. Features "
        f"differ by at most {np.abs(tables[0] - tables[1]).max():.1e}, and scores by at most "
        f"{np.abs(np.subtract(scores[0], scores[1])).max():.1e}."
    )


def _evaluation_and_training(context: Context, folder: Path, address: str) -> str:
    """Each store trains a model of its own, which then scores from that store."""
    data = DATA / "gold" / "sts" / "2012"
    pairs = context.gold.read("stsb/dev.tsv").pairs[::3]
    pearsons, scores = [], []
    with warnings.catch_warnings(action="ignore", category=KnowledgeBaseWarning):
        for store in (folder, address):
            evaluation = Scorer.load("default", store).evaluate(data / "MSRvid.test.tsv")
            pearsons.append(evaluation.weighted_pearson)
            train(data / "MSRvid.train.tsv", model := context.scratch / "trained", store=store)
            scores.append(list(map(float, Scorer.load(model, store).score_pairs(pairs))))
    return (
        f"`evaluate` gives Pearsons that differ by {abs(pearsons[0] - pearsons[1]):.1e}. Models "
        f"trained from each store differ by at most "
        f"{np.abs(np.subtract(scores[0], scores[1])).max():.1e} in their scores."
    )


def _retrieval(context: Context, cluster: Cluster, address: str) -> str:
    user, password, authority = cluster.credentials.values()
    client = Client(
        cluster.address, basic_auth=(user, password), ca_certs=authority, request_timeout=300
    )
    documents = ({"_index": "plain", "title": p.title, "text": p.text} for p in _pages())
    helpers.bulk(client, documents)
    client.indices.refresh(index="plain")
    knowledge = store_at(address).knowledge_base()

    def plain(texts: list[str]) -> None:
        for text in texts:
            client.search(
                index="plain", body={"query": {"match": {"text": text}}, "size": bm25.TOP_CONCEPTS}
            )

    def ours(texts: list[str]) -> None:
        knowledge.concepts([terms_of(text) for text in texts])

    def rate(search: Callable[[list[str]], None], texts: list[str]) -> float:
        started = time.perf_counter()
        search(texts)
        return len(texts) / (time.perf_counter() - started)

    texts = list(dict.fromkeys(text for text, _ in context.gold.read("stsb/test.tsv").pairs))
    groups = [texts[start :: len(texts) // _QUERIES][:_QUERIES] for start in range(1 + _ROUNDS)]
    _warm_up, *rounds = [[rate(search, group) for search in (plain, ours)] for group in groups]
    slow, fast = map(median, zip(*rounds, strict=True))
    row = ["ESA queries a second", f"{slow:.1f}", f"{fast:.0f}", f"{fast / slow:.0f} times"]
    return markdown(["", "Plain `_search`", "samesense", "Ratio"], [row])
