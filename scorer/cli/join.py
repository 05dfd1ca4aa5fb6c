"""`samesense join`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from scorer.cli import options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.files.table import TableFile
from scorer.files.writing import Destination, refuse_overwriting
from scorer.matching import NEIGHBOURS
from scorer.matching.journal import resumable_until_saved
from scorer.scoring import Scorer


def join(
    left: Annotated[Path, Argument(metavar="LEFT", help="The table whose rows are all written.")],
    right: Annotated[Path, Argument(metavar="RIGHT", help="The table to find partners in.")],
    output: options.Output = None,
    threshold: options.MatchThreshold = None,
    decisions: options.Decisions = None,
    neighbours: options.Neighbours = NEIGHBOURS,
    exhaustive: options.Exhaustive = False,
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
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Write each row of one table with the columns of its best match in another."""
    refuse_overwriting([output], [left, right, decisions])
    Destination.of(output, as_json=as_json)  # a wrong name should not cost the whole search
    query, other_query = options.queries(left, right, query, other_query)
    columns = options.first_columns(text, id_column, all_columns, ignore, must_agree, may_differ)
    scorer = Scorer.load(model, store)
    with resumable_until_saved():
        with progress_bars() as progress:
            joined = scorer.join(
                options.table_file(left, encoding, sheet, header, delimiter, query),
                options.table_file(right, encoding, sheet, header, delimiter, other_query),
                threshold=threshold,
                decisions=decisions and TableFile(decisions, decisions_encoding, decisions_sheet),
                neighbours=neighbours,
                exhaustive=exhaustive,
                columns=columns,
                other_text=other_text,
                other_id=other_id,
                progress=progress,
            )
        joined.save(output, as_json=as_json)
    warn(*joined.warnings)
    if joined.cut:
        note(joined.cut.message)
    note(f"Rows with a partner: {joined.matched:,} of {len(joined.partners):,}.")
