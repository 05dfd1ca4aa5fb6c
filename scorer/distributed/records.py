"""Records on Dask: the workers read columns, find candidates and compare them.

The columns' roles and the cut are fitted to the whole table, so the coordinator holds it, and runs
the matcher that one machine runs.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow

from scorer.decision import Decision
from scorer.distributed.folders import rows_at, write_part
from scorer.distributed.pieces import Partitioned
from scorer.distributed.running import Job
from scorer.distributed.summaries import DedupeSummary, PairsSummary
from scorer.files.columns import Columns, ListShape
from scorer.files.lists import TextList
from scorer.matching.matcher import deduplication, matches
from scorer.matching.options import SearchOptions
from scorer.matching.rulings import Rulings
from scorer.records.matcher import RecordMatcher
from scorer.records.spreading import Among, Task

_PART = "part-000000.parquet"
_FEWEST_WORKERS = 2
"""A cluster that has none yet may be about to start some."""


def are_records(tables: Sequence[Partitioned], columns: Sequence[Columns]) -> bool:
    """As `TextList.are_records` would say of one of the tables."""
    both = list(zip(tables, columns, strict=False))
    named = (ListShape(c).find_text(t.sample(), []) for t, c in both if c.text or c.all_columns)
    return any(its.must_agree for its in columns) or any(its[1:] for its in named)


def dedupe(
    job: Job,
    table: Partitioned,
    columns: Columns,
    options: SearchOptions,
    output: Path,
    record: Path,
) -> DedupeSummary:
    matcher = _matcher(job, [table], [columns], options)
    result = deduplication(matcher, Rulings(matcher.lists, []))
    result.save(output / _PART, record / _PART)
    return DedupeSummary(len(result.kept), len(result.dropped), result.warnings, result.cut)


def pairs(
    job: Job,
    tables: Sequence[Partitioned],
    columns: Sequence[Columns],
    options: SearchOptions,
    one_to_one: bool,
    output: Path,
    unmatched: Path | None = None,
) -> PairsSummary:
    matcher = _matcher(job, tables, columns, options)
    found = matches(matcher, Rulings(matcher.lists, []), one_to_one)
    found.save(output / _PART)
    matched = [pair for pair in found if pair.decision is Decision.MATCH]
    left, right = {pair.left for pair in matched}, {pair.right for pair in matched}
    sides = {"left": left, "right": right} if tables[1:] else {"": left | right}
    count = 0
    for table, texts, (name, taken) in zip(tables, matcher.lists, sides.items(), strict=True):
        rows = np.flatnonzero([key not in taken for key in texts.ids])
        count += len(rows)
        if unmatched:
            (unmatched / name).mkdir(exist_ok=True)
            write_part(unmatched / name, 0, rows_at(_whole(table), rows))
    return PairsSummary(sum(map(len, tables)), len(found), count, found.warnings, found.cut)


def _matcher(
    job: Job, tables: Sequence[Partitioned], columns: Sequence[Columns], options: SearchOptions
) -> RecordMatcher:
    def run(stage: str, tasks: list[Task]) -> list[list[Any]]:
        return job.map(stage, _do, ((task,) for task in tasks))

    first, *other = map(_whole, tables)
    lists = TextList.read_each(first, other[0] if other else None, columns[0], columns[-1])
    for at, (texts, table, its) in enumerate(zip(lists, tables, columns, strict=False)):
        named = texts.text_columns if its.text else []
        table.require([*named, *filter(None, [texts.id_column])])
        lists[at] = replace(texts, table=replace(texts.table, name=str(table.path)))
    workers = max(len(job.client.nthreads()), _FEWEST_WORKERS)
    spread = Among(workers, job.space.scratch, run)
    return RecordMatcher(job.space.engine(), lists, options, job.progress, spread=spread)


def _whole(table: Partitioned) -> Any:
    return pyarrow.concat_tables(piece.read() for piece in table.pieces)


def _do(_: object, task: Task) -> list[Any]:
    return task()
