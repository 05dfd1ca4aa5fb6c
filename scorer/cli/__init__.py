"""The `samesense` command. A command only parses and prints; the library does the work."""

import gc
import io
import os
import signal
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import is_dataclass
from importlib import import_module
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from scorer.cli import collection
from scorer.cli.failures import reporting_failures
from scorer.cli.options import Debug
from scorer.cli.output import warn
from scorer.version import VERSION

_COMMANDS = """
    score pairs dedupe join review search compare grade groups classify vectors train evaluate
    threshold features index serve download info
""".split()
"""Each is the function of that name in the module of that name."""
_COLLECTION_COMMANDS: dict[str, Callable[..., None]] = {
    "add": collection.add,
    "remove": collection.remove,
    "encode": collection.encode,
    "list": collection.list_all,
    "drop": collection.drop,
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer keeps only the last value of a repeated option, and would not say so."""
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, times in Counter[Any](given).items():
            if times > 1 and not (option.multiple or option.is_flag):
                warn(f"{option.opts[0]} takes one value, so only the last of the {times} is used.")
        return super().parse_args(ctx, args)


def _add(parent: typer.Typer, name: str, command: Callable[..., None]) -> None:
    """The command gains `--debug`, and the options of each group that it takes."""
    own = signature(command).parameters
    groups = [key for key, its in own.items() if is_dataclass(its.annotation)]
    fields = {key: signature(own[key].annotation).parameters for key in groups}

    def run(debug: bool, **given: Any) -> None:
        for key, its in fields.items():
            given[key] = own[key].annotation(**{field: given.pop(field) for field in its})
        with reporting_failures(debug):
            command(**given)

    shown = [its.replace(kind=its.KEYWORD_ONLY) for key, its in own.items() if key not in groups]
    shown += [field for its in fields.values() for field in its.values()]
    shown.append(Parameter("debug", Parameter.KEYWORD_ONLY, default=False, annotation=Debug))
    run.__signature__ = Signature(shown)  # type: ignore[attr-defined]
    parent.command(name, cls=_Command, help=command.__doc__)(run)


app = typer.Typer(
    help="How close two texts are in meaning, from 0 to 5.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for name in _COMMANDS:
    _add(app, name, getattr(import_module(f"scorer.cli.{name}"), name))
_collection = typer.Typer(
    help="Keep named lists of texts in a store, to search.", no_args_is_help=True
)
for name, action in _COLLECTION_COMMANDS.items():
    _add(_collection, name, action)
app.add_typer(_collection, name="collection")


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
        nested = {name: {"debug": True} for name in _COLLECTION_COMMANDS}
        context.default_map = {str(context.invoked_subcommand): {"debug": True, **nested}}


def main() -> None:
    # Being told to stop must remove a half-written file, as Ctrl-C does.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # a failed download is reported by us
    gc.set_threshold(100_000)  # a long list is millions of small objects, with no cycles
    app(prog_name="samesense")
