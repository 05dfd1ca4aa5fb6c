"""Reading JSON Lines, or one JSON array of the same objects."""

import json
from collections.abc import Iterable
from itertools import chain, starmap
from typing import Any

from indexer.errors import InputError
from scorer.files.table import Row, Table, distinct_columns


def json_table(name: str, lines: Iterable[str]) -> Table:
    decoder = json.JSONDecoder(object_pairs_hook=_keeping_repeated_keys)

    def parsed(where: str, text: str) -> Any:
        try:
            return decoder.decode(text)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{where}: not valid JSON ({getattr(error, 'msg', error)}). Give one array of "
                "objects, or one object on each line; if the file was cut short, export it again."
            ) from None

    def row(number: int, record: Any) -> Row:
        if not isinstance(record, dict):
            raise InputError(
                f'{name}, row {number}: not an object. Write a row as {{"column": "value", ...}}.'
            )
        return Row(number, record)

    rest = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    filled = chain([start := next(rest)], rest)
    if start[1].lstrip().startswith("["):
        rows = starmap(row, enumerate(parsed(name, "".join(line for _, line in filled)), 1))
    else:
        rows = starmap(row, ((at, parsed(f"{name}, row {at}", line)) for at, line in filled))
    if (first := next(rows, None)) is None:
        raise InputError(f"{name} is empty. Check that it is the right file.")
    return Table(name, list(first.cells), chain([first], rows), "jsonl")


def _keeping_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) == len(pairs):
        return record
    keys, values = zip(*pairs, strict=True)
    return dict(zip(distinct_columns(keys)[0], values, strict=True))
