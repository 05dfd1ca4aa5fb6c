"""Kill one of three nodes during each kind of work. Nothing acknowledged may be lost."""

import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Annotated

import numpy as np
import typer

from indexer import build_index
from indexer.stores import store_at
from scorer import KnowledgeBaseWarning, Scorer
from scorer.text import Pair
from tools.gold import ARTICLES, Gold
from tools.search_server import Cluster, Elasticsearch, Node, OpenSearch, running

_SAMPLE = ARTICLES / "enwiki-leads-00.jsonl.gz"
_ROWS_AN_ADD = 25


def main(
    source: Annotated[Path, typer.Argument(help="The articles to index.")] = _SAMPLE,
    opensearch: Annotated[bool, typer.Option("--opensearch", help="Drill on OpenSearch.")] = False,
) -> None:
    warnings.simplefilter("ignore", KnowledgeBaseWarning)
    pairs = Gold().read("stsb/dev.tsv").pairs[::2]
    with tempfile.TemporaryDirectory() as folder:
        build_index(source, folder)
        expected = [result.score for result in Scorer.load("default", folder).score_pairs(pairs)]

    with running(OpenSearch() if opensearch else Elasticsearch(), 3) as cluster:
        store = f"{cluster.address}/drill"
        _index_with_a_kill(cluster, store, source)
        _restart_the_dead(cluster)
        lost = _add_with_a_kill(cluster, store, [text for pair in pairs for text in pair])
        scores = _score_with_a_kill(cluster, store, pairs)
        survivors = len(_alive(cluster))
    difference = np.abs(np.subtract(scores, expected)).max()
    print(f"Nodes left: {survivors}. Largest difference from the embedded scores: {difference:.6f}")
    sys.exit(0 if survivors == 1 and not lost and difference < 0.001 else 1)


def _index_with_a_kill(cluster: Cluster, store: str, source: Path) -> None:
    def kill_once(stage: str, done: int, total: int | None) -> None:
        if stage == "Uploading articles" and done and len(_alive(cluster)) == 3:
            _kill(_elected(cluster), f"after {done:,} of {total:,} articles")

    # A copy on every node, since one node is all that will be left.
    build_index(source, store, shards=3, replicas=2, progress=kill_once)


def _restart_the_dead(cluster: Cluster) -> None:
    for node in cluster.nodes:
        if not node.is_alive:
            node.start()
    cluster.await_green()


def _add_with_a_kill(cluster: Cluster, store: str, texts: Sequence[str]) -> int:
    """Kill the node that takes the collection's writes. Returns how many texts were lost."""
    collection = Scorer.load("default", store).collection("texts", create=True)
    cluster.await_green()
    copies = cluster.request("GET", "/_cat/shards/drill-collection-texts?format=json")
    primary = next(copy["node"] for copy in copies if copy["prirep"] == "p")
    is_under_way = Event()

    def add_all() -> None:
        try:
            for end in range(_ROWS_AN_ADD, len(texts) + _ROWS_AN_ADD, _ROWS_AN_ADD):
                numbered = list(enumerate(texts))[end - _ROWS_AN_ADD : end]
                collection.add([{"id": str(number), "text": text} for number, text in numbered])
                if end >= len(texts) / 3:
                    is_under_way.set()
        finally:
            is_under_way.set()

    with ThreadPoolExecutor(1) as pool:
        adding = pool.submit(add_all)
        is_under_way.wait()
        _kill(_named(cluster, primary), "while texts were being added")
        adding.result()
    found = store_at(store).collection("texts").get([str(n) for n in range(len(texts))])
    lost = sum(item is None or item.text != text for item, text in zip(found, texts, strict=True))
    print(f"Texts acknowledged: {len(texts):,}. Counted: {len(collection):,}. Lost: {lost}.")
    return lost or abs(len(texts) - len(collection))


def _score_with_a_kill(cluster: Cluster, store: str, pairs: Sequence[Pair]) -> list[float]:
    def interrupted() -> Iterator[Pair]:
        yield from pairs[: len(pairs) // 2]
        _kill(_elected(cluster), f"after reading {len(pairs) // 2} of {len(pairs)} pairs")
        yield from pairs[len(pairs) // 2 :]

    return [result.score for result in Scorer.load("default", store).score_pairs(interrupted())]


def _alive(cluster: Cluster) -> list[Node]:
    return [node for node in cluster.nodes if node.is_alive]


def _elected(cluster: Cluster) -> Node:
    """The worst node to lose."""
    return _named(cluster, cluster.request("GET", "/_cat/master?format=json")[0]["node"])


def _named(cluster: Cluster, name: str) -> Node:
    return next(node for node in cluster.nodes if node.name == name)


def _kill(node: Node, when: str) -> None:
    node.kill()
    print(f"Killed {node.name} {when}.", flush=True)


if __name__ == "__main__":
    typer.run(main)
