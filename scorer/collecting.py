"""The `Collection`: a named list in a store, to add to, to search and to clean new rows against."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Self, Unpack

from indexer.progress import Progress, counted, silent
from indexer.stores import Address, Store, store_at
from indexer.stores.items import Item
from indexer.text.tokens import is_blank
from scorer.engine import Engine
from scorer.engine.pickling import EngineRecipe, Reloading
from scorer.files.arguments import ListColumns, ListNames, list_columns
from scorer.files.columns import USUAL_COLUMNS
from scorer.files.lists import Id, TextList, Texts
from scorer.matching import NEIGHBOURS
from scorer.matching.answers import Answer, best_hits, scored_hits
from scorer.matching.collection import StoredList, Where, remove_ids
from scorer.matching.deduplication import Deduplication
from scorer.matching.options import SearchOptions
from scorer.records.results import RecordAnswer
from scorer.searching import Findings, Searchable

_RESCORED = 16
"""The fewest candidates that the scorer sees."""


class Collection(Searchable, Reloading):
    """Get one from `Scorer.collection`. Threads and processes may use it together."""

    def __init__(self, engine: Engine, store: Store, name: str, create: bool) -> None:
        self.name, self._engine, self._store = name, engine, store
        self._stored = StoredList(engine, store, name, create)

    def __len__(self) -> int:
        return self._stored.items.count()

    def add(
        self,
        texts: Texts,
        *,
        columns: ListColumns = USUAL_COLUMNS,
        progress: Progress = silent,
        **named: Unpack[ListNames],
    ) -> int:
        """Add rows, replacing those with the same ids, and return how many. Blanks are left out."""
        return self._stored.add(TextList.read(texts, list_columns(columns, named)), progress)

    def remove(self, ids: Iterable[Id]) -> int:
        """Return how many of the ids were there."""
        return remove_ids(self._stored.items, ids)

    def drop(self) -> None:
        self._stored.items.drop()

    def dedupe(
        self,
        texts: Texts,
        *,
        add: bool = False,
        keep: str = "first",
        fill: bool = False,
        threshold: float | None = None,
        merge_conflicts: bool = False,
        strict: bool = False,
        decisions: Address | None = None,
        neighbours: int = NEIGHBOURS,
        exhaustive: bool = False,
        columns: ListColumns = USUAL_COLUMNS,
        before_adding: Callable[[Deduplication], object] = lambda _: None,
        progress: Progress = silent,
        **named: Unpack[ListNames],
    ) -> Deduplication:
        """Drop each row that matches one of the collection, and the duplicates among the rest.

        With `add`, the kept rows join the collection. If that is stopped, make the call again.
        `before_adding` gets the result first, so that a failure to save it changes nothing.
        """
        from scorer.matching.growing import NewRows  # SciPy is slow to import
        from scorer.matching.survivors import preference, with_fills
        from scorer.records.stored import matcher_against

        options = SearchOptions.of(threshold, neighbours, exhaustive, merge_conflicts, strict)
        read = TextList.read(texts, list_columns(columns, named))
        order, new = preference(read, keep), NewRows(self._stored, read, add, progress)
        result = new.cleaned(matcher_against(new, options, progress), decisions, order)
        result = with_fills(result, order, fill)
        before_adding(result)
        return new.add_kept(result) if add else result

    def _search(
        self, queries: TextList, top: int, where: Where, threshold: float | None, progress: Progress
    ) -> Findings:
        size, known = max(_RESCORED, top + top // 2), dict[str, Item]()
        shortlists = [
            [known.setdefault(str(i.id), i) for i in self._stored.shortlist(query, size, where)]
            if not is_blank(query)
            else []
            for query in counted(queries.texts, "Searching", progress, len(queries.texts))
        ]
        if any(item.fields for item in known.values()):
            from scorer.records.searching import record_hits  # SciPy is slow to import

            of_records, notes = record_hits(self._stored, queries, shortlists, progress)
            return [best_hits(hits, top, threshold) for hits in of_records], RecordAnswer, notes
        texts = counted(queries.texts, "Scoring", progress, len(shortlists))
        found = map(partial(scored_hits, self._engine), texts, shortlists)
        return [best_hits(hits, top, threshold) for hits in found], Answer, ()

    def _loader(self) -> Callable[[], Self]:
        return partial(self._from_recipe, EngineRecipe.of(self._engine, self._store), self.name)

    @classmethod
    def _from_recipe(cls, recipe: EngineRecipe, name: str) -> Self:
        return cls(recipe.load(), store_at(recipe.store), name, create=False)
