"""`samesense review`."""

import secrets
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from scorer.cli import options
from scorer.cli.output import note, warn
from scorer.cli.progress import progress_bars
from scorer.cli.serve import listen
from scorer.files.table import TableFile
from scorer.matching import NEIGHBOURS
from scorer.scoring import Scorer
from scorer.server import require_extra


def review(
    file: options.TextsFile,
    decisions: Annotated[
        Path, Option(metavar="FILE", help="The table of your decisions. It is made if new.")
    ],
    other: options.OtherFile = None,
    keep: options.Keep = "first",
    fill: options.Fill = False,
    threshold: options.MatchThreshold = None,
    merge_conflicts: options.MergeConflicts = False,
    one_to_one: options.OneToOne = False,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 0,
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
    debug: options.Debug = False,
) -> None:
    """Open a local page to confirm and correct the matches of dedupe or pairs."""
    require_extra()
    from scorer.server.listening import serve_until_stopped
    from scorer.server.review import review_application

    query, other_query = options.queries(file, other, query, other_query)
    columns = options.first_columns(text, id_column, all_columns, ignore, must_agree, may_differ)
    listener, scorer = listen("127.0.0.1", port), Scorer.load(model, store)
    with progress_bars() as progress:
        session = scorer.review(
            options.table_file(file, encoding, sheet, header, delimiter, query),
            options.table_file(other, encoding, sheet, header, delimiter, other_query)
            if other
            else None,
            decisions=TableFile(decisions, decisions_encoding, decisions_sheet),
            keep=keep,
            fill=fill,
            threshold=threshold,
            merge_conflicts=merge_conflicts,
            one_to_one=one_to_one,
            neighbours=neighbours,
            exhaustive=exhaustive,
            columns=columns,
            other_text=other_text,
            other_id=other_id,
            progress=progress,
        )
    warn(*session.result().warnings)
    # A browser never sends the part after #, so the token reaches no log and no other site.
    token = secrets.token_urlsafe()
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/#{token}"
    note(f"Review at {address} until Ctrl-C. Each decision is saved at once to {decisions}.")
    if sys.stderr.isatty():
        webbrowser.open(address)
    serve_until_stopped(review_application(session, token), listener)
