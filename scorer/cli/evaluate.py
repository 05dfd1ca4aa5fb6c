"""`samesense evaluate`."""

from pathlib import Path
from typing import Annotated

from scorer.cli import options
from scorer.cli.output import show
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import evaluation_report
from scorer.files.writing import refuse_overwriting, save_page


def evaluate(
    files: Annotated[list[Path], options.LABELLED_FILES],
    loading: options.Loading,
    reading: options.LabelledPairs,
    html: options.Html = None,
    scale: options.Scale = None,
    as_json: options.Json = False,
) -> None:
    """Correlate scores with your labels, beside plain embedding cosine."""
    refuse_overwriting([html], files)
    scorer, tables = loading.scorer(), list(map(reading.table, files))
    with progress_bars() as progress:
        result = scorer.evaluate(tables, scale=scale, columns=reading.columns(), progress=progress)
    if html:
        save_page(html, result.to_html())
    show(evaluation_report(result), result.to_dict(), as_json)
