"""`samesense pairs`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from scorer.cli import on_dask, options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.decision import THRESHOLD
from scorer.files.table import TableFile
from scorer.files.writing import Destination, refuse_overwriting
from scorer.matching import NEIGHBOURS
from scorer.matching.journal import resumable_until_saved
from scorer.scoring import Scorer


def pairs(
    context: Context,
    file: options.TextsFile,
    other: options.OtherFile = None,
    threshold: options.MatchThreshold = None,
    one_to_one: options.OneToOne = False,
    unmatched: Annotated[
        Path | None, Option(metavar="FILE", help="Write the rows that have no match here, whole.")
    ] = None,
    decisions: options.Decisions = None,
    neighbours: options.Neighbours = NEIGHBOURS,
    exhaustive: options.Exhaustive = False,
    output: options.Output = None,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text: options.Fields = None,
    all_columns: options.AllColumns = False,
    ignore: options.Ignore = None,
    must_agree: options.MustAgree = None,
    may_differ: options.MayDiffer = None,
    id_column: options.Id = None,
    other_text: options.OtherText = None,
    other_id: options.OtherId = None,
    query: options.Query = None,
    other_query: options.OtherQuery = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    delimiter: options.Delimiter = None,
    decisions_encoding: options.DecisionsEncoding = None,
    decisions_sheet: options.DecisionsSheet = None,
    scheduler: options.Scheduler = None,
    block_size: options.BlockSize = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Find the similar pairs within one list, or across two."""
    if scheduler is not None or block_size is not None:
        on_dask.run(on_dask.pairs, context, locals())
        return
    refuse_overwriting([output, unmatched], [file, other, decisions])
    Destination.of(unmatched)
    Destination.of(output, as_json=as_json)  # a wrong name should not cost the whole search
    query, other_query = options.queries(file, other, query, other_query)
    columns = options.first_columns(text, id_column, all_columns, ignore, must_agree, may_differ)
    scorer = Scorer.load(model, store)
    with resumable_until_saved():
        with progress_bars() as progress:
            matches = scorer.pairs(
                options.table_file(file, encoding, sheet, header, delimiter, query),
                options.table_file(other, encoding, sheet, header, delimiter, other_query)
                if other
                else None,
                threshold=threshold,
                decisions=decisions and TableFile(decisions, decisions_encoding, decisions_sheet),
                one_to_one=one_to_one,
                neighbours=neighbours,
                exhaustive=exhaustive,
                columns=columns,
                other_text=other_text,
                other_id=other_id,
                progress=progress,
            )
        matches.save(output, unmatched=unmatched, as_json=as_json)
    warn(*matches.warnings)
    if matches.cut:
        note(matches.cut.message)
    elif output or not matches:
        least = THRESHOLD if threshold is None else threshold
        note(f"Pairs that score at least {least:g}: {len(matches):,}.")
