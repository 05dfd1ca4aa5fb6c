"""What a search finds, for one query or for a list of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from indexer.errors import InputError
from indexer.stores import Address
from indexer.stores.items import Item
from indexer.text.tokens import is_blank
from scorer.decision import THRESHOLD, Conflict, Decision, Reason, Relation, check_threshold, decide
from scorer.engine import Engine
from scorer.files.frames import Frame, to_frame
from scorer.files.lists import Id, TextList
from scorer.files.result_tables import names_beside, results_table
from scorer.files.table import OutputTable, Row
from scorer.files.writing import Destination, refuse_overwriting, save_table
from scorer.limits import MAX_SEARCH_RESULTS

CLOSE = 2.5
"""Under this, two texts share a topic or some details, and no more."""

_ABOUT_THE_QUERY = "The first text"


@dataclass(frozen=True)
class Hit:
    id: Id
    text: str
    score: float
    conflicts: tuple[Conflict, ...]
    """The first span of each is in the query."""
    warnings: tuple[str, ...]
    """The first text is the query, and the second is the one found."""
    columns: dict[str, Any]
    decision: Decision = field(init=False)
    """Whether the text matches the query at the usual threshold of 4, and if not, why."""
    relation: Relation = field(default=Relation.DIFFERENT, kw_only=True)
    reasons: tuple[Reason, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        decision = decide(self.score, self.conflicts, self.warnings, THRESHOLD)
        object.__setattr__(self, "decision", decision)


@dataclass(frozen=True)
class Answer(Hit):
    """A hit for one query of a list."""

    query_id: Id
    query: str
    rank: int


@dataclass(frozen=True)
class Answers:
    hits: tuple[Answer, ...]
    """In the order of the queries, and for each the best first."""
    warnings: tuple[str, ...]
    """These name the rows of the queries that found nothing, or that cannot be judged."""
    _queries: TextList = field(repr=False, compare=False)
    _kind: type[Answer] = field(default=Answer, repr=False, compare=False)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def to_frame(self) -> Frame:
        """A row for each hit, with the other columns of the query and of the text found."""
        return to_frame(self._table(is_flat=True))

    def save(self, output: Address | None = None, *, as_json: bool = False) -> None:
        """Write the same rows in the format that the name gives, or to standard output."""
        refuse_overwriting([output], [self._queries.table.name])
        destination = Destination.of(output, as_json=as_json)
        save_table(destination, self._table(destination.is_flat))

    def _table(self, is_flat: bool) -> OutputTable:
        queries, found = self._queries, _columns_of(self.hits)
        ours = results_table(self._kind, [], is_flat).columns
        asked = [
            c for c in queries.table.columns if c not in (queries.id_column, queries.text_column)
        ]
        row_of = dict(zip(queries.ids, queries.rows, strict=True))
        rows = [row_of[hit.query_id] for hit in self.hits]
        carried = names_beside(asked, [*ours, *found], "query_")
        ids = {"query_id": queries.example_id}
        table = results_table(self._kind, self.hits, is_flat, queries.table, rows, carried, ids)
        return _with_hits_columns(table, self.hits, asked) if is_flat else table


def check_search(top: int, threshold: float | None) -> None:
    check_threshold(threshold or 0)
    if not 1 <= top <= MAX_SEARCH_RESULTS:
        raise InputError(f"Ask for 1 to {MAX_SEARCH_RESULTS:,} results, not {top:,}.")


def scored_hits(engine: Engine, query: str, items: Sequence[Item]) -> list[Hit]:
    results = engine.results([(query, item.text) for item in items]) if items else ()
    return [
        Hit(
            item.id,
            item.text,
            result.score,
            result.conflicts,
            result.warnings,
            item.columns,
            relation=result.relation,
            reasons=result.reasons,
        )
        for item, result in zip(items, results, strict=True)
    ]


def answer_each(
    queries: TextList,
    found: Iterable[Sequence[Hit]],
    threshold: float | None,
    kind: type[Answer] = Answer,
    notes: Sequence[str] = (),
) -> Answers:
    """`found` has each query's hits."""
    names = [key.name for key in fields(kind) if key.init]
    answers, rows_by_problem = list[Answer](), defaultdict[str, list[Row]](list)
    for key, query, row, hits in zip(queries.ids, queries.texts, queries.rows, found, strict=True):
        for rank, hit in enumerate(hits, 1):
            values: dict[str, Any] = vars(hit) | {"query_id": key, "query": query, "rank": rank}
            answers.append(kind(**{name: values[name] for name in names}))
        nothing = "a blank query finds nothing." if is_blank(query) else "no text was found."
        nothing = "no close match." if threshold and not is_blank(query) else nothing
        distant = [] if has_close_match(hits, threshold) else ["no close match."]
        for problem in query_warnings(hits) + distant if hits else [nothing]:
            rows_by_problem[problem].append(row)
    warnings = (f"{queries.table.places(rows)}: {why}" for why, rows in rows_by_problem.items())
    return Answers(tuple(answers), (*notes, *warnings), queries, kind)


def has_close_match(hits: Sequence[Hit], threshold: float | None = None) -> bool:
    """A hit that cannot be judged is not close, whatever its score."""
    least = CLOSE if threshold is None else threshold
    return any(h.decision is Decision.MATCH or (h.score >= least and not h.warnings) for h in hits)


def best_hits(hits: Iterable[Hit], top: int, threshold: float | None) -> list[Hit]:
    reaching = (hit for hit in hits if hit.score >= (threshold or 0))
    return sorted(reaching, key=lambda hit: (-round(hit.score, 4), str(hit.id)))[:top]


def search_notes(hits: Sequence[Hit], threshold: float | None = None) -> list[str]:
    """What to tell a person beside the hits of one query."""
    least = CLOSE if threshold is None else threshold
    distant = f"There is no close match: no text that can be judged scores {least:g} or more."
    return query_warnings(hits) + [distant] * (not has_close_match(hits, threshold))


def query_warnings(hits: Sequence[Hit]) -> list[str]:
    """What the hits' warnings say of the query itself, each once."""
    said = dict.fromkeys(warning for hit in hits for warning in hit.warnings)
    return [
        w.replace(_ABOUT_THE_QUERY, "The query") for w in said if w.startswith(_ABOUT_THE_QUERY)
    ]


def hits_table(hits: Sequence[Hit], is_flat: bool) -> OutputTable:
    table = results_table(type(hits[0]) if hits else Hit, hits, is_flat)
    return _with_hits_columns(table, hits) if is_flat else table


def _with_hits_columns(
    table: OutputTable, hits: Sequence[Hit], taken: Sequence[str] = ()
) -> OutputTable:
    names = names_beside(_columns_of(hits), [*table.columns, *taken], "hit_")
    rows = [
        Row(number, cells | {name: hit.columns.get(own) for name, own in names.items()})
        for (number, cells), hit in zip(table.rows, hits, strict=True)
    ]
    return replace(table, columns=[*table.columns, *names], rows=rows)


def _columns_of(hits: Sequence[Hit]) -> list[str]:
    return list(dict.fromkeys(column for hit in hits for column in hit.columns))
