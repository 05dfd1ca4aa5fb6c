"""A collection's records as a table, alone or followed by new rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from scipy.cluster.hierarchy import DisjointSet

from indexer.progress import Progress
from indexer.stores.items import Item
from scorer.files.lists import TextList
from scorer.files.table import Row, Table
from scorer.matching.collection import StoredList, origin_tag
from scorer.matching.deduplication import Duplicate, StoredDuplicate
from scorer.matching.growing import Cleaner, NewRows
from scorer.matching.options import SearchOptions
from scorer.matching.stored_texts import StoredTextMatcher
from scorer.records.evidence import Scope, unused_columns
from scorer.records.kinds import words_of
from scorer.records.layout import paired_columns
from scorer.records.matcher import RecordMatcher
from scorer.records.results import StoredRecordDuplicate

_SAMPLED = 1000


def matcher_against(
    new: NewRows, options: SearchOptions, progress: Progress
) -> tuple[Cleaner, type[Duplicate]]:
    """What cleans the new rows, and the kind of duplicate that it finds."""
    stored, texts = new.stored, new.texts
    if texts.text_column and not any(item.fields for item in new.near_items):
        return StoredTextMatcher(new, options, progress), StoredDuplicate
    items = with_sample(stored, new.near_items, _SAMPLED, new.ignored)
    texts, rows, warnings = _in_shared_columns(texts, as_table(stored.name, items, texts))
    new.warnings += warnings
    kept = [at for at, row in enumerate(rows) if any(map(words_of, row.cells.values()))]
    pool = new.after([items[at] for at in kept], [rows[at] for at in kept], texts)
    matcher = RecordMatcher(stored.engine, [pool], options, progress, Scope(stored=len(kept)))
    return matcher, StoredRecordDuplicate


def with_sample(
    stored: StoredList, items: Iterable[Item], count: int, ignored: str = ""
) -> list[Item]:
    """Other records show how rare a word is, and how well a column tells rows apart."""
    sample = stored.items.sample(count, origin_tag(ignored))
    return sorted({i.id: i for i in chain(items, sample)}.values(), key=lambda item: str(item.id))


def as_table(name: str, items: Sequence[Item], beside: TextList) -> TextList:
    """A text that was stored with the columns of the list `beside` is a record of those."""

    def cells_of(item: Item) -> dict[str, Any]:
        has_them = item.columns.keys() >= set(beside.text_columns) and not beside.text_column
        fields = item.fields or (beside.text_columns if has_them else ())
        return {column: item.columns.get(column) for column in fields} or {"text": item.text}

    rows = [Row(number, cells_of(item)) for number, item in enumerate(items, 1)]
    columns = list(dict.fromkeys(chain(*(row.cells for row in rows)))) or beside.text_columns
    table = Table(f"the collection '{name}'", columns, rows, "csv")
    return TextList(table, columns, None, [i.id for i in items], [i.text for i in items], rows)


def _in_shared_columns(new: TextList, stored: TextList) -> tuple[TextList, list[Row], list[str]]:
    """The new rows and the stored ones with the same columns, and warnings.

    Lists of several layouts may have been stored, and each is paired with the new one by itself.
    """
    ours = {column: new.cells(column) for column in new.text_columns}
    layouts: dict[tuple[str, ...], list[int]] = {}
    for at, row in enumerate(stored.rows):
        layouts.setdefault(tuple(row.cells), []).append(at)
    pairings = {
        layout: paired_columns(ours, {c: [stored.joined(at, [c]) for at in rows] for c in layout})
        for layout, rows in layouts.items()
    }
    every, together = list(chain(*pairings.values())), DisjointSet(ours)
    for pairing in every:
        for column in pairing.left:
            together.merge(pairing.left[0], column)
    groups = {column: [c for c in ours if together.connected(c, column)] for column in ours}
    named = {"+".join(group): group for group in groups.values()}

    def stored_row(at: int) -> Row:
        own = pairings[tuple(stored.rows[at].cells)]
        theirs = {n: [c for p in own if p.left[0] in g for c in p.right] for n, g in named.items()}
        return Row(0, {name: stored.joined(at, columns) for name, columns in theirs.items()})

    rows = [
        Row(row.number, {name: new.joined(at, group) for name, group in named.items()})
        for at, row in enumerate(new.rows)
    ]
    warnings = [*unused_columns(new, every, 0), *unused_columns(stored, every, 1)] if every else []
    shared = replace(new, text_columns=list(named), rows=rows)
    return shared, list(map(stored_row, range(len(stored.rows)))), warnings
