"""`samesense dedupe`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from indexer.errors import InputError
from indexer.stores.items import check_name
from scorer.cli import on_dask, options
from scorer.cli.output import note, print_json, warn
from scorer.cli.progress import progress_bars
from scorer.files.columns import Columns
from scorer.files.lists import TextList
from scorer.files.table import TableFile
from scorer.files.writing import Destination, refuse_overwriting
from scorer.matching import NEIGHBOURS
from scorer.matching.deduplication import Deduplication, record_beside
from scorer.matching.journal import resumable_until_saved
from scorer.scoring import Scorer


def dedupe(
    context: Context,
    file: options.TextsFile,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The table of kept rows to write.")
    ],
    record: Annotated[
        Path | None,
        Option(metavar="FILE", help="What each dropped row matched. Default: beside the output."),
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="COLLECTION", help="Also drop the rows that this collection already has."),
    ] = None,
    add: Annotated[
        bool, Option("--add", help="Add the kept rows to that collection, which is made if new.")
    ] = False,
    threshold: options.MatchThreshold = None,
    merge_conflicts: Annotated[
        bool, Option("--merge-conflicts", help="Merge rows even if they conflict.")
    ] = False,
    decisions: options.Decisions = None,
    neighbours: options.Neighbours = NEIGHBOURS,
    exhaustive: options.Exhaustive = False,
    html: options.Html = None,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text: options.Fields = None,
    all_columns: options.AllColumns = False,
    ignore: options.Ignore = None,
    must_agree: options.MustAgree = None,
    may_differ: options.MayDiffer = None,
    id_column: options.Id = None,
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
    """Write a list without its duplicates, and a record of what was dropped."""
    if scheduler is not None or block_size is not None:
        on_dask.run(on_dask.dedupe, context, locals())
        return
    is_piped = str(output) == "-" or output.exists() != output.is_file()
    record = record or (None if is_piped else record_beside(output))
    refuse_overwriting([output, record, html], [file, decisions])
    for table in (output, record):
        Destination.of(table)  # a wrong name should not cost the whole search
    if against is not None:
        check_name(against)
    elif add:
        raise InputError("--add needs a collection to add to. Name it with --against.")
    texts = TextList.read(
        options.table_file(file, encoding, sheet, header, delimiter),
        Columns(
            text=text,
            id=id_column,
            all_columns=all_columns,
            ignore=ignore,
            must_agree=must_agree,
            may_differ=may_differ,
        ),
    )
    scorer = Scorer.load(model, store, create=add)
    collection = None if against is None else scorer.collection(against, create=add)
    save = partial(Deduplication.save, output=output, record=record, html=html)
    clean = scorer.dedupe
    if collection is not None:
        clean = partial(collection.dedupe, add=add, before_adding=save)
    with resumable_until_saved():
        with progress_bars() as progress:
            result = clean(
                texts,
                threshold=threshold,
                decisions=decisions and TableFile(decisions, decisions_encoding, decisions_sheet),
                merge_conflicts=merge_conflicts,
                neighbours=neighbours,
                exhaustive=exhaustive,
                progress=progress,
            )
        if collection is None:
            save(result)
    warn(*result.warnings)
    if result.cut:
        note(result.cut.message)
    if result.dropped and not record:
        warn(f"{result.dropped_rows()}: dropped. To keep a record of them, give --record.")
    kept, dropped = len(result.kept), len(result.dropped)
    grown = {"added": result.added, "texts": len(collection)} if collection is not None else {}
    if as_json and not is_piped:
        said = {"threshold": result.threshold, "cut": result.cut, "warnings": result.warnings}
        files = {"output": output, "record": record}
        print_json({"kept": kept, "dropped": dropped, **grown, **files, **said})
    else:
        listed = f", listed in {record}" if record else ""
        say = note if is_piped else print
        say(f"Rows kept: {kept:,}. Dropped: {dropped:,}{listed}.")
        if add:
            say(f"Rows added: {result.added:,}. '{against}' now holds {grown['texts']:,}.")
