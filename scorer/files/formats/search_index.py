"""A user's own Elasticsearch or OpenSearch index as a table, and the way back into it."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from indexer.errors import InputError
from indexer.progress import Progress
from indexer.stores import Address, index_at, result_field
from indexer.stores.documents import Document, Query
from scorer.files.cells import as_text
from scorer.files.columns import ListShape, Names, Shape, columns_named, listed
from scorer.files.table import Row, Table, warn

ID = "_id"
_MOST_IDS_NAMED = 10
_SKIPPED = {
    "changed": "changed or deleted during the job, so no result was written. Run the job again to "
    "take the changes in.",
    "inexact": "no result was written, since the server would alter a decimal number in another "
    "field. Store such numbers as strings, or write a file with --output.",
}


@dataclass(frozen=True)
class SearchIndex:
    """An index's address, and how to use it. It can be given wherever a table's path can."""

    address: str
    query: Query | None = None
    """Which documents to read: a query string, or the query language as a dict or as JSON."""
    fields: Names = None
    """The fields to fetch beside those that the job reads. By default, all but vectors."""
    write_back: str | None = None
    """The field that a result's `write_back()` sets. It is checked before the job begins."""

    def __fspath__(self) -> str:
        return self.address


@dataclass(frozen=True)
class Written:
    documents: int
    """How many hold their result."""
    skipped: tuple[str, ...]
    """The ids of the others, which a warning explains."""


@dataclass(frozen=True, kw_only=True)
class IndexTable(Table):
    source: SearchIndex
    read: Sequence[Document] = field(repr=False)
    """Each row's document, as it was."""

    def place(self, row: Row) -> str:
        return self.places([row])

    def places(self, rows: Iterable[Row]) -> str:
        ids = [str(row.cells.get(ID, row.number)) for row in rows]  # a file's row has no `_id`
        shown, more = ", ".join(ids[:_MOST_IDS_NAMED]), len(ids[_MOST_IDS_NAMED:])
        rest = f" and {more:,} more" if more else ""
        return f"{self.name}, document{'s' * (len(ids) > 1)} {shown}{rest}"

    def text_cell(self, row: Row, column: str) -> Any:
        return text_of(row.cells.get(column))


def index_table(address: Address, shape: Shape, labelled: bool) -> IndexTable:
    source = search_index(address)
    index, own, ours = index_at(source.address, source.query), shape.columns, source.write_back
    mapped, unread = index.schema.stored(), index.schema.derived() | {*listed(ours)}
    read = fields_named(mapped, own.text, own.text1, own.text2, own.label, own.id)
    named = read + fields_named(mapped, *own.roles().values())
    if ours in read + fields_named(mapped, own.must_agree):
        raise InputError(f"{index.name}: the job reads {ours!r}. Name a new field to write to.")
    extra = fields_named(mapped, index.listed, source.fields)
    is_chosen = labelled or index.listed is not None or source.fields is not None
    if not is_chosen or (own.all_columns and not extra):
        extra = ["*"]
    elif not own.all_columns:
        header = header_of(index.name, [*(name for name in mapped if name not in unread), *read])
        named += _found(shape, header, labelled)
    fetched = [*named, *extra, *listed(ours)]

    if target := None if ours is None else result_field(source.address, ours):
        target.check()
    documents = sorted(index.documents(fetched, sorted(unread - {*fetched})), key=_by_id)
    present = dict.fromkeys(chain(*(document.fields for document in documents)))
    if absent := [name for name in read if name not in (ID, *mapped, *present)]:
        raise InputError(
            f"{index.name} has no field {absent[0][:40]!r} in the _source of its documents. Choose "
            f"from {', '.join(map(repr, mapped[:30]))}."
        )
    if target:
        target.claim(documents)
    if not documents:
        warn(f"{index.name}: no document was found{' by the query' * (source.query is not None)}.")

    cells = ({name: its for name, its in d.fields.items() if name != ours} for d in documents)
    identified = zip(ids_of(documents), cells, strict=True)
    rows = [Row(number, {ID: key} | its) for number, (key, its) in enumerate(identified, 1)]
    blank = [name for name in mapped if name in named or not documents]
    columns = header_of(index.name, [*(name for name in present if name != ours), *blank]).columns
    return IndexTable(index.name, columns, rows, "jsonl", key=ID, source=source, read=documents)


def write_back(table: Table, values: Sequence[Any], progress: Progress) -> Written:
    """Store a value for each row in the field that was checked when the table was read."""
    if not isinstance(table, IndexTable) or table.source.write_back is None:
        raise InputError(
            f"{table.name} was not read for writing back. Give the job "
            'SearchIndex(address, write_back="FIELD"), so that the field is checked first.'
        )
    target = result_field(table.source.address, table.source.write_back)
    keywords = [None if value is None else as_text(value) for value in values]
    outcomes = target.write(list(zip(table.read, keywords, strict=True)), progress)
    left = [(row, its) for row, its in zip(table.rows, outcomes, strict=True) if its in _SKIPPED]
    for outcome, reason in _SKIPPED.items():
        if rows := [row for row, its in left if its == outcome]:
            warn(f"{table.places(rows)}: {reason}")
    return Written(len(values) - len(left), tuple(row.cells[ID] for row, _ in left))


def search_index(address: Address) -> SearchIndex:
    return address if isinstance(address, SearchIndex) else SearchIndex(os.fspath(address))


def fields_named(mapped: Sequence[str], *given: Names) -> list[str]:
    """The names as the mapping spells them. Others stay, since a field need not be mapped."""
    names = chain(*map(listed, given))
    return [name if name == ID else (*columns_named([name], mapped), name)[0] for name in names]


def header_of(name: str, fields: Sequence[str]) -> Table:
    return Table(name, list(dict.fromkeys([ID, *fields])), [], "jsonl", key=ID)


def ids_of(documents: Sequence[Document]) -> list[str]:
    """An `_id` that several indices have is told apart by the index's name."""
    uses = Counter(document.id for document in documents)
    return [its.id if uses[its.id] == 1 else f"{its.index_name}/{its.id}" for its in documents]


def text_of(value: Any) -> str:
    """Any field of a document may be missing, or hold several values."""
    values = value if isinstance(value, list) else [value]
    return "\n".join(filter(None, map(as_text, values)))


def _found(shape: Shape, header: Table, labelled: bool) -> list[str]:
    """The fields that the job will read, whether they are named or recognised."""
    if isinstance(shape, ListShape):
        return shape.find_text(header, [])
    return [*chain(*shape.find_texts(header)), *([shape.find_label(header)] if labelled else [])]


def _by_id(document: Document) -> tuple[str, str, str]:
    """Sorts 9 before 10. `--keep first` needs an order, and an index's own changes with writes."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(40), document.id)
    return padded, document.id, document.index_name
