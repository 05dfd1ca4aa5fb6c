"""Users' rows again, with results beside their columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import tee
from typing import Any

from indexer.progress import Progress, counted
from indexer.stores import Address
from scorer.files.cells import as_json
from scorer.files.columns import Columns, PairShape, free_name
from scorer.files.reading import open_table
from scorer.files.sources import read_pairs
from scorer.files.writing import Destination
from scorer.text import Pair

Record = Mapping[str, Any]


def extend_file(
    source: Address,
    output: Address | None,
    names: Sequence[str],
    compute: Callable[[Iterable[Pair]], Iterable[Record]],
    columns: Columns,
    as_json: bool,
    progress: Progress,
) -> int:
    """Copy a table with more columns, computed from its pairs. Return the number of rows."""
    count = 0

    def records() -> Iterator[Record]:
        nonlocal count
        for_output, for_computing = tee(read_pairs(table, columns))
        results = zip(for_output, compute(pair for _, pair in for_computing), strict=True)
        for (row, _), values in counted(results, "Rows done", progress):
            count += 1
            yield joined.record(row.cells, values)

    with open_table(source, PairShape(columns)) as table:
        destination = Destination.of(output, table.format, as_json=as_json)
        joined = Joined(table.columns, names, destination, as_json)
        destination.write(joined.columns, records(), table.types)
    return count


class Joined:
    """The user's columns and ours. In a table theirs keep their names, and ours give way.

    With `as_json` programs rely on our keys, so theirs give way.
    """

    def __init__(
        self, theirs: Sequence[str], ours: Sequence[str], destination: Destination, as_json: bool
    ) -> None:
        self._is_flat = destination.format != "jsonl"
        ours = flat_names(ours) if self._is_flat else ours
        self._ours = {name: name if as_json else free_name(name, theirs) for name in ours}
        self._taken = set(self._ours.values())
        self.columns = [*theirs, *self._ours.values()]

    def record(self, cells: Record, values: Record) -> Record:
        values = flattened(values) if self._is_flat else values
        return {
            free_name(column, cells, "input_") if column in self._taken else column: cell
            for column, cell in cells.items()
        } | {column: values[name] for name, column in self._ours.items()}


def flat_names(names: Iterable[str]) -> list[str]:
    return list(flattened({name: (0.0, 0.0) if name == "interval" else "" for name in names}))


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
            cells[name] = (" " if name == "warnings" else "; ").join(map(str, value))
        else:
            cells[name] = round(value, 4) if name == "score" and value else value
    return cells
