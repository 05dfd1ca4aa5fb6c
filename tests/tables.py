"""Writing and reading tables as other programs do, with none of the product's code."""

import csv
import json
import re

import openpyxl
import pyarrow
import pyarrow.parquet

FORMATS = ["csv", "tsv", "jsonl", "parquet", "xlsx"]
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def write_table(path, rows):
    """`rows` are dicts with the same keys."""
    grid = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for cells in grid:
            book.active.append(cells)
            for cell in book.active[book.active.max_row]:
                cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=_DELIMITERS[path.suffix]).writerows(grid)
    return path


def read_table(path):
    """As dicts. A cell of a text file is given without the apostrophe that guards a formula."""
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
    else:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file, delimiter=_DELIMITERS[path.suffix], strict=True)
    if path.suffix in _DELIMITERS:
        rows = [[re.sub(r"^'(?=[=+@\t-])", "", cell) for cell in cells] for cells in rows]
    return [dict(zip(header, cells, strict=True)) for cells in rows]


def rows_named_in(messages):
    """Every row or line number in warnings and errors, such as `a.csv, rows 2, 5-9: ...`."""
    lists = re.findall(r", (?:row|line)s? ([\d, -]+)", messages)
    ranges = (part.split("-") for listed in lists for part in listed.split(","))
    return {number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)}
