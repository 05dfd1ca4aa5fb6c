"""`samesense vectors`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from scorer.cli import options
from scorer.cli.output import show, warn
from scorer.cli.progress import progress_bars
from scorer.files.writing import refuse_overwriting
from scorer.themes import TOP_CONCEPTS
from scorer.themes.vectors import ENCODER, files_for


def vectors(
    file: options.TextsFile,
    output: Annotated[Path, options.output("A .parquet or .npy file to write.")],
    loading: options.Loading,
    reading: options.Texts,
    space: Annotated[
        str, Option(metavar="NAME", help="encoder, concepts, or a space of the store such as lsa.")
    ] = ENCODER,
    top: Annotated[
        int, Option(metavar="N", help="How many concepts a row keeps, with --space concepts.")
    ] = TOP_CONCEPTS,
    as_json: options.Json = False,
) -> None:
    """Write each row's id and vector, for your own tools."""
    refuse_overwriting(files_for(output, space), [file])
    scorer, table = loading.scorer(), reading.table(file, fields=())
    with progress_bars() as progress:
        result = scorer.vectors(table, space, top=top, columns=reading.columns(), progress=progress)
    paths = result.save(output)
    warn(*result.warnings)
    rows, width = result.matrix.shape
    said = f"Rows: {rows:,}. Dimensions: {width:,}. Written to {' and '.join(map(str, paths))}."
    summary = {"rows": rows, "dimensions": width, "files": paths, "warnings": result.warnings}
    show(said, summary, as_json)
