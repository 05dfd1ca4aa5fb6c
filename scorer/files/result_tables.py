"""Our results as tables, alone or beside the user's own columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import tee
from typing import Any

from indexer.progress import Progress, counted
from indexer.stores import Address
from scorer.files.cells import as_json
from scorer.files.columns import Columns, ListShape, PairShape, free_name
from scorer.files.reading import open_table
from scorer.files.sources import read_pairs
from scorer.files.table import OutputTable, Row, Table
from scorer.files.writing import Destination, OutputFiles

Record = Mapping[str, Any]

_EXAMPLES: dict[object, object] = {float: 0.0, int: 0, bool: False}


def copy_with_results(
    files: OutputFiles,
    source: Address,
    output: Address | None,
    names: Sequence[str],
    compute: Callable[[Iterable[tuple[str, str]]], Iterable[Record]],
    columns: Columns,
    as_json: bool,
    progress: Progress,
    row_names: list[str] | None = None,
) -> int:
    """Copy a table of pairs with a column for each name, and return the number of rows.

    If a name is taken, ours gives way. With `as_json`, programs rely on ours, so the user's does.
    `row_names` is filled with each row's id, or else its number.
    """
    count = 0

    def rows() -> Iterator[Row]:
        nonlocal count
        for_output, for_computing = tee(read_pairs(table, columns))
        results = zip(for_output, compute(pair for _, pair in for_computing), strict=True)
        for ((number, cells), _), values in counted(results, "Rows done", progress):
            count += 1
            if row_names is not None:
                key = ListShape(columns).find_id(table)
                row_names.append(str(cells.get(key)) if key else f"Row {number}")
            values = flattened(values) if is_flat else values
            theirs = {
                free_name(column, cells, "input_") if column in taken else column: cell
                for column, cell in cells.items()
            }
            yield Row(number, theirs | {column: values[name] for name, column in ours.items()})

    with open_table(source, PairShape(columns)) as table:
        destination = Destination.of(output, table.format, as_json=as_json)
        is_flat = destination.is_flat
        ours = {
            name: name if as_json else free_name(name, table.columns)
            for name in (flat_names(names) if is_flat else names)
        }
        taken, carried = set(ours.values()), {column: column for column in table.columns}
        scored = OutputTable([*table.columns, *ours.values()], rows(), table, carried, removed=[])
        files.write_table(destination, scored)
    return count


def results_table(
    kind: type,
    results: Sequence[object],
    is_flat: bool,
    source: Table | None = None,
    rows: Sequence[Row] = (),
    carried: Mapping[str, str] = {},
    ids: Mapping[str, object] = {},
) -> OutputTable:
    """A row for each result, with a column for each field of the dataclass `kind`.

    If each result is about one of the source's `rows`, the `carried` columns of that row follow.
    `ids` has an example for each field that holds an id.
    """
    names = [key.name for key in fields(kind)]
    made = []
    for at, result in enumerate(results):
        number, cells = rows[at] if rows else (at + 1, {})
        ours = {name: getattr(result, name) for name in names}
        theirs = {name: cells[own] for name, own in carried.items() if own in cells}
        made.append(Row(number, (flattened(ours) if is_flat else ours) | theirs))
    examples = {key.name: _EXAMPLES.get(key.type) for key in fields(kind)} | dict(ids)
    columns = [*(flat_names(names) if is_flat else names), *carried]
    return OutputTable(columns, made, source, carried, examples=examples)


def names_beside(theirs: Iterable[str], ours: Iterable[str], prefix: str) -> dict[str, str]:
    """For the user's columns, names that differ from ours: each new name, and the old one."""
    theirs, ours = list(theirs), list(ours)
    keys, names = {name.casefold() for name in ours}, dict[str, str]()
    for column in theirs:
        is_taken = column.casefold() in keys
        names[free_name(column, [*ours, *theirs, *names], prefix) if is_taken else column] = column
    return names


def flat_names(names: Iterable[str]) -> list[str]:
    """The columns that `flattened` makes of these fields."""
    ends = ("_low", "_high")
    return [name + end for name in names for end in (ends if name == "interval" else [""])]


def flattened(values: Record) -> dict[str, Any]:
    """Our results as a table's cells: an interval in two, and any list as one text."""
    cells: dict[str, Any] = {}
    for name, value in values.items():
        if name == "interval":
            cells |= {"interval_low": round(value[0], 4), "interval_high": round(value[1], 4)}
        elif name == "contributions":
            cells[name] = "; ".join(f"{part} {points:+.2f}" for part, points in value.items())
        elif isinstance(value, dict):
            cells[name] = as_json(value)
        elif isinstance(value, tuple):
            cells[name] = (" " if name in ("warnings", "reasons") else "; ").join(map(str, value))
        else:
            cells[name] = round(value, 4) if name == "score" and value else value
    return cells
