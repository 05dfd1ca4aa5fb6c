"""`samesense threshold`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scorer.cli import options
from scorer.cli.output import print_json
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import threshold_report
from scorer.files.columns import Columns
from scorer.scoring import Scorer


def threshold(
    file: Annotated[
        Path, Argument(metavar="FILE", help="Labelled pairs that the model has not trained on.")
    ],
    precision: Annotated[
        float, Option(metavar="P", help="The share of the pairs above the cut that must match.")
    ],
    match_label: Annotated[
        float | None,
        Option(metavar="LABEL", help="The lowest label of a match. Default: yes, or 4."),
    ] = None,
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
    """Find the score above which pairs match, with the precision that you ask for."""
    scorer = Scorer.load(model, store)
    table = options.table_file(file, encoding, sheet, header, delimiter, query)
    with progress_bars() as progress:
        result = scorer.threshold(
            table,
            precision,
            match_label=match_label,
            columns=Columns(text1, text2, label),
            progress=progress,
        )
    if as_json:
        print_json(result)
    else:
        print(threshold_report(result))
