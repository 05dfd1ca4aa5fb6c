"""`samesense search`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from indexer.errors import InputError
from indexer.stores import is_index
from scorer.cli import options
from scorer.cli.output import warn
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import hits_report
from scorer.files.formats.search_index import SearchIndex
from scorer.files.writing import Destination, refuse_overwriting, save_table
from scorer.matching import TOP
from scorer.matching.answers import hits_table, search_notes


def search(
    name: Annotated[
        str,
        Argument(
            metavar="COLLECTION|INDEX", help="A collection's name, or your own index's address."
        ),
    ],
    loading: options.Loading,
    reading: options.ComparedRecords,
    asked: Annotated[str | None, Argument(metavar="[QUERY]", help="A text to look for.")] = None,
    source: Annotated[
        Path | None, Option("--input", "-i", metavar="FILE", help="A list of queries.")
    ] = None,
    top: Annotated[int, Option(metavar="K", help="How many results for each query.")] = TOP,
    where: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Only texts with this. Repeat a column for 'or'."),
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="SCORE", help="Only texts that score at least this.")
    ] = None,
    output: options.Output = None,
    field: Annotated[
        list[str] | None,
        options.of_index("--field", "NAME", "The field to search. Default: --text."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find the texts of a collection or an index that mean most nearly what a query does."""
    has_roles = reading.ignore or reading.must_agree or reading.may_differ
    if (asked is None) == (source is None):
        raise InputError("Give a query in quotes, or else a file of queries with --input.")
    if source is None and has_roles:
        raise InputError(
            "--ignore, --must-agree and --may-differ name columns of --input. Give it."
        )
    refuse_overwriting([output], [source])
    destination, wanted = Destination.of(output, as_json=as_json), _conditions(where or [])
    searched, reading = reading.of_each(name, source, reading.other_query)
    if is_index(name) and has_roles:
        raise InputError("An index is searched for texts, and not records. For those, use join.")
    if not is_index(name) and ":" in name:  # it may hold a password, so it is not repeated
        raise InputError("Start an index's address with elasticsearch+ or opensearch+.")
    if not is_index(name) and (field or searched.query is not None):
        raise InputError("--field and --query are for an index. With a collection, use --where.")
    scorer = loading.scorer()
    collection = (
        scorer.searcher(SearchIndex(name, searched.query), field or reading.text)
        if is_index(name)
        else scorer.collection(name)
    )
    if source is None:
        if os.path.isfile(asked or ""):  # noqa: PTH113 (Path.is_file raises on a long text)
            warn(
                "The query is the name of a file, and only that name is looked for. To search for "
                "each text in the file, give it with --input."
            )
        hits = collection.search(asked or "", top, where=wanted, threshold=threshold)
        warn(*search_notes(hits, threshold))
        if output or as_json:
            save_table(destination, hits_table(hits, destination.is_flat))
        else:
            print(hits_report(hits))
        return
    with progress_bars() as progress:
        answers = collection.search_list(
            reading.table(source),
            top,
            where=wanted,
            threshold=threshold,
            columns=reading.columns(),
            progress=progress,
        )
    answers.save(output, as_json=as_json)
    warn(*answers.warnings)


def _conditions(given: list[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for condition in given:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where {condition[:40]!r} has no '='. Write it as COLUMN=VALUE.")
        wanted.setdefault(column, []).append(value)
    return wanted
