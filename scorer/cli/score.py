"""`samesense score`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from indexer.errors import InputError
from scorer.cli import options
from scorer.cli.output import print_json, warn
from scorer.cli.progress import progress_bars, rows_go_to_terminal
from scorer.files.columns import Columns
from scorer.scoring import Scorer


def score(
    texts: Annotated[
        list[str] | None,
        Argument(metavar="[A B]", help="Two texts. Put -- first if one starts with -."),
    ] = None,
    source: Annotated[Path | None, options.INPUT_OPTION] = None,
    output: options.Output = None,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text1: options.Text1 = None,
    text2: options.Text2 = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Score two texts, or every pair in a file, from 0 to 5."""
    if source is not None and not texts:
        scorer, columns = Scorer.load(model, store), Columns(text1, text2)
        with progress_bars(wanted=not rows_go_to_terminal(output)) as progress:
            scorer.score_file(source, output, columns=columns, as_json=as_json, progress=progress)
        return
    if source is not None or len(texts or ()) != 2:
        raise InputError("Give two texts, each in quotes, or else a file with --input.")
    if output is not None:
        raise InputError("--output goes with --input. For one pair, redirect standard output.")
    result = Scorer.load(model, store).score(*texts or ())
    for warning in result.warnings:
        warn(warning)
    if as_json:
        print_json(asdict(result))
    else:
        print(f"{result.score:.2f}")
