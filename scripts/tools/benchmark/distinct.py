"""Real tables in which every row is a different thing, alone and with some rows entered again."""

import random
from collections.abc import Iterator

import pandas as pd

from tools.benchmark.context import Context
from tools.benchmark.records import ALL
from tools.gold import DATA
from tools.markdown import markdown

_ONE_IN = 40
_DRAWS = 3


def measure(context: Context) -> Iterator[str]:
    """Tables with no duplicates.

    In these real tables every row is a different thing. Each is cleaned on all its columns, with no
    other option, and should lose no row. Then one row in 40 is entered again, in turn as it is, in
    capitals, and with one cell left empty. Over three draws, the table counts those that are traced
    to their originals.

    football_results, sp500_daily and taxi_trips were out of view while the method was built. The
    others were in view.
    """
    rows = []
    for path in sorted((DATA / "gold" / "records" / "distinct").glob("*.csv")):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        alone = context.scorer.dedupe(table, columns=ALL)
        planted = traced = wrong = 0
        for seed in range(_DRAWS):
            longer, entered = with_rows_entered_again(table, seed)
            found = {(d.id, d.kept) for d in context.scorer.dedupe(longer, columns=ALL).dropped}
            planted, traced = planted + len(entered), traced + len(found & entered)
            wrong += len(found - entered)
        assert alone.cut
        telling = ", ".join(c for c, role in alone.cut.roles.items() if role == "tells apart")
        figures = len(table), len(alone.dropped), f"{traced} of {planted}", wrong
        rows.append([path.stem, *map(str, figures), telling])
    yield markdown(["Table", "Rows", "Dropped", "Traced", "Merged wrongly", "Told apart by"], rows)


def with_rows_entered_again(
    table: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, set[tuple[str, str]]]:
    """Some rows come again, in turn as they are, in capitals, and with one cell left empty.

    Gives the longer table, which has ids, and each new row's id with that of its original.
    """
    draw, columns = random.Random(seed), list(table.columns)
    rows = [{"id": f"r{at}"} | row for at, row in enumerate(table.to_dict("records"))]
    entered = set()
    for turn, row in enumerate(draw.sample(rows, len(rows) // _ONE_IN)):
        changes = [{}, {c: row[c].upper() for c in columns}, {draw.choice(columns): ""}]
        rows.append(row | changes[turn % len(changes)] | {"id": f"{row['id']}-again"})
        entered.add((rows[-1]["id"], row["id"]))
    return pd.DataFrame(rows), entered
