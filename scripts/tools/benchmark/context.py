"""What the parts of one benchmark run share."""

import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from indexer.arrays import Array
from indexer.disk import cache_folder
from indexer.stores import STARTER
from scorer import Scorer
from scorer.encoders import MINILM
from scorer.files.sources import DataSet
from scorer.systems import System
from scorer.text import Pair
from scorer.training.fitting import Examples
from tools.benchmark.processes import Cost, cost_of
from tools.gold import Gold
from tools.tables import Tables
from tools.teaching.lessons import made_sets

SAMESENSE = [sys.executable, "-m", "scorer"]
_PEERS = ("sentence-transformers", "semhash", "model2vec[distill]", "splink>=5", "pandas<3")


class Context:
    def __init__(self, scratch: Path, peer_python: Path | None) -> None:
        self.scratch = scratch
        self.gold = Gold()
        self.system = System.named("default").unlearnt
        """For fitting from scratch."""
        self.scorer = Scorer.load("default", STARTER)
        self._peer_python = peer_python
        self._index_costs: dict[Path, Cost] = {}
        self.tables = Tables()
        self._cosines: dict[Pair, float] = {}

    @cached_property
    def peer(self) -> list[str]:
        """The command that runs `peer.py`, in an environment of its own since it needs torch."""
        python = self._peer_python or cache_folder() / "peer" / "bin" / "python"
        if self._peer_python is None:
            subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
            subprocess.run([python, "-m", "pip", "install", "-q", *_PEERS], check=True)
        command = [str(python), "-P", str(Path(__file__).with_name("peer.py"))]
        command += [MINILM.repository, MINILM.revision]
        print(output_of([*command, "download"]), end="\n\n")
        return command

    def other_peer(self, script: str, *arguments: str) -> list[str]:
        return [*self.peer[:2], str(Path(__file__).with_name(script)), *arguments]

    @cached_property
    def training(self) -> Examples:
        """All that the shipped models learn from, but for what a model has labelled."""
        return self.examples(self.labelled)

    @cached_property
    def labelled(self) -> list[DataSet]:
        return [*self.gold.training, *made_sets(self.gold, self.tables.knowledge.lexicon)]

    @cached_property
    def semeval(self) -> Examples:
        return self.examples(self.gold.semeval)

    def indexed(self, source: Path) -> tuple[Path, Cost]:
        """An embedded store of the source, built once in a run, and what building it cost."""
        folder = self.scratch / f"{source.stem}-store"
        if source not in self._index_costs:
            self._index_costs[source] = index_cost(source, str(folder))
        return folder, self._index_costs[source]

    def examples(self, data_sets: Sequence[DataSet]) -> Examples:
        return self.tables.examples(self.system, data_sets)

    def peer_cosines(self, pairs: Sequence[Pair]) -> Array:
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._cosines]:
            path = self.write_pairs("peer.jsonl", new)
            found = json.loads(output_of([*self.peer, "score", str(path)]))
            self._cosines |= dict(zip(new, found, strict=True))
        return np.array([self._cosines[pair] for pair in pairs])

    def write_pairs(self, name: str, pairs: Iterable[Pair]) -> Path:
        lines = (json.dumps({"text1": a, "text2": b}) + "\n" for a, b in pairs)
        (self.scratch / name).write_text("".join(lines), encoding="utf-8")
        return self.scratch / name


def index_cost(source: Path, store: str) -> Cost:
    return cost_of([*SAMESENSE, "index", str(source), "--store", store], interval=0.2)


def output_of(command: Sequence[str]) -> str:
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{finished.stderr}")
    return finished.stdout.strip()
