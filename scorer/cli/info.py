"""`samesense info`."""

from typing import Annotated

from typer import Option

from scorer import about
from scorer.cli import options
from scorer.cli.output import print_json
from scorer.reports.text import info_report


def info(
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    verify: Annotated[
        bool, Option("--verify", help="First check every byte of the store for damage.")
    ] = False,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Show the model, the store, versions and limits."""
    found = about.info(model, store, verify=verify)
    if as_json:
        print_json(found)
    else:
        print(info_report(found))
