"""`samesense features`."""

from pathlib import Path
from typing import Annotated

from scorer.cli import options
from scorer.cli.progress import progress_bars, rows_go_to_terminal
from scorer.featurizing import Featurizer
from scorer.files.columns import Columns


def features(
    source: Annotated[Path, options.INPUT_OPTION],
    output: options.Output = None,
    system: options.SystemName = None,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text1: options.Text1 = None,
    text2: options.Text2 = None,
    query: options.Query = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    delimiter: options.Delimiter = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Write the feature table of a file's pairs, for a learner of your own."""
    featurizer, columns = Featurizer.load(system, store, model=model), Columns(text1, text2)
    with progress_bars(wanted=not rows_go_to_terminal(output)) as progress:
        featurizer.features_file(
            options.table_file(source, encoding, sheet, header, delimiter, query),
            output,
            columns=columns,
            as_json=as_json,
            progress=progress,
        )
