"""Both stores on the real corpus: whether they agree, and the speed of the cluster's queries."""

import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
from elasticsearch import Elasticsearch as Client
from elasticsearch import helpers

from indexer import build_index
from indexer.corpus.page import Page
from indexer.corpus.sources import Position, find_files, read_pages
from indexer.progress import silent
from indexer.stores import bm25, store_at
from indexer.text.tokens import terms_of
from scorer import Featurizer, KnowledgeBaseWarning, Scorer, train
from tools.benchmark.context import Context
from tools.gold import ARTICLES, DATA
from tools.markdown import markdown
from tools.search_server import Cluster, Elasticsearch, running

_QUERIES, _ROUNDS = 40, 3


def measure(context: Context) -> Iterator[str]:
    """The same scores from both stores.

    The real corpus is indexed into a folder, and onto one Elasticsearch node with a 1 GB heap, one
    shard, TLS and passwords. The pairs are every third one of STS Benchmark dev. `evaluate` reads
    MSRvid test, and `train` reads MSRvid train.

    The table compares samesense's concept queries with ordinary searches of an index that has the
    default mappings and stores each article's text. Each query is a sentence of STS Benchmark, and
    asks for the top 1,000 articles. The two kinds take turns, and the figures are the medians of
    three rounds of 40 queries.
    """
    folder, _ = context.indexed(ARTICLES)
    with running(Elasticsearch(), heap="1g", is_timed=True) as cluster:
        build_index(ARTICLES, address := f"{cluster.address}/wikipedia")
        yield _parity(context, folder, address)
        yield _evaluation_and_training(context, folder, address)
        yield _retrieval(context, cluster, address)


def pages() -> Iterator[Page]:
    return (page for page, _ in read_pages(find_files([ARTICLES])[0], Position(), silent))


def _parity(context: Context, folder: Path, address: str) -> str:
    pairs, stores = context.gold.read("stsb/dev.tsv").pairs[::3], (folder, address)
    tables = [Featurizer.load("default", store).features(pairs).to_numpy() for store in stores]
    with warnings.catch_warnings(action="ignore", category=KnowledgeBaseWarning):
        scores = [list(map(float, Scorer.load("default", s).score_pairs(pairs))) for s in stores]
    return (
        f"The two stores' features differ by at most {np.abs(tables[0] - tables[1]).max():.1e}, "
        f"and their scores by at most {np.abs(np.subtract(scores[0], scores[1])).max():.1e}."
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
    documents = ({"_index": "plain", "title": p.title, "text": p.text} for p in pages())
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
