"""`samesense vectors`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from scorer.cli import options
from scorer.cli.output import print_json, warn
from scorer.cli.progress import progress_bars
from scorer.files.columns import Columns
from scorer.files.writing import refuse_overwriting
from scorer.scoring import Scorer
from scorer.themes import TOP_CONCEPTS
from scorer.themes.vectors import ENCODER, files_for


def vectors(
    file: options.TextsFile,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A .parquet or .npy file to write.")
    ],
    space: Annotated[
        str, Option(metavar="NAME", help="encoder, concepts, or a space of the store such as lsa.")
    ] = ENCODER,
    top: Annotated[
        int, Option(metavar="N", help="How many concepts a row keeps, with --space concepts.")
    ] = TOP_CONCEPTS,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text: options.Text = None,
    all_columns: options.AllColumns = False,
    id_column: options.Id = None,
    query: options.Query = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    delimiter: options.Delimiter = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Write each row's id and vector, for your own tools."""
    refuse_overwriting(files_for(output, space), [file])
    scorer = Scorer.load(model, store)
    with progress_bars() as progress:
        result = scorer.vectors(
            options.table_file(file, encoding, sheet, header, delimiter, query, fields=()),
            space,
            top=top,
            columns=Columns(text=text, id=id_column, all_columns=all_columns),
            progress=progress,
        )
    paths = result.save(output)
    warn(*result.warnings)
    rows, width = result.matrix.shape
    if as_json:
        print_json({"rows": rows, "dimensions": width, "files": paths, "warnings": result.warnings})
    else:
        print(f"Rows: {rows:,}. Dimensions: {width:,}. Written to {' and '.join(map(str, paths))}.")
