"""Scoring a partitioned table of pairs, a piece in each task."""

from collections.abc import Sequence
from pathlib import Path

from scorer.distributed.folders import as_arrow, check_rows, write_part
from scorer.distributed.pieces import Partitioned, Piece
from scorer.distributed.running import Job, Workspace
from scorer.engine.explanations import reported_fields
from scorer.files.columns import Columns, PairShape, free_name
from scorer.files.result_tables import flat_names, flattened
from scorer.files.sources import read_texts
from scorer.files.table import OutputTable, Row


def score(job: Job, table: Partitioned, output: Path, columns: Columns, explain: bool) -> int:
    sides = PairShape(columns).find_texts(table.sample())
    table.require([*sides[0], *sides[1]])
    tasks = ((piece, sides, explain, output, at) for at, piece in enumerate(table.pieces))
    job.map("Scoring", _score, tasks)
    check_rows(output, len(table))
    return len(table)


def _score(
    space: Workspace, piece: Piece, sides: Sequence[list[str]], explain: bool, output: Path, at: int
) -> None:
    engine, names = space.engine(), reported_fields(explain)
    pairs = [(a, b) for _, (a, b) in read_texts(piece.table([*sides[0], *sides[1]]), sides)]
    results = (engine.explanations if explain else engine.results)(pairs)
    cells = (flattened({name: getattr(result, name) for name in names}) for result in results)
    ours = as_arrow(OutputTable(flat_names(names), [Row(*row) for row in enumerate(cells, 1)]))
    table = piece.read()
    for name in ours.column_names:
        table = table.append_column(free_name(name, piece.schema.names), ours[name])
    write_part(output, at, table)
