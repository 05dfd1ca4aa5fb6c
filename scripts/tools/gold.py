"""The public labelled data, and the rules on which of it a shipped model may learn from."""

import json
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.arrays import Array
from scorer.files.columns import USUAL_COLUMNS
from scorer.files.sources import DataSet, read_data_sets
from scorer.text import Pair

DATA = Path(os.environ.get("SAMESENSE_DATA") or Path(__file__).parents[3] / "shared" / "data")
"""Holds `gold/` and `wikipedia/`. docs/data.md gives the layout."""

ARTICLES = DATA / "wikipedia" / "articles"

_SICK_PAIRS = 1500
_QUORA_PAIRS = 5000
_PAWS_PAIRS = 1000
_REFUTATIONS, _REFUTATION_GRADE = 1500, 2.5

# Yes/no labels as grades. A pair labelled "no" in these sets is still on one topic.
_QUORA_GRADES = (2.0, 4.5)
_PAWS_GRADES = (3.0, 4.75)


def text_key(text: str) -> str:
    return "".join(text.lower().split())


def pair_key(pair: Pair) -> frozenset[str]:
    """The same for a pair in any order, case and spacing."""
    return frozenset(map(text_key, pair))


def keep(data: DataSet, wanted: Callable[[Pair], bool]) -> DataSet:
    return _rows(data, [row for row, pair in enumerate(data.pairs) if wanted(pair)])


def source_of(data: DataSet | str) -> str:
    """`headlines` for `sts/2013/headlines.test.tsv`."""
    return Path(data if isinstance(data, str) else data.name).name.split(".")[0]


class AlignedPair(NamedTuple):
    source: list[str]
    target: list[str]
    sure: Array
    """Source tokens by target tokens."""


class Gold:
    def __init__(self, folder: Path = DATA / "gold") -> None:
        self.folder = folder

    def read(self, name: str) -> DataSet:
        (data,) = read_data_sets(self.folder / name, USUAL_COLUMNS)
        return replace(data, name=name)

    def alignments(self, name: str) -> list[AlignedPair]:
        pairs = []
        for line in (self.folder / "alignment" / f"{name}.jsonl").read_bytes().splitlines():
            record = json.loads(line)
            sure = np.zeros((len(record["source"]), len(record["target"])), dtype=bool)
            sure[tuple(np.array(record["sure"], dtype=int).reshape(-1, 2).T)] = True
            pairs.append(AlignedPair(record["source"], record["target"], sure))
        return pairs

    def years(self, *years: int, split: str = "") -> list[DataSet]:
        starts = tuple(f"sts/{year}/" for year in years)
        return [
            d for d in self.semeval if d.name.startswith(starts) and d.name.endswith(f"{split}.tsv")
        ]

    @cached_property
    def semeval(self) -> list[DataSet]:
        paths = sorted(self.folder.glob("sts/*/*.tsv"))
        return [self.read(path.relative_to(self.folder).as_posix()) for path in paths]

    @cached_property
    def quora(self) -> tuple[DataSet, DataSet]:
        return split_off_quarter(self.read("duplicates/quora.tsv"))

    @cached_property
    def paws(self) -> tuple[DataSet, DataSet]:
        return split_off_quarter(self.read("contrast/paws-wiki.dev.tsv"))

    @cached_property
    def paragraphs(self) -> DataSet:
        """What the stage that grades long texts learns from."""
        return self.read("documents/clss.paragraph2sentence.train.tsv")

    @cached_property
    def refutations(self) -> DataSet:
        """Sentences that people edited to refute them. The file's first pairs are for tuning."""
        pairs = self.inferences("refutations.train")[0][-_REFUTATIONS:]
        data = DataSet("refutations", pairs, np.full(len(pairs), _REFUTATION_GRADE))
        return keep(data, lambda pair: pair_key(pair) not in self.forbidden)

    def inferences(self, name: str) -> tuple[list[Pair], Array]:
        """The pairs of a file in `conflicts/`, and each one's label as a word."""
        rows = self._fields(self.folder / "conflicts" / f"{name}.tsv")
        return [(first, second) for _, first, second in rows], np.array([row[0] for row in rows])

    @cached_property
    def cases(self) -> tuple[list[Pair], Array]:
        """The hard cases, and whether each is `same`, `different` or a `conflict`."""
        lines = (self.folder.parents[1] / "cases" / "pairs.jsonl").read_bytes().splitlines()
        rows = list(map(json.loads, lines))
        return [(r["text1"], r["text2"]) for r in rows], np.array([r["expect"] for r in rows])

    @cached_property
    def held_out(self) -> list[DataSet]:
        """The graded sets that no shipped model may learn from."""
        return [self.read("stsb/dev.tsv"), self.read("stsb/test.tsv"), self.quora[1], self.paws[1]]

    @cached_property
    def training(self) -> list[DataSet]:
        """What the shipped model learns from, with every label on the 0-5 scale."""
        sick = sample(self.read("sick/train.tsv"), _SICK_PAIRS)
        candidates = [
            *self.semeval,
            _graded(sick, (1, 5), (0, 5)),
            _graded(sample(self.quora[0], _QUORA_PAIRS), (0, 1), _QUORA_GRADES),
            _graded(sample(self.paws[0], _PAWS_PAIRS), (0, 1), _PAWS_GRADES),
        ]
        forbidden = self.forbidden
        allowed = (keep(data, lambda pair: pair_key(pair) not in forbidden) for data in candidates)
        return [data for data in allowed if data.pairs]

    def refuse_held_out(self, pairs: Iterable[Pair]) -> None:
        if leaked := self.forbidden & set(map(pair_key, pairs)):
            raise ValueError(f"{len(leaked)} held-out pairs are among the training pairs")

    @cached_property
    def forbidden(self) -> set[frozenset[str]]:
        """The keys of all the pairs that figures are reported on."""
        tests = [*self.folder.glob("conflicts/*.test.tsv"), *self.folder.glob("documents/*.tsv")]
        tests += [*self.folder.glob("languages/*.tsv"), *self.folder.glob("languages/stsb-mt/*")]
        rows = (row for path in tests if ".train." not in path.name for row in self._fields(path))
        others = [*((first, second) for _, first, second in rows), *self.cases[0]]
        return _keys(self.held_out) | set(map(pair_key, others))

    @staticmethod
    def _fields(path: Path) -> list[list[str]]:
        return [line.decode().split("\t") for line in path.read_bytes().splitlines()]


def split_off_quarter(data: DataSet) -> tuple[DataSet, DataSet]:
    """The rest, and a fixed quarter. Pairs that are linked through any text stay together."""
    keys, ends = np.unique([list(map(text_key, pair)) for pair in data.pairs], return_inverse=True)
    ends = ends.reshape(-1, 2)
    links = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(len(keys),) * 2)
    _, group = connected_components(links, directed=False)
    first_texts = keys[np.unique(group, return_index=True)[1]]
    is_held = np.array([zlib.crc32(text.encode()) % 4 == 0 for text in first_texts])
    held = is_held[group[ends[:, 0]]]
    return _rows(data, np.flatnonzero(~held).tolist()), _rows(data, np.flatnonzero(held).tolist())


def _keys(data_sets: Iterable[DataSet]) -> set[frozenset[str]]:
    return {pair_key(pair) for data in data_sets for pair in data.pairs}


def _rows(data: DataSet, rows: Sequence[int]) -> DataSet:
    return DataSet(data.name, [data.pairs[row] for row in rows], data.labels[list(rows)])


def sample(data: DataSet, size: int) -> DataSet:
    return _rows(data, np.linspace(0, len(data.pairs) - 1, size).astype(int).tolist())


def _graded(data: DataSet, labels: Sequence[float], grades: Sequence[float]) -> DataSet:
    return replace(data, labels=np.interp(data.labels, labels, grades))
