"""Only the rows of `default` in the papers' tables. They need no store but the starter."""

from collections.abc import Iterator

from scorer.systems import System
from tools.reproduce.context import Context
from tools.reproduce.published import NUIG_2014, NUIG_2016, UNIBA_2012, UNIBA_2013


def measure(context: Context) -> Iterator[str]:
    system, years = System.named("default"), context.gold.years
    for table, taught, data_sets in (
        (UNIBA_2012, years(2012, split="train"), years(2012, split="test")),
        (UNIBA_2013, years(2012), years(2013)),
        (NUIG_2014, None, years(2014)),
        (NUIG_2016, years(2012, 2013, 2014, 2015), years(2016)),
    ):
        tested = context.examples(system, ordered := table.in_order(data_sets))
        if taught:
            figures = context.tested(system, context.examples(system, taught), tested)
        else:
            figures = context.cross_validated(system, tested)
        yield table.beside({"default": figures}, ordered)
