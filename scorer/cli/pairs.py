"""`samesense pairs`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from scorer.cli import on_dask, options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.decision import THRESHOLD
from scorer.files.writing import Destination, refuse_overwriting
from scorer.matching.journal import resumable_until_saved


def pairs(
    context: Context,
    file: options.TextsFile,
    loading: options.Loading,
    matching: options.Matching,
    other: options.OtherFile = None,
    one_to_one: options.OneToOne = False,
    unmatched: Annotated[
        Path | None, Option(metavar="FILE", help="Write the rows that have no match here, whole.")
    ] = None,
    output: options.Output = None,
    scheduler: options.Scheduler = None,
    block_size: options.BlockSize = None,
    as_json: options.Json = False,
) -> None:
    """Find the similar pairs within one list, or across two."""
    if scheduler is not None or block_size is not None:
        on_dask.run(on_dask.pairs, context, locals() | vars(loading) | vars(matching))
        return
    refuse_overwriting([output, unmatched], [file, other, matching.decisions])
    Destination.of(unmatched)
    Destination.of(output, as_json=as_json)  # a wrong name should not cost the whole search
    tables, scorer, given = matching.tables(file, other), loading.scorer(), matching.arguments()
    with resumable_until_saved():
        with progress_bars() as progress:
            matches = scorer.pairs(*tables, one_to_one=one_to_one, progress=progress, **given)
        matches.save(output, unmatched=unmatched, as_json=as_json)
    warn(*matches.warnings)
    if matches.cut:
        note(matches.cut.message)
    elif output or not matches:
        least = THRESHOLD if matching.threshold is None else matching.threshold
        note(f"Pairs that score at least {least:g}: {len(matches):,}.")
