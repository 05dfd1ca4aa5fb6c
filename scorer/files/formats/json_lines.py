"""Reading JSON Lines."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import Any

from indexer.errors import InputError
from scorer.files.table import Row, Table, distinct_columns


def json_table(name: str, lines: Iterable[str]) -> Table:
    decoder = json.JSONDecoder(object_pairs_hook=_keeping_repeated_keys)

    def parse(number: int, line: str) -> Row:
        try:
            record = decoder.decode(line)
        except (ValueError, RecursionError) as error:
            if not line.lstrip().startswith("["):
                raise InputError(
                    f"{name}, row {number}: not valid JSON ({getattr(error, 'msg', error)}). Each "
                    "line must be one whole object; if the file was cut short, export it again."
                ) from None
            record = []
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, row {number}: not an object. Write each row on a line of its own, as "
                '{"column": "value", ...}, with no array around them.'
            )
        return Row(number, record)

    rows = (parse(number, line) for number, line in enumerate(lines, 1) if line.strip())
    first = next(rows)
    return Table(name, list(first.cells), chain([first], rows), "jsonl")


def _keeping_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) == len(pairs):
        return record
    keys, values = zip(*pairs, strict=True)
    return dict(zip(distinct_columns(keys)[0], values, strict=True))
