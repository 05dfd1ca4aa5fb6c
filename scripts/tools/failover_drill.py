"""Kill a node while indexing and another while scoring: scores must equal the embedded ones."""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from indexer import build_index
from scorer import KnowledgeBaseWarning, Scorer
from scorer.text import Pair
from tools.gold import ARTICLES, Gold
from tools.search_server import Node, request, running

_SAMPLE = ARTICLES / "enwiki-leads-00.jsonl.gz"


def main(
    source: Annotated[Path, typer.Argument(help="The articles to index.")] = _SAMPLE,
) -> None:
    warnings.simplefilter("ignore", KnowledgeBaseWarning)
    pairs = Gold().read("stsb/dev.tsv").pairs[::2]
    with tempfile.TemporaryDirectory() as folder:
        build_index(source, folder)
        expected = [result.score for result in Scorer.load("default", folder).score_pairs(pairs)]

    with running(3, heap="512m") as nodes:
        store = f"opensearch+{','.join(node.url for node in nodes)}/drill"

        def kill_during_upload(stage: str, done: int, total: int | None) -> None:
            if stage == "Uploading articles" and done and len(_alive(nodes)) == 3:
                _kill_manager(nodes, f"after {done:,} of {total:,} articles")

        # A copy on every node, since one node is all that will be left.
        build_index(source, store, shards=3, replicas=2, progress=kill_during_upload)

        def pairs_with_a_kill() -> Iterator[Pair]:
            yield from pairs[: len(pairs) // 2]
            _kill_manager(nodes, f"after reading {len(pairs) // 2} of {len(pairs)} pairs")
            yield from pairs[len(pairs) // 2 :]

        scores = [
            result.score
            for result in Scorer.load("default", store).score_pairs(pairs_with_a_kill())
        ]
        survivors = len(_alive(nodes))
    difference = np.abs(np.subtract(scores, expected)).max()
    print(f"Nodes left: {survivors}. Largest difference from the embedded scores: {difference:.6f}")
    sys.exit(0 if survivors == 1 and difference < 0.001 else 1)


def _alive(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if node.process.poll() is None]


def _kill_manager(nodes: list[Node], when: str) -> None:
    """The elected node is the worst one to lose."""
    (manager,) = request("GET", f"{_alive(nodes)[0].url}/_cat/cluster_manager?format=json")
    process = nodes[int(manager["node"].removeprefix("node"))].process
    process.kill()
    process.wait()
    print(f"Killed {manager['node']} {when}.", flush=True)


if __name__ == "__main__":
    typer.run(main)
