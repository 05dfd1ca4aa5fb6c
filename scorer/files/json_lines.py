"""Reading JSON Lines."""

import json
from collections.abc import Iterable
from itertools import chain

from indexer.errors import InputError
from scorer.files.table import Row, Table


def json_table(name: str, lines: Iterable[str]) -> Table:
    def parse(number: int, line: str) -> Row:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name}, row {number}: not valid JSON ({getattr(error, 'msg', error)}). Each line "
                "must be one whole object; if the file was cut short, export it again."
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, row {number}: not an object. Write each row on a line of its own, as "
                '{"column": "value", ...}.'
            )
        return Row(number, record)

    rows = (parse(number, line) for number, line in enumerate(lines, 1) if line.strip())
    first = next(rows)
    return Table(name, list(first.cells), chain([first], rows), "jsonl")
