"""`samesense train`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from scorer import learning
from scorer.cli import options
from scorer.cli.output import print_json, warn
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import training_report
from scorer.files.columns import Columns


def train(
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model to write.")],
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
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text1: options.Text1 = None,
    text2: options.Text2 = None,
    label: options.Label = None,
    query: options.Query = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    delimiter: options.Delimiter = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Learn from your labelled pairs: grades on any scale, or yes and no."""
    with progress_bars() as progress:
        result = learning.train(
            [
                options.table_file(file, encoding, sheet, header, delimiter, query)
                for file in files or ()
            ],
            output,
            model=model,
            store=store,
            system=system,
            encoder=encoder,
            prompt=prompt,
            from_scratch=from_scratch,
            scale=scale,
            columns=Columns(text1, text2, label),
            progress=progress,
        )
    warn(*result.warnings)
    if as_json:
        print_json(
            {
                "model": str(output),
                "sets": [asdict(data_set) for data_set in result.sets],
                "held_out": result.held_out and asdict(result.held_out),
                "helped": result.held_out and result.held_out.helped,
                "warnings": result.warnings,
                "signature": result.scorer.signature,
            }
        )
    else:
        print(training_report(result, output))
