"""The lessons as arrays in one folder, which is all that a machine that trains needs to have."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

COURSE, PUBLISHED, TUNED = "course.npz", "published.safetensors", "tuned.safetensors"
CHECKS = ("stsb/dev", "clinc150.val")
"""Sources that are only ever measured."""
OPENING, GAP = 1, 2
"""DeBERTa's [CLS] and [SEP]. Its padding is 0."""


@dataclass(frozen=True)
class Course:
    pieces: Array
    """Those of every text, end to end."""
    offsets: Array
    pairs: Array
    """(pair, side): the number of a text."""
    grades: Array
    """(pair, bound), as are `matches`."""
    matches: Array
    relations: Array
    """(pair, relation): whether it is possible."""
    sources: Array
    is_reserved: Array
    """For the stage that stacks the judge, which must see how it does on pairs new to it."""
    config: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> "Course":
        with np.load(folder / COURSE) as arrays:
            return cls(**{**arrays, "config": json.loads(str(arrays["config"]))})

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = vars(self) | {"config": json.dumps(self.config)}
        np.savez_compressed(folder / COURSE, **arrays)

    def lengths(self, rows: Array) -> Array:
        lengths: Array = np.diff(self.offsets)[self.pairs[rows]].sum(axis=1) + 3
        return lengths

    def rows_of(self, starts: Sequence[str]) -> Array:
        """Those of the sources whose names start so."""
        names = [name for name in np.unique(self.sources) if name.startswith(tuple(starts))]
        return np.flatnonzero(np.isin(self.sources, names))

    def marked(self, pairs: Array) -> Array:
        """(pair, position), padded to the longest."""
        texts = [[self._text(number) for number in pair] for pair in pairs.tolist()]
        rows = [[OPENING, *first, GAP, *second, GAP] for first, second in texts]
        padded = np.zeros((len(rows), max(map(len, rows))), dtype=np.int64)
        for number, row in enumerate(rows):
            padded[number, : len(row)] = row
        return padded

    def as_read(self, rows: Array) -> tuple[Array, Array]:
        """The pairs in the order that the shipped judge reads them, and which were turned."""
        pairs = self.pairs[rows]
        texts = ([self._text(number) for number in pair] for pair in pairs.tolist())
        is_turned = np.array([(len(one), one) < (len(other), other) for one, other in texts])
        return np.where(is_turned[:, None], pairs[:, ::-1], pairs), is_turned

    def batches(self, rows: Array, size: int, chance: np.random.Generator) -> Iterator[Array]:
        """One pass. A batch has pairs of roughly one length, so that little is padding."""
        rows = chance.permutation(rows)
        blurred = self.lengths(rows) * chance.uniform(0.98, 1.02, len(rows))
        parts = np.array_split(rows[np.argsort(blurred)], max(1, len(rows) // size))
        return (parts[number] for number in chance.permutation(len(parts)))

    def _text(self, number: int) -> list[int]:
        pieces: list[int] = self.pieces[self.offsets[number] : self.offsets[number + 1]].tolist()
        return pieces
