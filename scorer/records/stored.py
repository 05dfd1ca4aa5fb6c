"""A collection's records as a table, alone or followed by new rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from scipy.cluster.hierarchy import DisjointSet

from indexer.progress import Progress
from indexer.stores.items import Item
from scorer.engine import Engine
from scorer.files.columns import columns_named
from scorer.files.lists import TextList
from scorer.files.table import Row, Table
from scorer.matching.collection import StoredList, origin_tag
from scorer.matching.growing import NewRows
from scorer.matching.matcher import Matcher
from scorer.matching.options import SearchOptions
from scorer.matching.pool import pool_of
from scorer.matching.stored_texts import StoredTextMatcher
from scorer.records.layout import paired_columns
from scorer.records.matcher import RecordMatcher
from scorer.records.records import Scope, unused_columns
from scorer.records.words import words_of

_SAMPLED = 1000


def matcher_against(new: NewRows, options: SearchOptions, progress: Progress) -> Matcher:
    """The matcher that deduplicates new rows against a collection."""
    stored, texts = new.stored, new.texts
    if not (texts.are_records or any(item.fields for item in new.near_items)):
        return StoredTextMatcher(new, options, progress)
    known = as_table(stored.name, with_sample(stored, new.near_items, _SAMPLED, new.ignored), texts)
    return records_against(stored.engine, stored.name, known, texts, options, progress)


def records_against(
    engine: Engine,
    name: str,
    known: TextList,
    new: TextList,
    options: SearchOptions,
    progress: Progress,
) -> Matcher:
    """The matcher that deduplicates new records against known ones, as one pooled list."""
    new, rows, warnings = _in_shared_columns(new, known)
    kept = [at for at, row in enumerate(rows) if any(map(words_of, row.cells.values()))]
    pool = pool_of(name, replace(known, rows=rows).only(kept), new, tuple(warnings))
    return RecordMatcher(engine, [pool], options, progress, Scope(stored=len(kept)))


def with_sample(
    stored: StoredList, items: Iterable[Item], count: int, ignored: str = ""
) -> list[Item]:
    """These items and a sample of the collection's others.

    The sample shows how rare a word is, and how well a column tells rows apart.
    """
    sample = stored.items.sample(count, origin_tag(ignored))
    return sorted({i.id: i for i in chain(items, sample)}.values(), key=lambda item: str(item.id))


def as_table(name: str, items: Sequence[Item], beside: TextList) -> TextList:
    """The items as a table. A stored text counts as a record if it has the columns of `beside`."""

    def cells_of(item: Item) -> dict[str, Any]:
        has_them = item.columns.keys() >= set(beside.text_columns) and not beside.text_column
        fields = item.fields or (beside.text_columns if has_them else ())
        cells = {column: item.columns.get(column) for column in fields} or {"text": item.text}
        cells |= {c: item.columns[c] for c in columns_named(beside.must_agree, list(item.columns))}
        ignored = columns_named(beside.ignored, list(fields))
        return {column: cell for column, cell in cells.items() if column not in ignored}

    rows = [Row(number, cells_of(item)) for number, item in enumerate(items, 1)]
    columns = list(dict.fromkeys(chain(*(row.cells for row in rows)))) or beside.text_columns
    table = Table(f"the collection '{name}'", columns, rows, "csv")
    roles = (columns_named(names, columns) for names in (beside.must_agree, beside.may_differ))
    ids, texts = [item.id for item in items], [item.text for item in items]
    return TextList(table, columns, None, ids, texts, rows, *roles)


def _in_shared_columns(new: TextList, stored: TextList) -> tuple[TextList, list[Row], list[str]]:
    """The new rows and the stored ones with the same columns, and warnings.

    Lists of several layouts may have been stored, and each is paired with the new one by itself.
    """

    def layout_of(row: Row) -> tuple[str, ...]:
        return tuple(column for column in row.cells if column in stored.text_columns)

    ours = {column: new.cells(column) for column in new.text_columns}
    layouts: dict[tuple[str, ...], list[int]] = {}
    for at, row in enumerate(stored.rows):
        layouts.setdefault(layout_of(row), []).append(at)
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
        own = pairings[layout_of(stored.rows[at])]
        theirs = {n: [c for p in own if p.left[0] in g for c in p.right] for n, g in named.items()}
        return Row(0, {name: stored.joined(at, columns) for name, columns in theirs.items()})

    rows = [
        Row(row.number, {name: new.joined(at, group) for name, group in named.items()})
        for at, row in enumerate(new.rows)
    ]
    warnings = [*unused_columns(new, every, 0), *unused_columns(stored, every, 1)] if every else []

    def with_role(own: Sequence[str], theirs: Sequence[str]) -> tuple[str, ...]:
        columns = {*own, *(p.left[0] for p in every if set(p.right) & set(theirs))}
        return tuple(name for name, group in named.items() if columns & set(group))

    must = with_role(new.must_agree, stored.must_agree)
    may = tuple(name for name in with_role(new.may_differ, stored.may_differ) if name not in must)
    shared = replace(new, text_columns=list(named), rows=rows, must_agree=must, may_differ=may)
    return shared, list(map(stored_row, range(len(stored.rows)))), warnings
