"""`samesense classify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scorer.cli import options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.cli.writing_back import written_back
from scorer.files.writing import Destination, is_standard_output, refuse_overwriting
from scorer.themes import CONFIDENCE


def classify(
    examples: Annotated[
        Path, Argument(metavar="EXAMPLES", help="A table of texts with their labels.")
    ],
    source: Annotated[
        Path,
        Option("--input", "-i", metavar="FILE", help="The texts to label; - for standard input."),
    ],
    loading: options.Loading,
    reading: options.Texts,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="The examples' column of labels.")
    ] = None,
    threshold: Annotated[
        float, Option(metavar="P", help="The least confidence for a label, from 0 to 1.")
    ] = CONFIDENCE,
    output: options.Output = None,
    example_text: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The examples' column of texts, if it differs from --text."),
    ] = None,
    other_query: options.OtherQuery = None,
    write_back: options.WriteBack = None,
    as_json: options.Json = False,
) -> None:
    """Label each row of a list, from a few examples of each label."""
    refuse_overwriting([output], [examples, source])
    Destination.of(output, as_json=as_json)  # a wrong name should not cost the whole job
    reading, of_examples = reading.of_each(source, examples, other_query)
    has_table = bool(output or as_json or write_back is None)
    fields = None if has_table and not as_json else ()
    with progress_bars() as progress:
        result = loading.scorer().classify(
            of_examples.table(examples, fields=label),
            reading.table(source, write_back, fields),
            threshold=threshold,
            columns=reading.columns(),
            label=label,
            example_text=example_text,
            progress=progress,
        )
    if has_table:
        result.save(output, as_json=as_json)
    written_back(result, write_back)
    warn(*result.warnings)
    labelled = sum(row.label is not None for row in result.rows)
    (note if has_table and is_standard_output(output) else print)(
        f"Rows labelled: {labelled:,}. Left without a label: {len(result.rows) - labelled:,}."
    )
