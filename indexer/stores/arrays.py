"""A folder of named `.npy` arrays: written piece by piece, read memory-mapped."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from indexer.arrays import Array, Ragged, offsets_of
from indexer.disk import flush_to_disk
from indexer.text.tokens import MAX_TERM_BYTES


def term_keys(terms: Sequence[str]) -> Array:
    """Terms as the fixed-width byte strings that sorted term arrays hold."""
    encoded = (term.encode() for term in terms)
    keys = [key if len(key) <= MAX_TERM_BYTES else b"" for key in encoded]
    return np.array(keys, dtype=f"S{MAX_TERM_BYTES}")


class ArrayFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, name: str) -> Array:
        # A plain view: slicing an np.memmap costs several times as much.
        return np.asarray(np.load(self._file(name), mmap_mode="r", allow_pickle=False))

    def __setitem__(self, name: str, array: Array) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        np.save(self._file(name), np.ascontiguousarray(array), allow_pickle=False)

    def __contains__(self, name: str) -> bool:
        return self._file(name).exists()

    def update(self, arrays: Mapping[str, Array]) -> None:
        for name, array in arrays.items():
            self[name] = array

    def ragged(self, name: str, values: str = "values") -> Ragged:
        return Ragged(self[f"{name}.offsets"], self[f"{name}.{values}"])

    def append(self, name: str, rows: Array) -> None:
        """Add rows to an array without reading it. NumPy leaves room in the header for this."""
        if name not in self:
            self[name] = rows
            return
        with self._file(name).open("r+b") as file:
            _grow(file, rows)

    def append_ragged(self, name: str, lengths: Array, **columns: Array) -> None:
        offsets = f"{name}.offsets"
        if offsets not in self:
            self[offsets] = np.zeros(1, dtype=np.int64)
        self.append(offsets, self[offsets][-1] + offsets_of(lengths)[1:])
        for column, values in columns.items():
            self.append(f"{name}.{column}", values)

    def flush(self) -> None:
        for path in self.path.iterdir():
            flush_to_disk(path)

    def digest(self, name: str) -> bytes:
        with self._file(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()

    def _file(self, name: str) -> Path:
        return self.path / f"{name}.npy"


def _grow(file: BinaryIO, rows: Array) -> None:
    npy.read_magic(file)
    (count, *shape), _, dtype = npy.read_array_header_1_0(file)
    header = {"descr": dtype.str, "fortran_order": False, "shape": (count + len(rows), *shape)}
    file.seek(0)
    npy.write_array_header_1_0(file, header)
    file.seek(0, 2)
    file.write(np.ascontiguousarray(rows, dtype=dtype).tobytes())
