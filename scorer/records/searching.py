"""Comparing queries with a collection's records, column by column."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

from indexer.progress import Progress
from indexer.stores.items import Item
from scorer.decision import Decision
from scorer.files.lists import TextList
from scorer.files.table import Row
from scorer.matching import NEIGHBOURS
from scorer.matching.answers import Hit, scored_hits
from scorer.matching.collection import StoredList
from scorer.matching.matcher import matches
from scorer.matching.options import SearchOptions
from scorer.matching.rulings import Rulings
from scorer.records.matcher import RecordMatcher
from scorer.records.records import Scope
from scorer.records.results import RecordHit, RecordMatch, by_column
from scorer.records.stored import as_table, with_sample
from scorer.records.words import words_of

_SAMPLED = 300


def record_hits(
    stored: StoredList, queries: TextList, shortlists: Sequence[Sequence[Item]], progress: Progress
) -> tuple[list[list[RecordHit]], tuple[str, ...]]:
    """For each query, a hit for each item of its shortlist; and warnings about the columns."""
    items = with_sample(stored, chain(*shortlists), _SAMPLED)
    table, row_of = as_table(stored.name, items, queries), {i.id: n for n, i in enumerate(items)}
    rows = [[row_of[item.id] for item in shortlist] for shortlist in shortlists]
    is_plain = queries.text_column not in {None, *table.text_columns} - {"text"}
    lists = [_in_columns(queries, table, rows) if is_plain else queries, table]
    pairs = [(query, row) for query, its in enumerate(rows) for row in its]
    options = SearchOptions.of(None, NEIGHBOURS, exhaustive=False)
    matcher = RecordMatcher(
        stored.engine, lists, options, progress, Scope(pairs=pairs, is_lookup=True)
    )
    rulings = Rulings(lists, [])
    listed = {(match.left, match.right) for match in matches(matcher, rulings)}
    described, found = iter(matcher.describe(pairs, rulings)), []
    for query, shortlist in zip(queries.texts, shortlists, strict=True):
        hits = [
            _hit(item, match, (match.left, match.right) in listed)
            for item, match in zip(shortlist, islice(described, len(shortlist)), strict=True)
        ]
        if is_plain:  # it may be a sentence, which only the model can read
            hits = list(map(_better, hits, scored_hits(stored.engine, query, shortlist)))
        found.append(hits)
    return found, matcher.unused_in_first()


def _hit(item: Item, match: RecordMatch, is_listed: bool) -> RecordHit:
    """A differing value is reported only for a record that would otherwise be the match."""
    conflicts = tuple(c for c in match.conflicts if is_listed or c.kind != "value")
    decision = match.decision if is_listed or conflicts else Decision.DIFFERENT
    parts = item.id, item.text, match.score, conflicts, (), item.columns, decision
    if decision is Decision.DIFFERENT:
        return RecordHit(*parts, **by_column(match))
    return RecordHit(*parts, relation=match.relation, reasons=match.reasons, **by_column(match))


def _better(of_columns: RecordHit, of_text: Hit) -> RecordHit:
    if of_columns.score >= of_text.score:
        return of_columns
    return replace(of_columns, **vars(of_text))


def _in_columns(queries: TextList, table: TextList, shortlists: Sequence[list[int]]) -> TextList:
    """Each word of a plain query goes to the column in which the nearest records have it."""
    columns, rows = table.text_columns, []
    for query, row, shortlist in zip(queries.texts, queries.rows, shortlists, strict=True):
        votes = defaultdict[str, dict[str, float]](lambda: dict.fromkeys(columns, 0))
        for rank, at in enumerate(shortlist, 1):
            for column in columns:
                for word in (words := words_of(table.joined(at, [column]))):
                    votes[word][column] += 1 / (rank**2 * len(words))
        homes = [
            max(columns, key=lambda column: sum(votes[word][column] for word in known))
            if (known := [word for word in words_of(piece) if word in votes])
            else None
            for piece in query.split()
        ]
        # A word that no record has stays beside the one before it.
        home, cells = next(filter(None, homes), columns[0]), dict.fromkeys(columns, "")
        for piece, own in zip(query.split(), homes, strict=True):
            home = own or home
            cells[home] = f"{cells[home]} {piece}".lstrip()
        rows.append(Row(row.number, cells))
    return replace(queries, text_columns=columns, rows=rows)
