"""The public tables in other shapes, as other people's tables come."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from tools.benchmark.context import Context
from tools.benchmark.records import Case, matched, read_case, tfidf
from tools.markdown import markdown


def _each_row(case: Case, change: Callable[[dict[str, str], random.Random], object]) -> Case:
    draw, tables = random.Random(0), []
    for table in case.tables:
        rows: Any = table.drop(columns="id").to_dict("records")
        for row in rows:
            change(row, draw)
        tables.append(pd.DataFrame(rows).assign(id=list(table.id)))
    return replace(case, tables=tables)


def dirty(case: Case) -> Case:
    """Half of the other cells move to the end of the first column."""

    def change(row: dict[str, str], draw: random.Random) -> None:
        first, *others = row
        for column in others:
            if draw.random() < 0.5:
                row[first], row[column] = f"{row[first]} {row[column]}", ""

    return _each_row(case, change)


def swapped(case: Case) -> Case:
    """In a third of the rows, two cells change places."""

    def change(row: dict[str, str], draw: random.Random) -> None:
        if draw.random() < 1 / 3:
            a, b = draw.sample(list(row), 2)
            row[a], row[b] = row[b], row[a]

    return _each_row(case, change)


def one_text(case: Case) -> Case:
    """All columns but the last become one."""

    def change(row: dict[str, str], _: random.Random) -> None:
        row["all"] = " ".join(row.pop(column) for column in list(row)[:-1])

    return _each_row(case, change)


def stacked(case: Case) -> Case:
    left, right = case.tables
    both = pd.concat([left, right.assign(id="r" + right.id)])
    return Case([both], {(a, f"r{b}") for a, b in case.truth})


def few_partners(case: Case) -> Case:
    """One true pair in ten stays."""
    stay = set(sorted(case.truth)[::10])
    return replace(replace(case, truth=case.truth - stay).without_partners(), truth=stay)


SHAPES = [
    (table, shape)
    for table, shapes in {
        "amazon-google": (dirty, swapped, one_text, stacked, few_partners),
        "dblp-acm": (dirty, swapped, one_text, stacked, few_partners),
        "fodors-zagats": (dirty, swapped, one_text),
        "cora": (dirty, swapped, one_text),
    }.items()
    for shape in shapes
]


def measure(context: Context) -> Iterator[str]:
    """Tables in other shapes.

    The tables of [part `records`](records.md) are reshaped, as other people's tables come. *Dirty*
    moves half of the cells into the first column. *Swapped* exchanges two cells in a third of the
    rows. *One text* joins all the columns but the last. *Stacked* makes one table of the two, and
    *few partners* keeps one true pair in ten. These shapes were in view when the method was tuned.

    The figures near zero are the price of keeping different things apart. Within one table whose
    cells are jumbled, duplicates differ in a text just as two different papers by one author do, so
    the column is taken to tell rows apart and the rows are kept.
    """
    cells: dict[str, dict[str, str]] = {}
    for table, shape in SHAPES:
        case = shape(read_case(table))
        figures = case.f1(matched(context.scorer, case)), case.best_f1(tfidf(case))
        cells.setdefault(table, {})[shape.__name__] = " / ".join(f"{f1:.3f}" for f1 in figures)
    names = list(dict.fromkeys(shape.__name__ for _, shape in SHAPES))
    rows = [[table, *(its.get(name, "") for name in names)] for table, its in cells.items()]
    heading = [name.replace("_", " ").capitalize() for name in names]
    yield markdown(["F1: samesense / TF-IDF, best cut", *heading], rows)
