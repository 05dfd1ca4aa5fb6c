"""`samesense index`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from indexer import build_index
from scorer.cli import options
from scorer.cli.output import print_json, progress_bars
from scorer.reports.text import index_report


def index(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="SOURCE...", help="JSON Lines articles: files or folders, gzipped or not."
        ),
    ],
    store: Annotated[
        str,
        Option("--store", metavar="STORE", envvar="SAMESENSE_STORE", help="The folder to fill."),
    ],
    spaces: Annotated[
        str, Option(metavar="NAME,...", help="The distributional spaces to build, or all.")
    ] = "lsa",
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Build a knowledge base from Wikipedia, or from articles of your own."""
    names = [name.strip() for name in spaces.split(",")]
    with progress_bars() as progress:
        report = build_index(sources, store, spaces=names, progress=progress)
    if as_json:
        print_json(asdict(report))
    else:
        print(index_report(report))
