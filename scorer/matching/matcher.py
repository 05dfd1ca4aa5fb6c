"""What a matcher of texts or of records offers, and the results that its links make."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple, Protocol

import numpy as np

from indexer.arrays import Array
from scorer.decision import Decision
from scorer.files.lists import TextList
from scorer.matching.deduplication import Deduplication, Duplicate
from scorer.matching.join import Join
from scorer.matching.links import Links, row_pairs
from scorer.matching.matches import Cut, Match, Matches
from scorer.matching.offers import Offer
from scorer.matching.resolving import groups_of, pairs_of
from scorer.matching.rulings import RowPair, Rulings


class Kinds(NamedTuple):
    """The classes of a matcher's results. A duplicate takes its own fields from the match."""

    match: type[Match]
    duplicate: type[Duplicate]
    stored_duplicate: type[Duplicate]


class Matcher(Protocol):
    """It learns from a person's decisions, but need not obey them: its callers see to that."""

    lists: Sequence[TextList]
    kinds: Kinds

    def links(self, rulings: Rulings, one_to_one: bool) -> Links:
        """The pairs to list. With `one_to_one`, also lesser partners that may prove the best."""

    def merges(self, rulings: Rulings, order: Array) -> Links:
        """The links that group one list. `order` has its rows, the most fit to survive first."""

    def describe(
        self, pairs: Sequence[RowPair], rulings: Rulings, *, are_joined: bool = False
    ) -> Sequence[Match]:
        """Any pairs. `are_joined` says that each is in one group, whatever its own score."""

    def cut(self, rulings: Rulings, matches: Sequence[Any]) -> Cut | None:
        """How records were compared. `matches` are from `describe`, and are those acted on."""

    def threshold(self, rulings: Rulings) -> float: ...

    def offers(self, rulings: Rulings) -> list[Offer]: ...

    def cells(self, a: int, b: int) -> list[tuple[str, str, str]]:
        """Each compared column's name, and what the two rows have in it."""


def matches(matcher: Matcher, rulings: Rulings, one_to_one: bool = False) -> Matches:
    links = matcher.links(rulings, one_to_one)
    table, left_out = pairs_of(links, rulings.verdicts, one_to_one)
    pairs = sorted(matcher.describe(row_pairs(table), rulings), key=lambda m: -round(m.score, 4))
    cut = matcher.cut(rulings, [pair for pair in pairs if pair.decision is Decision.MATCH])
    warnings = links.warnings + left_out + rulings.warnings
    return Matches(tuple(pairs), links.scored, warnings, matcher.lists, cut, matcher.kinds.match)


def deduplication(matcher: Matcher, rulings: Rulings, order: Array | None = None) -> Deduplication:
    (texts,), kind = matcher.lists, matcher.kinds.duplicate
    order = np.arange(len(texts.ids)) if order is None else order
    links = matcher.merges(rulings, order)
    keepers, _, held = groups_of(links, rulings.verdicts, order)
    dropped = [(row, kept) for row, kept in enumerate(keepers.tolist()) if row != kept]
    merged = matcher.describe(dropped, rulings, are_joined=True)
    near = [
        (a, b)
        for a, b in sorted(links.near_copies)
        if (keepers[a], keepers[b]) == (a, b) and (min(a, b), max(a, b)) not in rulings.verdicts
    ]
    return Deduplication(
        tuple(key for row, key in enumerate(texts.ids) if keepers[row] == row),
        tuple(_as_duplicate(match, kind) for match in merged),
        matcher.threshold(rulings),
        links.warnings + Deduplication.held_warnings(len(held), links.is_strict) + rulings.warnings,
        texts,
        tuple(matcher.describe(row_pairs(held) + near, rulings)),
        matcher.cut(rulings, merged),
        kind,
    )


def join(matcher: Matcher, rulings: Rulings) -> Join:
    """Right rows with one id are aliases, so a person's word on one holds for them all."""
    (left, right), verdicts = matcher.lists, rulings.verdicts
    links = matcher.links(rulings, one_to_one=False)
    refused = {(a, str(right.ids[b])) for (a, b), is_same in verdicts.items() if not is_same}
    pairs = row_pairs(pairs_of(links, verdicts).table)
    pairs = [
        (a, b) for a, b in pairs if verdicts.get((a, b)) or (a, str(right.ids[b])) not in refused
    ]
    described = dict(zip(pairs, matcher.describe(pairs, rulings), strict=True))
    fit = {
        pair: (pair in verdicts, round(match.score, 4))
        for pair, match in described.items()
        if match.decision is Decision.MATCH
    }
    best, tied = dict[int, int](), set[int]()
    for a, b in sorted(fit, key=fit.__getitem__, reverse=True):  # ties keep their order
        if fit[a, best.setdefault(a, b)] == fit[a, b] and str(right.ids[best[a]]) != str(
            right.ids[b]
        ):
            tied.add(a)
    problems = {
        "several rows match equally well, and the first is joined. To choose, use review.": tied,
        "a row reaches the threshold, but is held back, so none is joined. "
        "pairs lists such rows, with the reason.": {a for a, _ in pairs} - best.keys(),
    }
    said = (
        f"{left.table.places(left.rows[row] for row in sorted(rows))}: {problem}"
        for problem, rows in problems.items()
        if rows
    )
    rows = list(map(best.get, range(len(left.ids))))
    partners = tuple(None if b is None else described[a, b] for a, b in enumerate(rows))
    return Join(
        partners,
        matcher.threshold(rulings),
        (*links.warnings, *said, *rulings.warnings),
        matcher.cut(rulings, list(filter(None, partners))),
        matcher.lists,
        rows,
        matcher.kinds.match,
    )


def _as_duplicate(match: Match, kind: type[Duplicate]) -> Duplicate:
    names = {"id": "left", "kept": "right", "text": "text1", "kept_text": "text2"}
    return kind(**{key.name: getattr(match, names.get(key.name, key.name)) for key in fields(kind)})
