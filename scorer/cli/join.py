"""`samesense join`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from scorer.cli import options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.files.writing import Destination, refuse_overwriting
from scorer.matching.journal import resumable_until_saved


def join(
    left: Annotated[Path, Argument(metavar="LEFT", help="The table whose rows are all written.")],
    right: Annotated[Path, Argument(metavar="RIGHT", help="The table to find partners in.")],
    loading: options.Loading,
    matching: options.Matching,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Write each row of one table with the columns of its best match in another."""
    refuse_overwriting([output], [left, right, matching.decisions])
    Destination.of(output, as_json=as_json)  # a wrong name should not cost the whole search
    tables, scorer = matching.tables(left, right), loading.scorer()
    with resumable_until_saved():
        with progress_bars() as progress:
            joined = scorer.join(*tables, progress=progress, **matching.arguments())
        joined.save(output, as_json=as_json)
    warn(*joined.warnings)
    if joined.cut:
        note(joined.cut.message)
    note(f"Rows with a partner: {joined.matched:,} of {len(joined.partners):,}.")
