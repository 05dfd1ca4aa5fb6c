"""The two layouts of the STS tasks that no header explains."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from indexer.errors import InputError
from scorer.files.table import Row, Table

_SEMEVAL_INPUT = re.compile(r"^(STS\d*)\.input\.", re.IGNORECASE)
_BENCHMARK_ROW = re.compile(r"main-\w+\t[^\t]+\t\d{4}[^\t]*\t\d+\t[\d.]+\t")
_BENCHMARK_COLUMNS = ["genre", "file", "year", "id", "score", "text1", "text2"]


def gold_file(path: Path) -> Path | None:
    """Where the scores of a SemEval `STS.input` file are; None for any other file."""
    name, count = _SEMEVAL_INPUT.subn(r"\1.gs.", path.name)
    return path.with_name(name) if count else None


def semeval_table(name: str, lines: Iterable[str], scores: Iterable[str] | None) -> Table:
    """With `scores`, only the rows that have one: in some years most pairs went unscored."""

    def rows() -> Iterator[Row]:
        for number, (line, score) in enumerate(zip_longest(lines, scores or ()), 1):
            if scores is None or (score or "").strip():
                if line is None:
                    raise _out_of_step(name, number)
                cells = _row(name, number, line, ["text1", "text2"]).cells if line.strip() else {}
                if cells or score:
                    yield Row(number, cells | ({"score": score.strip()} if score else {}))
            elif score is None and line.strip():
                raise _out_of_step(name, number)

    return Table(name, ["text1", "text2", *["score"] * (scores is not None)], rows(), "tsv")


def is_sts_benchmark(line: str) -> bool:
    return _BENCHMARK_ROW.match(line) is not None


def sts_benchmark_table(name: str, lines: Iterable[str]) -> Table:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    rows = (_row(name, number, line, _BENCHMARK_COLUMNS) for number, line in numbered)
    return Table(name, _BENCHMARK_COLUMNS, rows, "tsv")


def _row(name: str, number: int, line: str, columns: list[str]) -> Row:
    """Tabs without quoting. Some rows go on to credit their sources."""
    cells = line.rstrip("\r\n").split("\t")
    if len(cells) < len(columns):
        raise InputError(
            f"{name}, row {number}: only {len(cells)} of {len(columns)} cells. Download it again."
        )
    return Row(number, dict(zip(columns, cells, strict=False)))


def _out_of_step(name: str, number: int) -> InputError:
    return InputError(
        f"{name}, row {number}: its STS.gs file has another number of lines. Use the two files "
        "of one data set."
    )
