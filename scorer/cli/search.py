"""`samesense search`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from indexer.errors import InputError
from indexer.progress import counted
from indexer.text.tokens import is_blank
from scorer.cli import options
from scorer.cli.output import warn
from scorer.cli.progress import progress_bars, rows_go_to_terminal
from scorer.cli.summaries import hits_report
from scorer.files.columns import Columns
from scorer.files.lists import Id, TextList
from scorer.files.table import TableFile
from scorer.files.writing import Destination, refuse_overwriting
from scorer.matching import TOP
from scorer.matching.collection import Hit
from scorer.matching.records import write_records
from scorer.scoring import Scorer


@dataclass(frozen=True)
class _Answer(Hit):
    query_id: Id
    query: str
    rank: int


def search(
    name: options.CollectionName,
    query: Annotated[str | None, Argument(metavar="[QUERY]", help="A text to look for.")] = None,
    source: Annotated[
        Path | None, Option("--input", "-i", metavar="FILE", help="A list of queries.")
    ] = None,
    top: Annotated[int, Option(metavar="K", help="How many results for each query.")] = TOP,
    where: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Only texts with this. Repeat a column for 'or'."),
    ] = None,
    output: options.Output = None,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text: options.Text = None,
    id_column: options.Id = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Find the texts of a collection that mean most nearly what a query does."""
    if (query is None) == (source is None):
        raise InputError("Give a query in quotes, or else a file of queries with --input.")
    refuse_overwriting([output], [source])
    destination, wanted = Destination.of(output, as_json=as_json), _conditions(where or [])
    collection = Scorer.load(model, store).collection(name)
    if source is None:
        hits = collection.search(query or "", top, where=wanted)
        if output or as_json:
            write_records(Hit, hits, destination)
        else:
            print(hits_report(hits))
        return
    queries = TextList.read(TableFile(source, encoding, sheet), Columns(text=text, id=id_column))
    if blank := queries.blank_rows():
        warn(f"{blank}: a blank query finds nothing.")
    asked = [pair for pair in zip(queries.ids, queries.texts, strict=True) if not is_blank(pair[1])]
    with progress_bars(wanted=not rows_go_to_terminal(output)) as progress:
        answers = (
            _Answer(
                hit.id,
                hit.text,
                hit.score,
                hit.conflicts,
                hit.warnings,
                hit.columns,
                key,
                words,
                rank,
            )
            for key, words in counted(asked, "Searching", progress, len(asked))
            for rank, hit in enumerate(collection.search(words, top, where=wanted), 1)
        )
        write_records(_Answer, answers, destination)


def _conditions(given: list[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for condition in given:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where {condition[:40]!r} has no '='. Write it as COLUMN=VALUE.")
        wanted.setdefault(column, []).append(value)
    return wanted
