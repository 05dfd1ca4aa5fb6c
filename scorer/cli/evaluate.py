"""`samesense evaluate`."""

from pathlib import Path
from typing import Annotated

from scorer.cli import options
from scorer.cli.output import print_json
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import evaluation_report
from scorer.files.columns import Columns
from scorer.files.writing import refuse_overwriting, save_page
from scorer.scoring import Scorer


def evaluate(
    files: Annotated[list[Path], options.LABELLED_FILES],
    html: options.Html = None,
    scale: options.Scale = None,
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
    """Correlate scores with your labels, beside plain embedding cosine."""
    refuse_overwriting([html], files)
    scorer = Scorer.load(model, store)
    tables = [options.table_file(f, encoding, sheet, header, delimiter, query) for f in files]
    columns = Columns(text1, text2, label)
    with progress_bars() as progress:
        result = scorer.evaluate(tables, scale=scale, columns=columns, progress=progress)
    if html:
        save_page(html, result.to_html())
    if as_json:
        print_json(result.to_dict())
    else:
        print(evaluation_report(result))
