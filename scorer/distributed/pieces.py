"""A table in many Parquet files, cut into pieces that one task can hold."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import pyarrow
from pyarrow.parquet import ParquetFile, read_metadata

from indexer.arrays import offsets_of
from indexer.disk import local_path
from indexer.errors import InputError
from indexer.stores import Address
from indexer.versioned_tables import refuse_versioned_table
from scorer.files.formats import int96
from scorer.files.formats.arrow_cells import as_type, python_cells
from scorer.files.formats.parquet import damage_explained, index_as_column
from scorer.files.table import Row, Table

_SAMPLE_ROWS, _ROWS_READ = 50, 4096
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Piece:
    path: Path
    stamp: tuple[int, int]
    start: int
    stop: int
    implied: dict[str, str | range | None]
    """Columns that the file does not hold: from its folders' names, or pandas's named range."""
    schema: Any
    """Of the whole table."""
    int96_unit: str

    def __len__(self) -> int:
        return self.stop - self.start

    def read(self, columns: Sequence[str] | None = None) -> Any:
        """As an Arrow table. A column that only other files have is empty."""
        fields = [self.schema.field(name) for name in columns or self.schema.names]
        if not self.path.is_file() or _stamp(self.path) != self.stamp:
            raise InputError(
                f"{self.path} has changed during the job, or a worker cannot see it. Leave the "
                "input as it is, on a file system that every worker has at the same path."
            )
        with damage_explained(str(self.path)):
            held = self._held([field.name for field in fields])
        arrays = [self._column(field, held) for field in fields]
        return pyarrow.table(arrays, schema=pyarrow.schema(fields, self.schema.metadata))

    def table(self, columns: Sequence[str] | None = None) -> Table:
        """With rows numbered as in the file, for messages."""
        read = self.read(columns and list(dict.fromkeys(columns)))
        with damage_explained(str(self.path)):
            cells = [[c for its in column.chunks for c in python_cells(its)] for column in read]
        named = (dict(zip(read.column_names, its, strict=True)) for its in zip(*cells, strict=True))
        rows = [Row(*row) for row in enumerate(named, self.start + 1)]
        return Table(str(self.path), read.column_names, rows, "parquet")

    def _held(self, names: list[str]) -> Any:
        """A row group may be far longer than a piece, so it is streamed."""
        with ParquetFile(
            self.path,
            buffer_size=1 << 20,
            pre_buffer=False,
            coerce_int96_timestamp_unit=self.int96_unit,
        ) as file:
            fields = [field for field in file.schema_arrow if field.name in names]
            sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
            starts, batches = offsets_of(sizes), []
            groups = [at for at in range(len(sizes)) if starts[at + 1] > self.start]
            at = starts[groups[0]] if groups else 0
            for batch in file.iter_batches(_ROWS_READ, groups, [field.name for field in fields]):
                if at + len(batch) > self.start:
                    batches.append(batch[max(self.start - at, 0) : self.stop - at])
                if (at := at + len(batch)) >= self.stop:
                    break
        return pyarrow.Table.from_batches(batches, None if batches else pyarrow.schema(fields))

    def _column(self, field: Any, held: Any) -> Any:
        if field.name in held.column_names:
            cells = held[field.name]
        elif isinstance(value := self.implied.get(field.name), range):
            cells = pyarrow.array(value[self.start : self.stop], pyarrow.int64())
        else:
            cells = pyarrow.repeat(value, len(self))
        if pyarrow.types.is_decimal(cells.type) and pyarrow.types.is_floating(field.type):
            raise _mixed_types(self.path, f"the decimals of {field.name!r} would be rounded")
        try:
            return as_type(cells, field.type)
        except pyarrow.ArrowException as error:
            raise _mixed_types(self.path, error) from None


@dataclass(frozen=True)
class Partitioned:
    path: Path
    pieces: list[Piece]
    """In the order of the rows. There is at least one."""
    own_columns: dict[Path, list[str]]

    @classmethod
    def open(cls, source: Address, piece_size: int) -> Self:
        """Reads only the files' footers, and any INT96 timestamps."""
        path = local_path(source).resolve()
        if not (files := _files(path)):
            raise InputError(f"{path} has no files. Give a folder of Parquet files.")
        counts = list(map(_count_rows, files))
        with damage_explained(str(path)):
            unit = int96.exact_unit(str(path), files)
        wholes = [_whole(file, path, n, unit) for file, n in zip(files, counts, strict=True)]
        schemas = [whole.schema for whole in wholes]
        try:
            schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
        except pyarrow.ArrowException as error:
            raise _mixed_types(path, error) from None
        everywhere = set.intersection(*(set(its.names) for its in schemas))
        fields = [f.with_nullable(f.nullable or f.name not in everywhere) for f in schema]
        schema = pyarrow.schema(fields, schema.metadata)
        pieces = [
            replace(whole, start=start, stop=min(start + piece_size, whole.stop), schema=schema)
            for whole in wholes
            for start in range(0, whole.stop, piece_size)
        ]
        columns = {whole.path: whole.schema.names for whole in wholes if len(whole)}
        return cls(path, pieces or [replace(wholes[0], schema=schema)], columns)

    def __len__(self) -> int:
        return sum(map(len, self.pieces))

    def sample(self) -> Table:
        """The first rows, to choose the columns by."""
        first = self.pieces[0]
        table = replace(first, stop=min(first.stop, _SAMPLE_ROWS)).table()
        return replace(table, name=str(self.path))

    def require(self, columns: Sequence[str]) -> None:
        """Or the rows of a file that names a column otherwise would pass for blank."""
        for file, own in self.own_columns.items():
            if missing := set(columns) - set(own):
                raise InputError(
                    f"{file} has no {min(missing)!r} column, though other files have. Add it, or "
                    "move the file out of the folder."
                )


def _files(path: Path) -> list[Path]:
    """In the order of their names, with part.2 before part.10. Writers hide notes by . and _."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(
            f"{path} does not exist. With a scheduler, give a Parquet file or a folder of them, "
            "on a file system that every worker has at the same path."
        )
    refuse_versioned_table(path)
    files = []
    for child in sorted(path.iterdir(), key=_natural_order):
        is_partition = "=" in child.name and child.is_dir()
        if is_partition or not child.name.startswith((".", "_")):
            files += _files(child)
    return files


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", path.name)
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name


def _count_rows(path: Path) -> int:
    try:
        return int(read_metadata(path).num_rows)
    except pyarrow.ArrowInvalid:
        raise InputError(
            f"{path} is not a whole Parquet file, and only Parquet is read with a scheduler. "
            "Convert it, or move it out of the folder."
        ) from None


def _whole(path: Path, root: Path, count: int, unit: str) -> Piece:
    schema = int96.schema_of(path, unit)
    notes = schema.pandas_metadata or {}
    # A range with no name only counts the rows of its own file.
    index = [its for its in notes.get("index_columns", ()) if isinstance(its, str) or its["name"]]
    ranges, notes = index_as_column(notes and notes | {"index_columns": index}, schema.names, count)
    implied: dict[str, str | range | None] = dict(ranges)
    for folder in path.relative_to(root).parts[:-1]:
        name, is_column, value = map(unquote, folder.partition("="))
        if is_column and name not in schema.names:
            implied[name] = None if value == _NO_VALUE else value
    added = [(name, pyarrow.int64() if name in ranges else pyarrow.string()) for name in implied]
    schema = pyarrow.schema([*schema, *added], {"pandas": json.dumps(notes)} if notes else None)
    return Piece(path, _stamp(path), 0, count, implied, schema, unit)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, int(status.st_mtime)


def _mixed_types(path: Path, error: Exception | str) -> InputError:
    return InputError(
        f"{path}: the files' columns do not make one table ({error}). Give each column one name "
        "and one type in all the files."
    )
