"""Collections on Elasticsearch's approximate `knn`, beside the embedded store's exact search."""

import time
from collections.abc import Callable, Iterator, Sequence
from statistics import mean, median
from typing import Any

from indexer.arrays import Array
from indexer.parallel import batches
from indexer.stores import store_at
from indexer.stores.items import Entry, Item, Items
from indexer.text.tokens import terms_of
from scorer import Scorer
from scorer.encoders import embeddings
from tools.benchmark.context import Context
from tools.benchmark.matching import many_texts
from tools.markdown import markdown
from tools.search_server import Elasticsearch, running

_QUESTIONS, _QUESTIONS_ASKED = 5000, 1000
_TEXTS, _TEXTS_ASKED = 100_000, 200
_TOP = 10
_FILTERS: dict[str, list[list[str]]] = {"no filter": [], "a filter that 10% pass": [["tenth-0"]]}


def measure(context: Context) -> Iterator[str]:
    """Collections on Elasticsearch.

    A store in a folder (the embedded store) finds a query's nearest vectors exactly, and
    Elasticsearch finds them approximately. This part measures what that loses, on one node with a 1
    GB heap that shares the cores.

    The first collection holds Quora questions, and each query is the question that Quora's data
    pairs with one of them. The larger one mixes Quora questions and Wikipedia sentences, and is
    searched for 200 others. Recall is the share of the embedded store's top 10 that Elasticsearch
    also returns. A whole search also encodes the query, adds the BM25 candidates and scores the
    shortlist. Times of searches are medians, and the stores take turns.
    """
    with running(Elasticsearch(), heap="1g", is_timed=True) as cluster:
        stores = str(context.scratch / "knn"), f"{cluster.address}/knn"
        scorers = [Scorer.load("default", store, create=True) for store in stores]
        yield _first_hits(context, scorers)
        yield _at_scale(context, scorers, stores)


def _first_hits(context: Context, scorers: Sequence[Scorer]) -> str:
    partner_of = dict(context.gold.read("duplicates/quora.tsv").pairs)
    questions = list(partner_of)[:_QUESTIONS]
    queries = [partner_of[question] for question in questions][:_QUESTIONS_ASKED]
    collections = [scorer.collection("questions", create=True) for scorer in scorers]
    for collection in collections:
        collection.add(questions)
    same = sum(len({c.search(query)[0].id for c in collections}) == 1 for query in queries)
    return (
        f"On {len(questions):,} Quora questions, the stores give the same first hit for {same:,} "
        f"of {len(queries):,} queries."
    )


def _at_scale(context: Context, scorers: Sequence[Scorer], stores: Sequence[str]) -> str:
    """The texts are encoded once, and written to each store below the level of `add`."""
    texts = many_texts(context, _TEXTS + _TEXTS_ASKED)
    vectors = _encode(context, texts)
    collections = [scorer.collection("texts", create=True) for scorer in scorers]
    both = [store_at(store).collection("texts") for store in stores]
    seconds = [_write(items, texts[:_TEXTS], vectors[:_TEXTS]) for items in both]
    rows = [["Writing, without encoding", *(f"{taken:.0f} s" for taken in seconds), ""]]
    for name, where in _FILTERS.items():
        searches = [lambda v, items=items, w=where: items.nearest(v, _TOP, w) for items in both]
        rows.append(_compare(f"Nearest {_TOP} vectors, {name}", searches, list(vectors[_TEXTS:])))
    rows.append(_compare("A whole search", [c.search for c in collections], texts[_TEXTS:]))
    return markdown([f"{len(collections[1]):,} texts", "Embedded", "Elasticsearch", "Recall"], rows)


def _encode(context: Context, texts: Sequence[str]) -> Array:
    return embeddings(context.scorer._engine.retriever, texts)


def _write(items: Items, texts: Sequence[str], vectors: Array) -> float:
    entries = [
        Entry(Item(number, text, {}), terms_of(text), [f"tenth-{number % 10}"], vector)
        for number, (text, vector) in enumerate(zip(texts, vectors, strict=True))
    ]
    started = time.perf_counter()
    for batch in batches(entries, lambda _: 1, 2000):
        items.put(batch)
    return time.perf_counter() - started


def _compare(
    name: str, searches: Sequence[Callable[..., Sequence[Any]]], queries: Sequence[Any]
) -> list[str]:
    """The stores take turns to go first, and only the first is timed: it leaves encodings kept."""
    seconds: list[list[float]] = [[], []]
    shares = []
    for number, query in enumerate(queries):
        found = {}
        for side in (number % 2, 1 - number % 2):
            started = time.perf_counter()
            found[side] = {hit.id for hit in searches[side](query)}
            if side == number % 2:
                seconds[side].append(time.perf_counter() - started)
        shares.append(len(found[0] & found[1]) / len(found[0]))
    return [name, *(f"{1000 * median(taken):.0f} ms" for taken in seconds), f"{mean(shares):.1%}"]
