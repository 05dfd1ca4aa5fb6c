"""`samesense info`."""

from typing import Annotated

from typer import Option

from scorer.cli import options
from scorer.cli.output import show
from scorer.cli.summaries import info_report
from scorer.systems.info import info as describe


def info(
    loading: options.Loading,
    verify: Annotated[
        bool, Option("--verify", help="First check every byte of the store for damage.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Show the model, the store, versions and limits."""
    found = describe(loading.model, loading.store, verify=verify)
    show(info_report(found), found, as_json)
