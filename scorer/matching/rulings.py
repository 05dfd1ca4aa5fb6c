"""All that follows from a person's decisions, and grouping rows so as to obey them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from indexer.errors import InputError
from scorer.files.columns import columns_named
from scorer.files.lists import TextList
from scorer.files.table import places
from scorer.text.identity import identity

RowPair = tuple[int, int]
"""A place in the first list, and one in the last."""
ROLES = ("must agree", "may differ", "ignore")
"""What a person may say of a column. Each has the effect of the option with its name."""


class Ruling(NamedTuple):
    a: int
    b: int
    is_same: bool
    number: int = 0
    """Of its row in the file, or 0 if it is not saved yet."""


class Rulings:
    """Rows that are the same as one row are the same as each other, and differ from what it does.

    A row also differs from the copies of a row that it differs from.
    """

    warnings: tuple[str, ...] = ()

    def __init__(
        self,
        lists: Sequence[TextList],
        made: Sequence[Ruling],
        name: str = "the decisions",
        one_to_one: bool = False,
        roles: Mapping[str, str] = {},
    ) -> None:
        self.made, self.roles, self._lists, self._name = made, roles, lists, name
        self._offset = len(lists[0].ids) if lists[1:] else 0
        self._texts = [text for texts in lists for text in texts.texts]
        self._groups = DisjointSet({row for ruling in made for row in self._ends(ruling)})
        for ruling in made:
            if ruling.is_same:
                self._groups.merge(*self._ends(ruling))
        for ruling in made:
            self._refuse_contradiction(ruling, one_to_one)
        self.same = sorted(self._same_pairs())
        self.verdicts: dict[RowPair, bool] = dict.fromkeys(self._different_pairs(), False)
        """In one list, the earlier row of a pair comes first."""
        self.verdicts |= dict.fromkeys(self.same, True)

    def __len__(self) -> int:
        return len(self.made)

    def with_roles(self, texts: TextList) -> TextList:
        """The list, with the roles that its columns were given. No role undoes `must agree`."""
        must, may, ignored = (
            columns_named([c for c, its in self.roles.items() if its == role], texts.table.columns)
            for role in ROLES
        )
        must += texts.must_agree
        ignored = tuple(column for column in ignored if column not in must) + texts.ignored
        return replace(texts, must_agree=must, may_differ=may + texts.may_differ, ignored=ignored)

    def _ends(self, ruling: Ruling) -> tuple[int, int]:
        return ruling.a, ruling.b + self._offset

    def _pairs(self, ends: Iterable[tuple[int, int]]) -> Iterator[RowPair]:
        for a, b in map(sorted, ends):
            if a != b and (len(self._lists) == 1 or a < self._offset <= b):
                yield a, b - self._offset

    def _same_pairs(self) -> Iterator[RowPair]:
        for group in self._groups.subsets():
            yield from self._pairs(combinations(group, 2))

    def _different_pairs(self) -> Iterator[RowPair]:
        different = [self._ends(ruling) for ruling in self.made if not ruling.is_same]
        copies = defaultdict[str, set[int]](set)
        for row, text in enumerate(self._texts if different else ()):
            copies[identity(text)].add(row)
        for ends in different:
            groups = [self._groups.subset(row) for row in ends]
            a, b = ({c for row in g for c in copies[identity(self._texts[row])]} for g in groups)
            yield from self._pairs(product(*groups) if a & b else product(a, b))

    def _refuse_contradiction(self, ruling: Ruling, one_to_one: bool) -> None:
        group = self._groups.subset(ruling.a)
        left, right = self._lists[0].ids[ruling.a], self._lists[-1].ids[ruling.b]
        if not ruling.is_same and self._ends(ruling)[1] in group:
            problem = f"they make the ids {left} and {right} both the same and different"
            clash = "it contradicts what you have decided"
        elif ruling.is_same and one_to_one and len(group) > 2:
            problem = f"they give the id {left} or {right} two partners, which --one-to-one forbids"
            clash = "--one-to-one allows one partner, and you have given one of these rows another"
        else:
            return
        chain = [other.number for other in self.made if other.is_same and other.a in group]
        numbers = np.unique([*chain, ruling.number])
        where = places(self._name, numbers[numbers > 0].tolist())
        if 0 in numbers:
            raise InputError(f"Not saved, since {clash} ({where}). Take that back first.")
        raise InputError(
            f"{where}: these decisions contradict each other, since {problem}. Change or remove "
            "one of them."
        )
