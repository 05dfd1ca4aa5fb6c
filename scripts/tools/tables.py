"""Feature tables kept on disk by pair and by group, so that no tool computes one twice."""

import hashlib
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from typer import Option

from indexer.arrays import Array
from indexer.disk import cache_folder, replacing
from indexer.parallel import batches
from indexer.progress import Progress, counted, silent
from indexer.stores import STARTER, store_at
from scorer.engine.extraction import Extractor
from scorer.features import GROUPS, Needs
from scorer.files.sources import DataSet
from scorer.systems import System
from scorer.text import Pair
from scorer.training.fitting import Examples

FRESH = Option(help="Forget cached features and scores, as after a change of code.")
_PAIRS_A_FILE = 1000
_READ_BY_ALL = ("cores", "languages")
"""These groups change what the others read."""


def forget_tables() -> None:
    shutil.rmtree(cache_folder() / "tables", ignore_errors=True)


class Tables:
    def __init__(self, store: str = STARTER, progress: Progress = silent) -> None:
        self.knowledge = store_at(store).knowledge_base()
        self._progress = progress

    def examples(self, system: System, data_sets: Sequence[DataSet]) -> Examples:
        pairs = list(chain.from_iterable(data.pairs for data in data_sets))
        groups = [group for group in system.features if Needs.LABELS not in GROUPS[group]]
        keys, known = list(map(_digest, pairs)), {g: self._read(system, g)[1] for g in groups}
        lacking: dict[tuple[str, ...], dict[str, Pair]] = {}
        for key, pair in zip(keys, pairs, strict=True):
            if missing := tuple(group for group in groups if key not in known[group]):
                lacking.setdefault(missing, {})[key] = pair
        for missing, its_pairs in lacking.items():
            self._compute(system, missing, list(its_pairs.values()))
        parts = [self._read(system, group) for group in groups]
        table = np.hstack([[rows[key] for key in keys] for _, rows in parts])
        names = [name for its_names, _ in parts for name in its_names]
        return Examples.of(data_sets, table, names, self.knowledge.manifest.fingerprint)

    def _compute(self, system: System, groups: tuple[str, ...], pairs: Sequence[Pair]) -> None:
        always = (group for group in _READ_BY_ALL if group in system.features)
        part = replace(system, features=tuple(dict.fromkeys([*groups, *always])))
        if Needs.ENCODER not in part.needs:
            part = replace(part, encoder=None)
        if Needs.JUDGE not in part.needs:
            part = replace(part, judge=None)
        if Needs.LARGE_ENCODER not in part.needs:
            part = replace(part, large_encoder=None)
        extractor = Extractor(part, self.knowledge)
        names = np.array(extractor.names)
        todo = counted(pairs, f"Features of {system.name}", self._progress, len(pairs))
        for batch in batches(todo, lambda _: 1, _PAIRS_A_FILE):
            table, keys = extractor.table(batch), list(map(_digest, batch))
            for group in groups:
                own = np.char.startswith(names, f"{group}.")
                path = self._folder(system, group) / f"{secrets.token_hex(8)}.npz"
                with replacing(path) as scratch, scratch.open("wb") as stream:
                    np.savez(stream, names=names[own], keys=keys, table=table[:, own])

    def _read(self, system: System, group: str) -> tuple[list[str], dict[str, Array]]:
        names: list[str] = []
        rows: dict[str, Array] = {}
        for path in self._folder(system, group).glob("*.npz"):
            with np.load(path) as saved:
                names = saved["names"].tolist()
                rows |= dict(zip(saved["keys"].tolist(), saved["table"], strict=True))
        return names, rows

    def _folder(self, system: System, group: str) -> Path:
        settings = self.knowledge.manifest.fingerprint, system.encoder, system.spaces
        own = [spec.modules for spec in system.encoders if spec.modules]
        judge = (system.judge, system.judges_all) if Needs.JUDGE in GROUPS[group] else None
        key = _digest((*settings, system.weightings, judge, Needs.CORES in system.needs, *own))
        folder = cache_folder() / "tables" / f"{group}-{key}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
