"""Rebuild the two papers' result tables, and print them as Markdown."""

import shutil
import sys
from collections.abc import Callable, Iterator
from typing import Annotated

import typer

from indexer import build_index
from indexer.disk import cache_folder
from scorer.cli.progress import progress_bars
from tools.gold import ARTICLES, DATA
from tools.reproduce import default_rows, nuig, parts, uniba
from tools.reproduce.context import Context
from tools.tables import FRESH, forget_tables

PARTS: dict[str, Callable[[Context], Iterator[str]]] = {
    "uniba-2012": uniba.on_2012,
    "uniba-2013": uniba.on_2013,
    "nuig-2014": nuig.on_2014,
    "nuig-2016": nuig.on_2016,
    "default": default_rows.measure,
    "domains": nuig.domain_classifier,
    "weka": nuig.beside_weka,
    "aligners": parts.aligners,
    "spaces": parts.spaces,
    "stacking": parts.stacking_cost,
}


def main(
    names: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(PARTS)}. Default: all.")
    ] = None,
    store: Annotated[
        str | None, typer.Option(help="A store with all five spaces. Default: one is built.")
    ] = None,
    fresh: Annotated[bool, FRESH] = False,
) -> None:
    if unknown := set(names or ()) - set(PARTS):
        raise typer.BadParameter(f"there is no part called {min(unknown)}")
    if not DATA.is_dir():
        sys.exit(f"{DATA} does not exist. Set SAMESENSE_DATA; docs/data.md gives the layout.")
    folder = cache_folder() / "reproduce"
    if fresh:
        forget_tables()
        shutil.rmtree(folder / "results", ignore_errors=True)
    if store is None and not (folder / "store" / "manifest.json").exists():
        with progress_bars() as progress:
            build_index(ARTICLES, folder / "store", spaces=["all"], progress=progress)
    context = Context(store or str(folder / "store"), folder / "results")
    for name in names or PARTS:
        print(f"## {name}\n")
        for block in PARTS[name](context):
            print(block, end="\n\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
