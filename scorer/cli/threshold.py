"""`samesense threshold`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scorer.cli import options
from scorer.cli.output import show
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import threshold_report


def threshold(
    file: Annotated[
        Path, Argument(metavar="FILE", help="Labelled pairs that the model has not trained on.")
    ],
    precision: Annotated[
        float, Option(metavar="P", help="The share of the pairs above the cut that must match.")
    ],
    loading: options.Loading,
    reading: options.LabelledPairs,
    match_label: Annotated[
        float | None,
        Option(metavar="LABEL", help="The lowest label of a match. Default: yes, or 4."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find the score above which pairs match, with the precision that you ask for."""
    scorer, table, columns = loading.scorer(), reading.table(file), reading.columns()
    with progress_bars() as progress:
        result = scorer.threshold(
            table, precision, match_label=match_label, columns=columns, progress=progress
        )
    show(threshold_report(result), result, as_json)
