"""Reading and writing Parquet, a batch of rows at a time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import pyarrow
from pyarrow.parquet import ParquetFile, ParquetWriter

from indexer.errors import InputError
from scorer.files.cells import as_text
from scorer.files.formats import int96
from scorer.files.formats.arrow_cells import CONVERSION_ERRORS, arrow_array, as_type, python_cells
from scorer.files.table import OutputTable, Row, Table, distinct_columns

_ROWS_READ, _ROWS_WRITTEN = 256, 20_000


@dataclass(frozen=True)
class ColumnTypes:
    """What a Parquet file knows of its columns, beyond their values."""

    fields: dict[str, Any]
    categories: dict[str, list[Any]]
    """Of each categorical column, in order, with those that no row has."""
    pandas: dict[str, Any]
    """The notes from which pandas restores its own types and the index."""


def parquet_table(name: str, stream: IO[bytes]) -> Table:
    def rows() -> Iterator[Row]:
        with damage_explained(name):
            typed = (map(as_type, batch, schema.types) for batch in batches)
            parts = (zip(*map(python_cells, arrays), strict=True) for arrays in typed)
            for at, cells in enumerate(chain.from_iterable(parts)):
                index = {column: numbers[at] for column, numbers in ranges.items()}
                yield Row(at + 1, dict(zip(columns, cells, strict=True)) | index)

    with damage_explained(name):
        unit = int96.exact_unit(name, [stream])
        file = ParquetFile(stream, coerce_int96_timestamp_unit=unit)
        schema, rest = int96.schema_of(stream, unit), file.iter_batches(_ROWS_READ)
        first, notes = list(islice(rest, 1)), schema.pandas_metadata or {}
    batches = chain(first, rest)
    columns, headings = distinct_columns(schema.names)
    ranges, notes = index_as_column(notes, columns, file.metadata.num_rows)
    fields = dict(zip(columns, schema, strict=True))
    fields |= {column: pyarrow.field(column, pyarrow.int64()) for column in ranges}
    categories = {
        column: cells.dictionary.to_pylist()
        for batch in first
        for column, cells in zip(columns, batch, strict=True)
        if pyarrow.types.is_dictionary(cells.type)
    }
    types = ColumnTypes(fields, categories, notes)
    return Table(name, list(fields), rows(), "parquet", headings, original=types)


def write_parquet(path: Path, table: OutputTable) -> None:
    groups = arrow_tables(table)
    first = next(groups)
    with ParquetWriter(path, first.schema) as writer:
        for group in chain([first], groups):
            writer.write_table(group)


def write_frame(path: Path, frame: Any) -> bool:
    """False if one of the frame's columns mixes types, which Parquet cannot hold."""
    with suppress(*CONVERSION_ERRORS):
        frame.to_parquet(path)
        return True
    return False


def arrow_tables(table: OutputTable) -> Iterator[Any]:
    """The rows in one or more groups. A new column takes the type of its cells in the first."""
    rows, size = table.cells(), None if isinstance(table.rows, list) else _ROWS_WRITTEN
    known = _known_types(table)
    categories = [known.categories.get(name) for name in table.columns]
    schema = None
    while (group := list(islice(rows, size))) or schema is None:
        columns = list(zip(*group, strict=True)) or [()] * len(table.columns)
        if schema is None:
            schema = _schema(table, known, columns, has_more=len(group) == size)
        yield pyarrow.table(list(map(_array, schema, columns, categories)), schema=schema)


def _known_types(table: OutputTable) -> ColumnTypes:
    """Those of the columns that come from Parquet or Arrow, under their names in the output."""
    fields, categories = dict[str, Any](), dict[str, list[Any]]()
    for name, (source, own) in table.origins().items():
        if isinstance(types := source.original, ColumnTypes) and own in types.fields:
            fields[name] = types.fields[own]
            categories |= {name: types.categories[own]} if own in types.categories else {}
    first = table.source and table.source.original
    return ColumnTypes(fields, categories, first.pandas if isinstance(first, ColumnTypes) else {})


def _schema(table: OutputTable, known: ColumnTypes, columns: Sequence[Any], has_more: bool) -> Any:
    described = {note.get("field_name"): note for note in known.pandas.get("columns", ())}
    fields, notes = [], []
    for name, cells in zip(table.columns, columns, strict=True):
        source, example = table.carried.get(name), table.examples.get(name)
        field = known.fields.get(name) or pyarrow.field(name, _type_of(cells, example))
        fields.append(field.with_name(name).with_nullable(field.nullable or None in cells))
        note = described.get(source) if source else None
        if note and (name != source or table.removed is None):
            note = note | {"name": name, "field_name": name}
        elif not note and pyarrow.types.is_integer(field.type) and (has_more or None in cells):
            # Without this, pandas reads integers beside a null as floats, and rounds long ones.
            nullable = str(field.type).replace("uint", "UInt").replace("int", "Int")
            note = _pandas_note(name, str(field.type), nullable)
        notes += [note] if note else []
    kept = known.pandas if table.removed is not None else {}
    pandas = {"index_columns": [], "column_indexes": [], **kept, "columns": notes}
    return pyarrow.schema(fields, {"pandas": json.dumps(pandas)})


def index_as_column(
    notes: dict[str, Any], columns: list[str], count: int
) -> tuple[dict[str, range], dict[str, Any]]:
    """pandas saves an evenly spaced index as a range, which stops fitting once a row is dropped."""
    match notes.get("index_columns"):
        case [{"kind": "range", "name": name, "start": start, "stop": stop, "step": step}]:
            numbers = range(start, stop, step)
            if len(numbers) == count and (name is not None or numbers != range(count)):
                column = "__index_level_0__" if name is None or name in columns else str(name)
                note = _pandas_note(column, "int64", "int64") | {"name": name}
                changed = {"index_columns": [column], "columns": [*notes["columns"], note]}
                return {column: numbers}, notes | changed
    return {}, notes


def _pandas_note(name: str, stored: str, restored: str) -> dict[str, Any]:
    types = {"pandas_type": stored, "numpy_type": restored}
    return {"name": name, "field_name": name, **types, "metadata": None}


def _type_of(cells: Sequence[Any], example: Any) -> Any:
    """Text for cells of mixed types, since Arrow would silently convert some of them."""
    cells = [cell for cell in cells if cell is not None] or [example]
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        with suppress(*CONVERSION_ERRORS):
            # A later row may have keys that a structure inferred from these would drop.
            if not pyarrow.types.is_nested(kind := pyarrow.array(cells).type):
                return kind
    return pyarrow.string()


def _array(field: Any, cells: Sequence[Any], categories: list[Any] | None) -> Any:
    kind = field.type
    if kind == pyarrow.string():
        texts = (None if c is None else as_text(c).encode(errors="backslashreplace") for c in cells)
        return pyarrow.array(texts, kind)
    if categories is not None:
        values = [value for value in dict.fromkeys([*categories, *cells]) if value is not None]
        codes = list(map({value: code for code, value in enumerate(values)}.get, cells))
        return pyarrow.DictionaryArray.from_arrays(
            pyarrow.array(codes, kind.index_type),
            pyarrow.array(values, kind.value_type),
            ordered=kind.ordered,
        )
    with suppress(*CONVERSION_ERRORS):
        array = arrow_array(cells, kind)
        if not pyarrow.types.is_integer(kind) or array.to_pylist() == list(cells):  # not rounded
            return array
    raise InputError(
        f"The column {field.name!r} starts with values of type {kind} and goes on with others, "
        "which Parquet cannot hold. Write another format."
    )


@contextmanager
def damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"{name} is not a whole Parquet file ({error}). Export it again."
        ) from None
