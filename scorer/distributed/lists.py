"""One list or two: their texts in the scratch folder, and their copies found from digests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow

from indexer.arrays import Array, offsets_of
from indexer.errors import InputError
from scorer.distributed.exchange import Stock, save
from scorer.distributed.pieces import Partitioned, Piece
from scorer.distributed.running import Job, Workspace
from scorer.files.cells import as_json
from scorer.files.columns import Columns, ListShape, check_roles
from scorer.files.lists import ids_of
from scorer.files.sources import read_texts
from scorer.files.table import places
from scorer.matching.links import BLANK
from scorer.text.identity import identity

_DIGEST_BYTES = 16


class Side(NamedTuple):
    table: Partitioned
    text_column: str
    id_column: str | None

    @classmethod
    def of(cls, table: Partitioned, columns: Columns) -> Self:
        shape, sample = ListShape(columns), table.sample()
        check_roles(columns, [sample])
        (text,) = shape.find_text(sample, list(sample.rows))
        key = shape.find_id(sample)
        table.require([text, key] if key else [text])
        return cls(table, text, key)


@dataclass(frozen=True)
class Lists:
    """Rows are numbered from 0, and those of a second list follow those of the first."""

    sides: Sequence[Side]
    texts: Stock
    """Each row's `text`, and its `id` as JSON."""
    firsts: Array
    """For each row, the first in its list that has the same text, or `BLANK`."""
    warnings: tuple[str, ...]

    @classmethod
    def read(cls, job: Job, sides: Sequence[Side]) -> Self:
        pieces = [piece for side in sides for piece in side.table.pieces]
        files = [job.space.scratch / f"texts-{at}" for at in range(len(pieces))]
        stock = Stock(files, offsets_of(list(map(len, pieces))))
        places_left = zip(files, stock.starts.tolist(), strict=False)
        firsts, warnings, offset = [], [], 0
        for side in sides:
            tasks = [
                (piece, side.text_column, side.id_column, *next(places_left), offset)
                for piece in side.table.pieces
            ]
            texts, ids = map(np.concatenate, zip(*job.map("Reading", _read, tasks), strict=True))
            _refuse_repeats(side, _first_with_same(ids))
            firsts.append(np.where(texts == b"", BLANK, offset + _first_with_same(texts)))
            if len(blanks := np.flatnonzero(texts == b"")):
                more = f", and {len(blanks) - 1:,} more" if len(blanks) > 1 else ""
                warnings.append(f"{_place(side, blanks[0])}{more}: a blank text matches nothing.")
            offset += len(texts)
        return cls(sides, stock, np.concatenate(firsts), tuple(warnings))

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def second(self) -> int | None:
        """The first row of the second list, if there is one."""
        return len(self.sides[0].table) if self.sides[1:] else None

    def distinct(self) -> Array:
        """The first row of each text."""
        return np.flatnonzero(self.firsts == np.arange(len(self)))


def _read(
    _: Workspace, piece: Piece, text: str, key: str | None, file: Path, start: int, offset: int
) -> tuple[Array, Array]:
    table, rows = piece.table([text, key or text]), np.arange(start, start + len(piece))
    texts = [its for _, (its,) in read_texts(table, [[text]])]
    ids = ids_of(table, list(table.rows), key) if key else (rows - offset + 1).tolist()
    cells = [pyarrow.array(its, pyarrow.large_string()) for its in (texts, map(as_json, ids))]
    batch = pyarrow.record_batch([rows, *cells], ["row", "text", "id"])
    save(file, batch.schema, [batch])
    return _digests(map(identity, texts)), _digests(map(str, ids if key else ()))


def _digests(keys: Iterable[str]) -> Array:
    """Empty for an empty key."""
    digests = [key and blake2b(key.encode(), digest_size=_DIGEST_BYTES).digest() for key in keys]
    return np.array(digests, f"S{_DIGEST_BYTES}")


def _first_with_same(digests: Array) -> Array:
    _, firsts, groups = np.unique(digests, return_index=True, return_inverse=True)
    return firsts[groups]


def _refuse_repeats(side: Side, firsts: Array) -> None:
    for row in np.flatnonzero(firsts != np.arange(len(firsts)))[:1]:
        raise InputError(
            f"{_place(side, row)} has the id of {_place(side, firsts[row])}. Give each row its "
            f"own, or rename the column '{side.id_column}' to have rows numbered."
        )


def _place(side: Side, row: int) -> str:
    starts = offsets_of(list(map(len, side.table.pieces)))
    piece = side.table.pieces[at := int(np.searchsorted(starts, row, "right")) - 1]
    return places(str(piece.path), [int(piece.start + row - starts[at] + 1)])
