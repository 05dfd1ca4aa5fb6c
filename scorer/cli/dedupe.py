"""`samesense dedupe`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from indexer.errors import InputError
from indexer.stores.items import NAME
from scorer.cli import on_dask, options
from scorer.cli.output import note, print_json, warn
from scorer.cli.progress import progress_bars
from scorer.cli.writing_back import written_back
from scorer.files.arguments import second_columns
from scorer.files.lists import TextList
from scorer.files.writing import Destination, is_stream, refuse_overwriting, save_page
from scorer.matching.deduplication import Deduplication, record_for
from scorer.matching.journal import resumable_until_saved


def dedupe(
    context: Context,
    file: options.TextsFile,
    loading: options.Loading,
    matching: options.Matching,
    output: Annotated[Path | None, options.output("The table of kept rows to write.")] = None,
    record: Annotated[
        Path | None,
        Option(metavar="FILE", help="What each dropped row matched. Default: beside the output."),
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="COLLECTION|FILE", help="Also drop the rows that this one already has."),
    ] = None,
    add: Annotated[
        bool, Option("--add", help="Add the kept rows to that collection, which is made if new.")
    ] = False,
    keep: options.Keep = "first",
    fill: options.Fill = False,
    mark: Annotated[
        bool, Option("--mark", help="Drop nothing. Write each row's group, and which survives.")
    ] = False,
    merge_conflicts: options.MergeConflicts = False,
    strict: Annotated[
        bool, Option("--strict", help="Merge only rows that say the same, with no detail added.")
    ] = False,
    html: options.Html = None,
    write_back: options.WriteBack = None,
    scheduler: options.Scheduler = None,
    block_size: options.BlockSize = None,
    as_json: options.Json = False,
) -> None:
    """Write a list without its duplicates, and a record of what was dropped."""
    if scheduler is not None or block_size is not None:
        on_dask.run(on_dask.dedupe, context, locals() | vars(loading) | vars(matching))
        return
    if output is None and (write_back is None or record or mark or fill):
        raise InputError("Give --output FILE for the rows. Only --write-back by itself needs none.")
    is_piped, record = output and is_stream(output), output and record_for(output, record, mark)
    other = _file_named(against, add)
    if (matching.other_text or matching.other_id) and not other:
        raise InputError("--other-text and --other-id name columns of --against FILE. Give one.")
    refuse_overwriting([output, record, html], [file, other, matching.decisions])
    for table in (output, record):
        Destination.of(table)  # a wrong name should not cost the whole search
    ours, theirs = matching.of_each(file, other, matching.other_query)
    needs_every_field = output or add or matching.decisions or keep == "fullest"
    fields = None if needs_every_field else keep.split(":", 1)[1:]  # as in max:FIELD
    texts, *known = TextList.read_each(
        ours.table(file, write_back, fields),
        other and theirs.table(other, fields=()),
        matching.columns(),
        second_columns(matching.columns(), matching.other_text, matching.other_id),
    )
    scorer = loading.scorer(create=add)
    collection = None if against is None or other else scorer.collection(against, create=add)

    def save(result: Deduplication) -> None:
        if output:
            result.save(output, record, html=html, mark=mark)
        elif html:
            save_page(html, result.to_html())

    clean = partial(scorer.dedupe, against=known[0] if known else None)
    if collection is not None:
        clean = partial(collection.dedupe, add=add, before_adding=save)
    with resumable_until_saved():
        with progress_bars() as progress:
            given = matching.search()
            given |= {"merge_conflicts": merge_conflicts, "strict": strict}
            result = clean(texts, keep=keep, fill=fill, progress=progress, **given)
        if collection is None:
            save(result)
        written = written_back(result, write_back)
    warn(*result.warnings)
    if result.cut:
        note(result.cut.message)
    grown = {"added": result.added, "texts": len(collection)} if collection is not None else {}
    if as_json and not is_piped:
        rows = {"kept": len(result.kept), "dropped": len(result.dropped), "known": result.known}
        cells = {"fillable": result.fillable, "filled": len(result.filled or ())}
        said = {"threshold": result.threshold, "cut": result.cut, "warnings": result.warnings}
        print_json(rows | cells | grown | {"output": output, "record": record} | said | written)
    else:
        say = note if is_piped else print
        say("\n".join(_summary(result, record, mark or not output, other)))
        if add:
            say(f"Rows added: {result.added:,}. '{against}' now holds {grown['texts']:,}.")


def _file_named(against: str | None, add: bool) -> Path | None:
    """A collection's name has no dot or slash, so what could not be one is a file."""
    is_collection = against is not None and NAME.fullmatch(against)
    if add and not is_collection:
        raise InputError(
            "--add needs a collection to add to. Name it with --against, in up to 64 lower-case "
            "letters, digits, - and _."
        )
    return None if against is None or is_collection else Path(against)


def _summary(
    result: Deduplication, record: Path | None, mark: bool, other: Path | None
) -> Iterator[str]:
    kept, dropped = len(result.kept), len(result.dropped)
    listed = f", listed in {record}" if record else ""
    if mark:
        yield f"Rows marked as survivors: {kept:,}. As duplicates: {dropped:,}{listed}."
    else:
        yield f"Rows kept: {kept:,}. Dropped: {dropped:,}{listed}."
    if other:
        yield f"Rows that {other} already has: {result.known:,} of {kept + dropped:,}."
    if result.filled is not None:
        yield f"Blank cells filled from duplicates: {len(result.filled):,}."
    elif result.fillable:
        yield f"Blank cells that --fill would fill from duplicates: {result.fillable:,}."
