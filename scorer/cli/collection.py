"""`samesense collection add`, `remove`, `encode`, `list` and `drop`."""

from typing import Annotated

from typer import Argument

from indexer.stores.items import check_name
from scorer.cli import options
from scorer.cli.output import print_json, show, warn
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import collections_report
from scorer.files.lists import TextList
from scorer.matching.collection import described, remove_ids
from scorer.systems.loading import open_store


def add(
    name: options.CollectionName,
    file: options.TextsFile,
    loading: options.Loading,
    reading: options.Records,
    as_json: options.Json = False,
) -> None:
    """Add texts, replacing those with the same ids. The collection and store are made if new."""
    check_name(name)
    texts = TextList.read(reading.table(file), reading.columns())
    collection = loading.scorer(create=True).collection(name, create=True)
    with progress_bars() as progress:
        added = collection.add(texts, progress=progress)
    _report(name, "added", added, len(collection), as_json)


def remove(
    name: options.CollectionName,
    ids: Annotated[list[str], Argument(metavar="ID...", help="The ids of the texts.")],
    store: options.StoreAddress = None,
    as_json: options.Json = False,
) -> None:
    """Remove texts by their ids."""
    items = open_store(store).collection(name)
    removed = remove_ids(items, ids)
    if absent := len(set(ids)) - removed:
        warn(f"Ids that '{name}' did not have: {absent:,}.")
    _report(name, "removed", removed, items.count(), as_json)


def encode(
    name: options.CollectionName,
    loading: options.Loading,
    as_json: options.Json = False,
) -> None:
    """Encode a collection's texts again, for a model that has another encoder."""
    scorer = loading.scorer()
    with progress_bars() as progress:
        encoded = scorer.encode_collection(name, progress=progress)
    _report(name, "encoded", encoded, len(scorer.collection(name)), as_json)


def list_all(store: options.StoreAddress = None, as_json: options.Json = False) -> None:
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
) -> None:
    """Delete a collection and all its texts."""
    items = open_store(store).collection(name)
    count = items.count()
    items.drop()
    said = f"Dropped '{name}'. Texts that it held: {count:,}."
    show(said, {"collection": name, "dropped": count}, as_json)


def _report(name: str, change: str, count: int, total: int, as_json: bool) -> None:
    said = f"Texts {change}: {count:,}. '{name}' now holds {total:,}."
    show(said, {"collection": name, change: count, "texts": total}, as_json)
