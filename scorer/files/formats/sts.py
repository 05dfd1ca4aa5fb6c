"""The two layouts of the STS tasks, which have no header to explain them."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from indexer.errors import InputError
from scorer.files.table import Row, Table, places, warn

_SEMEVAL_INPUT = re.compile(r"^(STS\d*)\.input\.", re.IGNORECASE)
_SEMEVAL_COLUMNS = ["text1", "text2", "credits"]
_BENCHMARK_ROW = re.compile(r"main-\w+\t[^\t]+\t\d{4}[^\t]*\t\d+\t[\d.]+\t")
_BENCHMARK_COLUMNS = ["genre", "file", "year", "id", "score", *_SEMEVAL_COLUMNS]


def gold_file(path: Path) -> Path | None:
    """Where the scores of a SemEval `STS.input` file are; None for any other file."""
    name, count = _SEMEVAL_INPUT.subn(r"\1.gs.", path.name)
    return path.with_name(name) if count else None


def semeval_table(name: str, lines: Iterable[str], scores: Iterable[str] | None) -> Table:
    if scores is None:
        return _table(name, lines, _SEMEVAL_COLUMNS)
    return Table(name, [*_SEMEVAL_COLUMNS, "score"], _scored_rows(name, lines, scores), "tsv")


def is_sts_benchmark(line: str) -> bool:
    return _BENCHMARK_ROW.match(line) is not None


def sts_benchmark_table(name: str, lines: Iterable[str]) -> Table:
    return _table(name, lines, _BENCHMARK_COLUMNS)


def _table(name: str, lines: Iterable[str], columns: list[str]) -> Table:
    rows = (_row(name, at, line, columns) for at, line in enumerate(lines, 1) if line.strip())
    return Table(name, columns, rows, "tsv")


def _scored_rows(name: str, lines: Iterable[str], scores: Iterable[str]) -> Iterator[Row]:
    """In some years, most of the pairs were given no score."""
    unscored = []
    for number, (line, score) in enumerate(zip_longest(lines, scores), 1):
        if None in (line, score) and (line or score or "").strip():
            raise InputError(
                f"{name}, row {number}: its STS.gs file has another number of lines. Use the two "
                "files of one data set."
            )
        if score and score.strip():
            cells = _row(name, number, line, _SEMEVAL_COLUMNS).cells
            yield Row(number, cells | {"score": score.strip()})
        elif line and line.strip():
            unscored.append(number)
    if unscored:
        warn(f"{places(name, unscored)}: left out, since the STS.gs file has no score there.")


def _row(name: str, number: int, line: str, columns: list[str]) -> Row:
    """Cells are separated by tabs, with no quoting. Only some rows end with credits."""
    needed = len(columns) - 1
    cells = line.rstrip("\r\n").split("\t", needed)
    if len(cells) < needed:
        raise InputError(
            f"{name}, row {number}: only {len(cells)} of {needed} cells. Download it again."
        )
    return Row(number, dict(zip(columns, cells, strict=False)))
