"""`samesense index`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from indexer import build_index
from scorer.cli import options
from scorer.cli.output import print_json
from scorer.cli.progress import progress_bars
from scorer.reports.text import index_report


def index(
    sources: Annotated[
        list[Path],
        Argument(metavar="SOURCE...", help="Dumps, Parquet, JSON Lines or text: files or folders."),
    ],
    store: Annotated[
        str,
        Option(
            "--store",
            metavar="STORE",
            envvar="SAMESENSE_STORE",
            help="A folder or a cluster's URL.",
        ),
    ],
    spaces: Annotated[
        str, Option(metavar="NAME,...", help="The distributional spaces to build, or all.")
    ] = "lsa",
    shards: Annotated[int | None, Option(help="On a cluster. Default: 1.")] = None,
    replicas: Annotated[
        int | None, Option(help="On a cluster. Default: 1, if there is a second node.")
    ] = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Build a knowledge base from Wikipedia, or from articles of your own."""
    names = [name.strip() for name in spaces.split(",")]
    with progress_bars() as progress:
        report = build_index(
            sources, store, spaces=names, shards=shards, replicas=replicas, progress=progress
        )
    if as_json:
        print_json(asdict(report))
    else:
        print(index_report(report))
