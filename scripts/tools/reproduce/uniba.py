"""UNIBA-CORE's two tables."""

from collections.abc import Iterator, Sequence

from scorer.files.sources import DataSet
from scorer.systems import System
from tools.reproduce.context import Context
from tools.reproduce.published import UNIBA_2012, UNIBA_2013, Table


def on_2012(context: Context) -> Iterator[str]:
    taught, tested = (context.gold.years(2012, split=split) for split in ("train", "test"))
    yield _table(context, UNIBA_2012, taught, tested)


def on_2013(context: Context) -> Iterator[str]:
    yield _table(context, UNIBA_2013, context.gold.years(2012), context.gold.years(2013))


def _table(
    context: Context, table: Table, taught: Sequence[DataSet], tested: Sequence[DataSet]
) -> str:
    tested, rows = table.in_order(tested), {}
    for system in map(System.named, [*table.rows, "default"]):
        both = (context.examples(system, data_sets) for data_sets in (taught, tested))
        rows[system.name] = context.tested(system, *both)
    return table.beside(rows, tested)
