"""`samesense collection add`, `remove`, `encode`, `list` and `drop`."""

from typing import Annotated

from typer import Argument

from indexer.stores.items import check_name
from scorer.cli import options
from scorer.cli.output import print_json, warn
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import collections_report
from scorer.files.columns import Columns
from scorer.files.lists import TextList
from scorer.matching.collection import described, remove_ids
from scorer.scoring import Scorer
from scorer.systems.loading import open_store


def add(
    name: options.CollectionName,
    file: options.TextsFile,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    text: options.Fields = None,
    all_columns: options.AllColumns = False,
    ignore: options.Ignore = None,
    id_column: options.Id = None,
    query: options.Query = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    delimiter: options.Delimiter = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Add texts, replacing those with the same ids. The collection and store are made if new."""
    check_name(name)
    texts = TextList.read(
        options.table_file(file, encoding, sheet, header, delimiter, query),
        Columns(text=text, id=id_column, all_columns=all_columns, ignore=ignore),
    )
    collection = Scorer.load(model, store, create=True).collection(name, create=True)
    with progress_bars() as progress:
        added = collection.add(texts, progress=progress)
    _report(name, "added", added, len(collection), as_json)


def remove(
    name: options.CollectionName,
    ids: Annotated[list[str], Argument(metavar="ID...", help="The ids of the texts.")],
    store: options.StoreAddress = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Remove texts by their ids."""
    items = open_store(store).collection(name)
    removed = remove_ids(items, ids)
    if absent := len(set(ids)) - removed:
        warn(f"Ids that '{name}' did not have: {absent:,}.")
    _report(name, "removed", removed, items.count(), as_json)


def encode(
    name: options.CollectionName,
    model: options.ModelName = None,
    store: options.StoreAddress = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Encode a collection's texts again, for a model that has another encoder."""
    scorer = Scorer.load(model, store)
    with progress_bars() as progress:
        encoded = scorer.encode_collection(name, progress=progress)
    _report(name, "encoded", encoded, len(scorer.collection(name)), as_json)


def list_all(
    store: options.StoreAddress = None, as_json: options.Json = False, debug: options.Debug = False
) -> None:
    """Show the store's collections."""
    found = described(open_store(store))
    if as_json:
        for collection in found:
            print_json(collection)
    else:
        print(collections_report(found))


def drop(
    name: options.CollectionName,
    store: options.StoreAddress = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
) -> None:
    """Delete a collection and all its texts."""
    items = open_store(store).collection(name)
    count = items.count()
    items.drop()
    if as_json:
        print_json({"collection": name, "dropped": count})
    else:
        print(f"Dropped '{name}'. Texts that it held: {count:,}.")


def _report(name: str, change: str, count: int, total: int, as_json: bool) -> None:
    if as_json:
        print_json({"collection": name, change: count, "texts": total})
    else:
        print(f"Texts {change}: {count:,}. '{name}' now holds {total:,}.")
