"""A review: what to ask next, and what the answers so far add up to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from indexer.errors import InputError
from scorer.decision import Decision
from scorer.files.lists import Id, TextList
from scorer.matching.deduplication import Deduplication, Duplicate
from scorer.matching.matches import Match, Matches
from scorer.matching.survivors import givers, preference, with_fills

if TYPE_CHECKING:  # these import SciPy, which is slow
    from scorer.matching.decisions import Decisions
    from scorer.matching.matcher import Matcher
    from scorer.matching.rulings import RowPair
    from scorer.records.summary import ColumnRole

_WORTH_ASKING = 0.01
_LARGE_SHARE, _MANY_ROWS = 0.2, 10
"""If a result drops this much of a table, a person should see some of its groups first."""


@dataclass(frozen=True)
class Survivor:
    """The row that stays of a group."""

    id: Id
    cells: dict[str, str]
    """As they will be written."""
    fillable: dict[str, Id]
    """For each of its blank columns that another row can fill, that row."""


@dataclass(frozen=True)
class Question:
    """Two rows, side by side."""

    pair: Match
    cells: list[tuple[str, str, str]]
    """Each compared column's name, and what the two rows have in it."""
    is_matched: bool
    """Whether the result now has the rows as one thing."""
    verdict: bool | None
    """Whether a person has called them the same, or None."""
    survivor: Survivor | None = None
    """What stays if they are the same. Matching two lists, or one to one, drops no row."""


@dataclass(frozen=True)
class Standing:
    decisions: int
    threshold: float
    precision: float | None
    """An estimate from the scores and the decisions, as `recall` is. None with nothing to count."""
    recall: float | None


class Review:
    """Get one from `Scorer.review`. Each decision is saved at once. It is for one thread."""

    def __init__(
        self,
        matcher: "Matcher",
        decisions: "Decisions",
        one_to_one: bool,
        keep: str = "first",
        fill: bool = False,
    ) -> None:
        self._matcher, self._decisions, self._one_to_one = matcher, decisions, one_to_one
        self._order, self.fill = preference(self.lists[0], keep), fill
        self._rank = self._order.argsort()
        self._row_of = [
            {str(key): row for row, key in enumerate(texts.ids)}
            for texts in (self.lists[0], self.lists[-1])
        ]
        self._skipped: dict[RowPair, None] = {}
        self._history: list[tuple[Callable[[], object], RowPair | None]] = []
        """For each step, what takes it back, and the pair that it was about."""
        self._accepted: Mapping[str, str] | None = None
        """The columns' roles when a person last accepted a sample of the groups."""
        self._again: RowPair | None = None
        self._update()

    @property
    def lists(self) -> Sequence[TextList]:
        return self._matcher.lists

    def result(self) -> Matches | Deduplication:
        """What `dedupe` gives with these decisions, or `pairs` for two lists or one to one."""
        self._refresh()
        return self._result

    def next_question(self) -> Question | None:
        """The undecided pair that is most in doubt, or None when none is left."""
        self._refresh()
        if self._again:
            return self._questions([self._again])[0]
        settled = self._rulings.verdicts.keys() | self._skipped.keys()
        waiting = [o for o in self._offers if o[:2] not in settled and o.doubt >= _WORTH_ASKING]
        if not waiting:
            return None
        return self._questions([max(waiting, key=lambda offer: offer.doubt)[:2]])[0]

    def question(self, left: Id, right: Id) -> Question:
        return self._questions([self._rows(left, right)])[0]

    def decide(self, left: Id, right: Id, same: bool | None) -> None:
        """Say whether two rows are one thing. None takes a decision back."""
        self._refresh()
        pair = self._rows(left, right)
        before = (r.is_same for r in self._rulings.made if self._ordered(r.a, r.b) == pair)
        undo = partial(self._put, pair, next(before, None))
        self._put(pair, same)
        self._did(undo, pair)

    def skip(self, left: Id, right: Id) -> None:
        """Do not ask about this pair again in this review."""
        pair = self._rows(left, right)
        self._skipped[pair] = None
        self._did(partial(self._skipped.pop, pair, None), pair)

    def columns(self) -> list["ColumnRole"]:
        """Each column of records, with the part that it plays and why. Texts have none."""
        from scorer.records.matcher import RecordMatcher
        from scorer.records.summary import ColumnRole

        self._refresh()
        if not isinstance(self._matcher, RecordMatcher):
            return []
        found = self._matcher.columns(self._rulings)
        ignored = [column for column, role in self._rulings.roles.items() if role == "ignore"]
        ignored = [column for column in ignored if all(its.column != column for its in found)]
        return [*found, *(ColumnRole(column, column, "ignore", "") for column in ignored)]

    def roles(self) -> Mapping[str, str]:
        """The roles that the file of decisions gives to columns."""
        self._refresh()
        return self._rulings.roles

    def set_role(self, column: str, role: str | None) -> None:
        """Say that a column `must agree` or `may differ`, or `ignore` it. None takes that back."""
        from scorer.matching.rulings import ROLES

        roles = {its.column: its.role for its in self.columns()}
        if column not in roles or role not in (*ROLES, None):
            raise InputError(
                f"Give a compared column of records ({', '.join(roles) or 'there is none'}), and "
                f"one of these roles: {', '.join(ROLES)}."
            )
        if set((roles | {column: role}).values()) == {"ignore"}:
            raise InputError("Not saved, since no column would be left to compare.")
        undo = partial(self._put_role, column, self._rulings.roles.get(column))
        self._put_role(column, role)
        self._did(undo, None)

    def undo(self) -> None:
        """Take back this review's last step. If it was about a pair, ask about that next."""
        if not self._history:
            raise InputError("There is nothing to undo since this review began.")
        self._history[-1][0]()
        self._again = self._history.pop()[1]

    def groups_to_check(self) -> list[list[Duplicate]]:
        """If much of the table would go: its largest group, its weakest and a middling one."""
        result = self.result()
        if not isinstance(result, Deduplication) or self._accepted == self._rulings.roles:
            return []
        if len(result.dropped) < max(_LARGE_SHARE * len(self._order), _MANY_ROWS):
            return []
        groups = result.groups()
        largest = max(range(len(groups)), key=lambda at: len(groups[at]))
        return [groups[at] for at in dict.fromkeys([largest, 0, len(groups) // 2])]

    def accept_groups(self) -> None:
        """Show no more groups to check, until a column gets another role."""
        self._accepted = self.roles()

    def standing(self) -> Standing:
        self._refresh()
        verdicts = self._rulings.verdicts
        chances = {offer[:2]: offer.chance for offer in self._offers} | {
            pair: float(is_same) for pair, is_same in verdicts.items()
        }
        taken = [chance for pair, chance in chances.items() if self._is_matched(pair)]
        missed = (offer.elsewhere for offer in self._offers if offer[:2] not in verdicts)
        every = sum(chances.values()) + sum(missed)
        return Standing(
            len(self._rulings),
            self._matcher.threshold(self._rulings),
            precision=sum(taken) / len(taken) if taken else None,
            recall=sum(taken) / every if every else None,
        )

    def matched(self) -> list[tuple[Id, Id]]:
        """The weakest first. In a group, each dropped row is paired with the kept one."""
        if isinstance(result := self.result(), Deduplication):
            return [(row.kept, row.id) for group in result.groups() for row in group]
        return [(m.left, m.right) for m in result.pairs[::-1] if m.decision is Decision.MATCH]

    def held(self) -> list[tuple[Id, Id]]:
        """The pairs that look alike, but are kept apart for a conflict."""
        result = self.result()
        pairs = result.held if isinstance(result, Deduplication) else result.pairs
        return [(m.left, m.right) for m in pairs if m.decision is not Decision.MATCH]

    def decided(self) -> list[tuple[Id, Id]]:
        """The latest first."""
        self._refresh()
        return [(self.lists[0].ids[r.a], self.lists[-1].ids[r.b]) for r in self._rulings.made[::-1]]

    def skipped(self) -> list[tuple[Id, Id]]:
        """Those that are still undecided, the latest first."""
        self._refresh()
        pairs = (pair for pair in reversed(self._skipped) if pair not in self._rulings.verdicts)
        return [(self.lists[0].ids[a], self.lists[-1].ids[b]) for a, b in pairs]

    def search(self, pairs: Sequence[tuple[Id, Id]], words: str) -> list[tuple[Id, Id]]:
        """The pairs whose ids, row numbers and texts have all the words."""

        def has_all(left: Id, right: Id) -> bool:
            sides = zip((self.lists[0], self.lists[-1]), self._rows(left, right), strict=True)
            text = " ".join(f"{its.rows[row].number} {its.texts[row]}" for its, row in sides)
            return all(word in f"{left} {right} {text}".casefold() for word in wanted)

        wanted = words.casefold().split()
        return [pair for pair in pairs if has_all(*pair)]

    def _did(self, undo: Callable[[], object], pair: "RowPair | None") -> None:
        self._history.append((undo, pair))
        self._again = None

    def _rows(self, left: Id, right: Id) -> "RowPair":
        for key, row_of in zip((left, right), self._row_of, strict=True):
            if str(key) not in row_of:
                raise InputError(f"No row has the id {str(key)[:40]!r}. Check the id and its side.")
        if len(self.lists) == 1 and str(left) == str(right):
            raise InputError(f"Both ids are {str(left)[:40]!r}. Give two rows.")
        return self._ordered(self._row_of[0][str(left)], self._row_of[1][str(right)])

    def _ordered(self, a: int, b: int) -> "RowPair":
        return (b, a) if len(self.lists) == 1 and b < a else (a, b)

    def _questions(self, pairs: Sequence["RowPair"]) -> list[Question]:
        matcher, verdicts = self._matcher, self._rulings.verdicts
        return [
            Question(
                match,
                matcher.cells(*pair),
                self._is_matched(pair),
                verdicts.get(pair),
                self._survivor(pair) if isinstance(self._result, Deduplication) else None,
            )
            for pair, match in zip(pairs, matcher.describe(pairs, self._rulings), strict=True)
        ]

    def _survivor(self, pair: "RowPair") -> Survivor:
        texts, heads = self.lists[0], {self._keepers.get(row, row) for row in pair}
        group = [*heads, *(row for row, kept in self._keepers.items() if kept in heads)]
        group.sort(key=self._rank.__getitem__)
        found = givers(texts, group)
        source = found if self.fill else {}
        cells = {c: texts.cell(source.get(c, group[0]), c) for c in texts.table.columns}
        return Survivor(texts.ids[group[0]], cells, {c: texts.ids[row] for c, row in found.items()})

    def _is_matched(self, pair: "RowPair") -> bool:
        a, b = (self._keepers.get(row, row) for row in pair)
        return pair in self._matched or (len(self.lists) == 1 and a == b)

    def _put(self, pair: "RowPair", same: bool | None) -> None:
        self._decisions.put(*pair, same, self._one_to_one)
        self._update()

    def _put_role(self, column: str, role: str | None) -> None:
        self._decisions.put_role(column, role)
        self._update()

    def _refresh(self) -> None:
        if self._decisions.refresh() or self._is_stale:
            self._update()

    def _update(self) -> None:
        from scorer.matching.matcher import deduplication, matches

        self._is_stale = True  # and it stays so if the file now contradicts itself
        self._rulings = rulings = self._decisions.rulings(self._one_to_one)
        self._offers = self._matcher.offers(rulings)
        self._result: Matches | Deduplication
        self._keepers: dict[int, int] = {}
        self._matched: set[RowPair] = set()
        if len(self.lists) == 1 and not self._one_to_one:
            result = deduplication(self._matcher, rulings, self._order)
            self._result = with_fills(result, self._order, self.fill)
            row_of = self._row_of[0]
            self._keepers = {row_of[str(d.id)]: row_of[str(d.kept)] for d in self._result.dropped}
        else:
            self._result = matches(self._matcher, rulings, self._one_to_one)
            found = (match for match in self._result if match.decision is Decision.MATCH)
            self._matched = {self._rows(match.left, match.right) for match in found}
        self._is_stale = False
