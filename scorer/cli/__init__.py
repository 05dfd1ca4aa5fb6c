"""The `samesense` command. A command only parses and prints; the library does the work."""

import io
import os
import signal
import sys
from typing import Annotated

import typer

from scorer.cli import evaluate, features, index, info, score, train
from scorer.cli.failures import reporting_failures
from scorer.cli.options import Debug
from scorer.version import VERSION

app = typer.Typer(
    help="How close two English texts are in meaning, from 0 to 5.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    score.score,
    features.features,
    train.train,
    evaluate.evaluate,
    index.index,
    info.info,
):
    app.command()(reporting_failures(command))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"samesense {VERSION}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
    debug: Debug = False,
) -> None:
    if debug:
        context.default_map = {str(context.invoked_subcommand): {"debug": True}}


def main() -> None:
    # Being told to stop must remove a half-written file, as Ctrl-C does.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # a failed download is reported by us
    app(prog_name="samesense")
