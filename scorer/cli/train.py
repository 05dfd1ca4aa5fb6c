"""`samesense train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from scorer import learning
from scorer.cli import options
from scorer.cli.output import show, warn
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import training_report


def train(
    output: Annotated[Path, options.output("The model to write.", "MODEL")],
    loading: options.Loading,
    reading: options.LabelledPairs,
    files: Annotated[list[Path] | None, options.LABELLED_FILES] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Learn from these pairs alone, building on no model.")
    ] = False,
    scale: options.Scale = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME|FOLDER", help="A sentence-transformers model to read the texts with."),
    ] = None,
    prompt: Annotated[
        str | None,
        Option(
            metavar="NAME|TEXT", help="What that encoder gets before each text. Default: its own."
        ),
    ] = None,
    system: options.SystemName = None,
    as_json: options.Json = False,
) -> None:
    """Learn from your labelled pairs: grades on any scale, or yes and no."""
    with progress_bars() as progress:
        result = learning.train(
            list(map(reading.table, files or ())),
            output,
            model=loading.model,
            store=loading.store,
            system=system,
            encoder=encoder,
            prompt=prompt,
            from_scratch=from_scratch,
            scale=scale,
            columns=reading.columns(),
            progress=progress,
        )
    warn(*result.warnings)
    summary = {
        "model": output,
        "sets": result.sets,
        "held_out": result.held_out,
        "helped": result.held_out and result.held_out.helped,
        "warnings": result.warnings,
        "signature": result.scorer.signature,
    }
    show(training_report(result, output), summary, as_json)
