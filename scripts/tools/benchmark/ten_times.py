"""Both stores on the real corpus, and on a made-up one of ten times its size."""

import json
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from indexer.stores import KnowledgeBase, store_at
from indexer.text.tokens import terms_of
from tools.benchmark.cluster import pages
from tools.benchmark.context import Context
from tools.benchmark.index_jobs import Job, in_folder, on_cluster, server_seconds
from tools.benchmark.made_up_corpus import make_up
from tools.gold import ARTICLES
from tools.markdown import markdown
from tools.search_server import Cluster, Elasticsearch, running

MADE_UP, WIKIPEDIA = 1_300_000, 7_000_000
_CORPORA, _STORES = ("real", "made-up"), ("embedded", "cluster")
_SENTENCES, _ROUNDS = 200, 3

_Texts = Sequence[Sequence[str]]


def measure(context: Context) -> Iterator[str]:
    """Indexing 1.3 million articles.

    **The larger corpus is made up.** It is our real Wikipedia articles, followed by altered
    editions of them. In each edition, a third of the text changes places between articles, five
    words at a time, so that articles keep their lengths but are not copies. Invented words replace
    some rare ones, so that the vocabulary grows by Heaps' law as fitted to the real articles. It
    has no new topics, so it shows what a larger corpus costs, and not what it adds to scores.

    Each corpus is indexed into a folder (the embedded store) and onto a cluster of its own. That is
    one Elasticsearch node with a 1 GB heap, one shard, TLS and passwords, on the same machine. Its
    memory is not counted. Both jobs on the made-up corpus are killed with SIGKILL and run again:
    the embedded one half way through reading, and the other half way through the upload. Their
    figures cover both runs.

    A query asks for one text's top 1,000 concepts. The sentences are from STS Benchmark test, and
    the paragraphs are the news stories of Lee-50. Each figure is the mean over the texts, in the
    median of three rounds, after one that brings the index into memory. The embedded store first
    estimates every matching article's score, and scores only a shortlist in full. The aim was that
    a query on the made-up corpus takes at most 3 times as long as on the real one.

    To keep the stores, name a folder in `SAMESENSE_BENCHMARK_STORES`. A later run with that folder
    repeats only the queries.
    """
    folder = Path(os.environ.get("SAMESENSE_BENCHMARK_STORES") or context.scratch)
    sources = {"real": ARTICLES, "made-up": folder / "corpus"}
    exponent = _kept(folder / "corpus.json", lambda: make_up(pages(), MADE_UP, sources["made-up"]))
    jobs, knowledge, clusters = {}, {}, {}
    with ExitStack() as stack:
        for corpus, source in sources.items():
            data = folder / f"{corpus}-server"
            server = running(Elasticsearch(), heap="1g", is_timed=True, data=data)
            clusters[corpus] = cluster = stack.enter_context(server)
            embedded = folder / f"{corpus}-store"
            for store, build, work, address in (
                ("embedded", in_folder, embedded, str(embedded)),
                (
                    "cluster",
                    partial(on_cluster, cluster),
                    folder / corpus,
                    f"{cluster.address}/{corpus}",
                ),
            ):
                run = partial(build, source, work, corpus == "made-up")
                jobs[corpus, store] = Job(**_kept(folder / f"{corpus}-{store}.json", run))
                knowledge[corpus, store] = store_at(address).knowledge_base()
        real, large = (knowledge[corpus, "embedded"].manifest for corpus in _CORPORA)
        growth = large.articles / real.articles
        yield (
            f"The real corpus has {real.articles:,} articles and {real.terms:,} distinct terms, "
            f"which grow as the text's length to the power {exponent:.2f}. The made-up one has "
            f"{large.articles:,} articles, or {growth:.1f} times as many, and {large.terms:,} "
            f"terms, where that law gives {real.terms * growth**exponent:,.0f}."
        )
        yield _costs(jobs)
        yield "## Concept queries"
        texts = _texts(context)
        yield _query_times(knowledge, texts, clusters)
        yield _agreement(knowledge, [text for kind in texts.values() for text in kind])
    yield from _projection(jobs, real.articles, large.articles)


def _kept(path: Path, work: Callable[[], Any]) -> Any:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_bytes())


def _costs(jobs: dict[tuple[str, str], Job]) -> str:
    head = ["CPU time, job", "CPU time, server", "Peak memory, job", "Peak local disk", "Stored"]
    rows = []
    for store in _STORES:
        small, large = (
            np.array([j.processor_seconds, j.server_seconds, j.memory, j.scratch, j.stored])
            / [1, 1, 1e6, 1e6, 1e6]
            for j in (jobs[corpus, store] for corpus in _CORPORA)
        )
        units = ["s", "s", "MB", "MB", "MB"]
        for corpus, costs in zip(_CORPORA, (small, large), strict=True):
            cells = (f"{c:,.0f} {unit}" if c else "" for c, unit in zip(costs, units, strict=True))
            rows.append([f"{store.title()}, {corpus}", *cells])
        ratios = (f"{b / a:.1f} times" if a else "" for a, b in zip(small, large, strict=True))
        rows.append(["Growth", *ratios])
    return markdown(["Store and corpus", *head], rows)


def _texts(context: Context) -> dict[str, _Texts]:
    sentences = list(dict.fromkeys(text for text, _ in context.gold.read("stsb/test.tsv").pairs))
    stories = {text for pair in context.gold.read("documents/lee50.tsv").pairs for text in pair}
    return {
        "Sentence": list(map(terms_of, sentences[:: len(sentences) // _SENTENCES][:_SENTENCES])),
        "Paragraph": list(map(terms_of, sorted(stories))),
    }


def _scoring_every_posting() -> Any:
    return patch("indexer.stores.embedded.postings._LONG_POSTINGS", math.inf)


def _query_times(
    knowledge: dict[tuple[str, str], KnowledgeBase],
    texts: dict[str, _Texts],
    clusters: dict[str, Cluster],
) -> str:
    def row(name: str, store: str, queries: _Texts) -> list[str]:
        def milliseconds(corpus: str) -> float:
            before, started = server_seconds(clusters[corpus]), time.process_time()
            for query in queries:
                knowledge[corpus, store].concepts([query])
            seconds = time.process_time() - started
            if store == "cluster":
                seconds += server_seconds(clusters[corpus]) - before
            return seconds * 1000 / len(queries)

        _warm_up, *rounds = [list(map(milliseconds, _CORPORA)) for _ in range(1 + _ROUNDS)]
        small, large = np.median(rounds, axis=0)
        return [name, f"{small:.1f} ms", f"{large:.1f} ms", f"{large / small:.1f} times"]

    rows = []
    for kind, queries in texts.items():
        rows.append(row(f"{kind}, embedded", "embedded", queries))
        with _scoring_every_posting():
            rows.append(row(f"{kind}, embedded, with no shortlist", "embedded", queries))
        rows.append(row(f"{kind}, cluster, with the server's time", "cluster", queries))
    return markdown(["CPU time of a query", "Real", "Made-up", "Growth"], rows)


def _agreement(knowledge: dict[tuple[str, str], KnowledgeBase], texts: _Texts) -> str:
    rows = []
    for corpus in _CORPORA:
        embedded, cluster = (knowledge[corpus, store] for store in _STORES)
        found, remote = embedded.concepts(texts), cluster.concepts(texts)
        with _scoring_every_posting():
            scanned = embedded.concepts(texts)
        cells = []
        for others in (scanned, remote):
            gaps = [
                np.abs(a.weights - b.weights).max(initial=0)
                for a, b in zip(found, others, strict=True)
                if np.array_equal(a.articles, b.articles)
            ]
            cells.append(f"{len(gaps)} of {len(texts)}, weights within {max(gaps, default=1):.0e}")
        rows.append(
            [corpus.capitalize(), *cells, "Yes" if embedded.manifest == cluster.manifest else "No"]
        )
    head = [
        "Same concepts with no shortlist",
        "Same concepts on the cluster",
        "Same fingerprint",
    ]
    return markdown(["Corpus", *head], rows)


def _projection(jobs: dict[tuple[str, str], Job], real: int, made_up: int) -> Iterator[str]:
    def projected(cost: Callable[[Job], float], unit: str) -> Iterator[str]:
        for store in _STORES:
            small, large = (cost(jobs[corpus, store]) for corpus in _CORPORA)
            yield f"{large + (large - small) * (WIKIPEDIA - made_up) / (made_up - real):.1f} {unit}"

    yield f"## Projection to {WIKIPEDIA // 10**6} million articles"
    yield (
        "**This is a projection, not a measurement.** Each figure continues the line through the "
        "two corpora above. It assumes this machine, and plain-text articles as long as these. "
        "Scale it by your corpus's words, and allow more time for parsing MediaWiki markup. The "
        "line overstates memory, which is mostly a table of at most 100 million PMI values."
    )
    costs: dict[str, tuple[Callable[[Job], float], str]] = {
        "CPU time, with the server's": (
            lambda j: (j.processor_seconds + j.server_seconds) / 3600,
            "hours",
        ),
        "Peak memory, job": (lambda job: job.memory / 1e9, "GB"),
        "Peak local disk": (lambda job: job.scratch / 1e9, "GB"),
        "Stored, one copy": (lambda job: job.stored / 1e9, "GB"),
    }
    rows = ([name, *projected(*cost)] for name, cost in costs.items())
    yield markdown(["", "Embedded", "Cluster"], rows)
