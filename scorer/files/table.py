"""A table as a stream of rows, whatever it was read from or will be written to."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from indexer.errors import InputError
from indexer.stores import Address
from scorer.files.cells import is_filled

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
}
_UNSUPPORTED = {".xls", ".ods", ".numbers", ".gz", ".bz2", ".zip"}
_MOST_RANGES_NAMED = 30

HeaderRow = int | Literal["none"] | None
Records = Iterator[tuple[int, Sequence[Any]]]
"""Each row's number and cells, before a header gives them names."""


class TableWarning(UserWarning):
    """Part of a table was passed over or cannot be kept, or the table may have been misread."""


@dataclass(frozen=True)
class TableFile:
    """A path, and how to read the file. It can be given wherever a table's path can."""

    path: Address
    encoding: str | None = None
    """The encoding of a text file that is not UTF-8."""
    sheet: str | None = None
    """The sheet of a workbook that has several."""
    header: HeaderRow = None
    """The row that names the columns, counted from 1, or "none" if no row does."""
    delimiter: str | None = None
    """The character between cells, or "none" if each line is one text."""

    _OPTION_PREFIX: ClassVar[str] = "--"
    """Messages name the options for this file with it."""

    def __post_init__(self) -> None:
        header, delimiter = self.header, self.delimiter
        if header not in (None, "none") and not (isinstance(header, int) and header >= 1):
            raise InputError(
                f"The header is {header!r}. Give its row, counted from 1, or none if there is none."
            )
        if delimiter not in (None, "none") and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise InputError(
                f"The delimiter is {delimiter!r}. Give one character such as ';', or none if each "
                "line is one text."
            )

    def __fspath__(self) -> str:
        return os.fspath(self.path)


def option_of(file: TableFile, name: str) -> str:
    return file._OPTION_PREFIX + name


class Row(NamedTuple):
    number: int
    """As the user's spreadsheet numbers it, so a header counts."""
    cells: dict[str, Any]


@dataclass(frozen=True)
class Dialect:
    """How a text file was saved. The files that we make from it are saved in the same way."""

    delimiter: str = ","
    line_end: str = "\n"
    has_byte_order_mark: bool = False


class Library(Protocol):
    """What makes frames of one kind other than pandas's."""

    def frame_of(self, table: "OutputTable") -> Any: ...

    def from_arrow(self, arrow: Any) -> Any: ...


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    """All different, and none empty."""
    rows: Iterable[Row]
    format: str
    """One that `format_of` gives, or `lines` for one text a line."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """For each column that we had to name, its empty or repeated heading in the file."""
    header: Literal["read", "implied", "none"] = "read"
    """Whether the file has a header, seems to have none, or has none as the user told us."""
    key: str | None = field(default=None, kw_only=True)
    """The column of ids, if the source itself says which it is."""
    dialect: Dialect = Dialect()
    original: Any = None
    """What a faithful copy needs beyond the cells: a frame, a workbook or Parquet's types."""
    title: str = ""
    """The lines of a text file that stand above its header."""
    library: Library | None = None
    """Set if the results are to be frames of another library than pandas."""
    types: Mapping[str, Any] = field(default_factory=dict)
    """Of a frame's columns, as its own library gives them."""

    @property
    def wider_format(self) -> str:
        """The format of a copy that has more columns."""
        return "csv" if self.format == "lines" else self.format

    def text_cell(self, row: Row, column: str) -> Any:
        if column not in row.cells:
            raise InputError(
                f"{self.place(row)}: '{column}' is missing. Add it, or remove the row."
            )
        return row.cells[column]

    def place(self, row: Row) -> str:
        return f"{self.name}, row {row.number}"

    def places(self, rows: Iterable[Row]) -> str:
        return places(self.name, [row.number for row in rows])

    def advice(self, remedy: str) -> str:
        """A frame comes from Python, where the option `--all-columns` is `all_columns=`."""
        if not self.types:
            return remedy
        return re.sub(r"--(\w[\w-]*)", lambda flag: flag[1].replace("-", "_") + "=", remedy)

    def with_columns(
        self, rows: Iterable[Row], added: Mapping[str, Sequence[Any]], examples: Mapping[str, Any]
    ) -> "OutputTable":
        """All the table's rows, and more columns under names that it lacks."""
        wider = [
            Row(number, cells | {name: its[at] for name, its in added.items()})
            for at, (number, cells) in enumerate(rows)
        ]
        carried = {column: column for column in self.columns}
        return OutputTable([*carried, *added], wider, self, carried, [], examples=examples)


@dataclass(frozen=True)
class OutputTable:
    """Rows to write, and where they came from."""

    columns: list[str]
    rows: Iterable[Row]
    """Each has the number of the source's row that it came from."""
    source: Table | None = None
    carried: Mapping[str, str] = field(default_factory=dict)
    """For each column that comes from the source, its name there."""
    removed: Sequence[int] | None = None
    """Set when this is the source itself, perhaps with more columns: the rows that it has lost."""
    borrowed: Mapping[tuple[int, str], int] = field(default_factory=dict)
    """For each cell that came from another row of the source, by row and column: that row."""
    beside: "OutputTable | None" = None
    """The columns that come from a second source, with its row for each of ours, or a row 0."""
    stacked: Mapping[str, Table] = field(default_factory=dict)
    """If the rows are those of two frames: for each column of one type, a frame that has it."""
    examples: Mapping[str, Any] = field(default_factory=dict)
    """A cell that a column of ours could hold, so that it has its type even when it is empty."""

    def origins(self) -> dict[str, tuple[Table, str]]:
        """For each column that holds a source's cells: that source, and its name there."""
        return {name: (source, name) for name, source in self.stacked.items()} | {
            name: (part.source, own)
            for part in (self.beside, self)
            if part and part.source
            for name, own in part.carried.items()
        }

    def headings(self) -> list[str]:
        as_typed = self.source.headings if self.source and self.removed is not None else {}
        return [as_typed.get(column, column) for column in self.columns]

    def needs_header(self) -> bool:
        source = self.source
        return not (source and source.header == "none" and source.columns == self.columns)

    def cells(self) -> Iterator[list[Any]]:
        """Each row's cells, in the order of the columns."""
        known = set(self.columns)
        for number, cells in self.rows:
            if extra := cells.keys() - known:
                raise InputError(
                    f"Row {number} has the key {min(extra)!r} and the first row has not, so the "
                    "output has no column for it. Write a .jsonl file instead."
                )
            yield [cells.get(column) for column in self.columns]


def warn(message: str) -> None:
    warnings.warn(message, TableWarning, stacklevel=2)


def places(name: str, numbers: Sequence[int], unit: str = "row") -> str:
    """For a message: `a.csv, rows 2, 5-9`. The numbers must be in order."""
    grouped = groupby(enumerate(numbers), lambda item: item[1] - item[0])
    runs = [[number for _, number in run] for _, run in grouped]
    named = (f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_RANGES_NAMED])
    more = sum(map(len, runs[_MOST_RANGES_NAMED:]))
    rest = f" and {more:,} more" if more else ""
    return f"{name}, {unit}{'s' * (len(numbers) > 1)} {', '.join(named)}{rest}"


def format_of(path: Path) -> str | None:
    """The format, if the file's name says which."""
    if path.suffix.lower() in _UNSUPPORTED:
        raise InputError(
            f"{path}: {path.suffix} is not a supported format. Use .csv, .tsv, .jsonl, .parquet "
            "or .xlsx."
        )
    return _FORMATS.get(path.suffix.lower())


def named_rows(name: str, header: Sequence[str], records: Records) -> Iterator[Row]:
    for number, cells in records:
        if not any(map(is_filled, cells)):
            continue
        if len(cells) < len(header):
            raise InputError(
                f"{name}, row {number}: only {len(cells)} of {len(header)} cells, starting "
                f"{str(cells[0])[:20]!r}. Complete or remove the row; if the file was cut short, "
                "export it again."
            )
        if any(map(is_filled, cells[len(header) :])):
            raise InputError(
                f"{name}, row {number}: {len(cells)} cells for {len(header)} columns. Give each "
                "column a name, and put double quotes around a text that has the delimiter in it."
            )
        yield Row(number, dict(zip(header, cells, strict=False)))


def distinct_columns(cells: Sequence[Any]) -> tuple[list[str], dict[str, str]]:
    """A name for every column, and the headings that could not serve as names.

    An unnamed third column is called `column3`, and a second `Labels` is `Labels (2)`.
    """
    typed = ["" if cell is None else str(cell) for cell in cells]
    taken, seen = set(typed), Counter[str]()
    columns, headings = [], {}
    for place, heading in enumerate(typed, 1):
        seen[heading] += 1
        name = heading
        if seen[heading] > 1 or not heading.strip():
            name = f"{heading} ({seen[heading]})" if heading.strip() else f"column{place}"
            while name in taken:
                name += "_"
            taken.add(name)
            headings[name] = heading
        columns.append(name)
    return columns, headings
