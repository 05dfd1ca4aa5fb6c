"""`samesense evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from scorer.cli import options
from scorer.cli.output import print_json
from scorer.cli.progress import progress_bars
from scorer.files.columns import Columns
from scorer.reports.text import evaluation_report
from scorer.scoring import Scorer


def evaluate(
    files: Annotated[list[Path], options.LABELLED_FILES],
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text1: options.Text1 = None,
    text2: options.Text2 = None,
    label: options.Label = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Correlate scores with your labels, beside plain embedding cosine."""
    scorer = Scorer.load(model, store)
    with progress_bars() as progress:
        result = scorer.evaluate(files, columns=Columns(text1, text2, label), progress=progress)
    if as_json:
        print_json(asdict(result))
    else:
        print(evaluation_report(result))
