"""Searching by meaning, and the `Searcher`: a user's own index, searched where it is."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

from indexer.errors import InputError
from indexer.parallel import batches
from indexer.progress import Progress, counted, silent
from indexer.stores import Address, index_at
from indexer.stores.documents import Document
from indexer.stores.items import Item
from indexer.text.tokens import is_blank
from scorer.engine import Engine
from scorer.files.arguments import ListColumns, ListNames, list_columns
from scorer.files.columns import USUAL_COLUMNS, Columns, ListShape, Names
from scorer.files.formats.search_index import (
    fields_named,
    header_of,
    ids_of,
    search_index,
    text_of,
)
from scorer.files.lists import TextList, Texts
from scorer.files.table import warn
from scorer.limits import check_text
from scorer.matching import TOP
from scorer.matching.answers import (
    Answer,
    Answers,
    Hit,
    answer_each,
    best_hits,
    check_search,
    scored_hits,
)
from scorer.matching.collection import Where

_RESCORED = 50
"""The fewest candidates that the scorer sees. Words alone rank them, so it needs many."""
_QUERIES_TOGETHER = 50


Findings = tuple[list[list[Hit]], type[Answer], Sequence[str]]
"""Each query's hits, the kind of answer that they make, and any warnings."""


class Searchable(ABC):
    def search(
        self,
        query: str | Mapping[str, Any],
        top: int = TOP,
        *,
        where: Where | None = None,
        threshold: float | None = None,
    ) -> list[Hit]:
        """The texts that score highest against the query, the best first.

        With a `threshold`, only those that reach it. The query may be a record's cells, by column.
        """
        if isinstance(query, Mapping):
            asked = TextList.read([query], Columns(all_columns=True), "the query")
        else:
            asked = TextList.read([check_text(query, "The query")], Columns(text="text"))
        if not asked.texts or is_blank(asked.texts[0]):
            raise InputError("The query is blank. Give a text to search for.")
        check_search(top, threshold)
        (hits,), _, notes = self._search(asked, top, where or {}, threshold, silent)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return hits

    def search_list(
        self,
        queries: Texts,
        top: int = TOP,
        *,
        where: Where | None = None,
        threshold: float | None = None,
        columns: ListColumns = USUAL_COLUMNS,
        progress: Progress = silent,
        **named: Unpack[ListNames],
    ) -> Answers:
        """Search for each query in a file, a frame or a list."""
        read = TextList.read(queries, list_columns(columns, named), "the queries")
        check_search(top, threshold)
        found, kind, notes = self._search(read, top, where or {}, threshold, progress)
        return answer_each(read, found, threshold, kind, notes)

    @abstractmethod
    def _search(
        self, queries: TextList, top: int, where: Where, threshold: float | None, progress: Progress
    ) -> Findings: ...


class Searcher(Searchable):
    """Get one from `Scorer.searcher`. It finds only what shares a word with the query.

    Threads may share it.
    """

    def __init__(self, engine: Engine, address: Address, text: Names) -> None:
        source = search_index(address)
        self._engine, self._index = engine, index_at(source.address, source.query)
        self.name, mapped = self._index.target, self._index.schema.stored()
        header = header_of(self._index.name, mapped)
        self._fields = ListShape(Columns(text=text)).find_text(header, [])
        self._searched = self._index.full_text(self._fields)
        self._shown = fields_named(mapped, self._index.listed, source.fields)

    def _search(
        self, queries: TextList, top: int, where: Where, threshold: float | None, progress: Progress
    ) -> Findings:
        size, fetched, found = max(_RESCORED, 2 * top), [*self._fields, *self._shown], []
        texts = counted(queries.texts, "Searching", progress, len(queries.texts))
        for batch in batches(texts, lambda _: 1, _QUERIES_TOGETHER):
            shortlists = self._index.matching(batch, self._searched, where, size, fetched)
            for query, documents in zip(batch, shortlists, strict=True):
                hits = scored_hits(self._engine, query, list(self._items(documents)))
                found.append(best_hits(hits, top, threshold))
        return found, Answer, ()

    def _items(self, documents: Sequence[Document]) -> Iterator[Item]:
        for key, document in zip(ids_of(documents), documents, strict=True):
            parts = (text_of(document.fields.get(name)) for name in self._fields)
            text = " ".join(filter(None, parts))
            others = {name: its for name, its in document.fields.items() if [name] != self._fields}
            if len(self._index.schema.sources) > 1:
                others["_index"] = document.index_name
            try:
                yield Item(key, check_text(text, f"Document {key}"), others)
            except InputError:  # one pasted log must not stop every search
                warn(f"{self._index.name}, document {key}: too long to score, so it is left out.")
