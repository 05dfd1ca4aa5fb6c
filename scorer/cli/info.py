"""`samesense info`."""

from typing import Annotated

from typer import Option

from scorer.cli import options
from scorer.cli.output import print_json
from scorer.cli.summaries import info_report
from scorer.systems.info import info as describe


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
    found = describe(model, store, verify=verify)
    if as_json:
        print_json(found)
    else:
        print(info_report(found))
