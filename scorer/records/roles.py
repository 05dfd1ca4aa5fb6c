"""Which differences keep two rows apart. Each counts until the table shows it to be harmless."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations

import numpy as np

from indexer.arrays import Array
from scorer.records.coincidences import Coincidences, has_near_namesakes
from scorer.records.evidence import Compared
from scorer.records.fields import Field, have_one_doi
from scorer.records.levels import Level
from scorer.records.linking import favourites
from scorer.records.records import Records
from scorer.records.retyping import ENOUGH, Origin, Retyping, are_mostly_retyped, is_well_filled
from scorer.text.values import ValueKind

ALIKE, RELATED = 0.75, 0.5
"""The scores from which pairs are used as evidence about the columns, even under the cut. Two
people at one address are `RELATED`."""
_USUALLY = 0.6
"""A column tells rows apart if this share of the alike pairs differ in it."""
_TOGETHER = 4
"""Two columns differ together if they do so this many times as often as they would by chance."""


class Role(StrEnum):
    MUST_AGREE = "must agree"
    MAY_DIFFER = "may differ"
    TELLS_APART = "tells apart"
    """Alike rows usually differ in it, as two orders of one customer do in their dates."""
    NOT_COMPARED = "not compared"
    """Duplicates usually differ in it, as they do in a serial number or the name of a source."""
    COMPARED = "compared"


@dataclass(frozen=True)
class Finding:
    """A column's role, and the counts that it was chosen by."""

    role: Role
    pairs: int = 0
    """The alike pairs that both have the column."""
    differing: int = 0
    retyped: int = 0
    """How many of the differing pairs show signs of having been typed twice."""


class Roles:
    def __init__(
        self, records: Records, candidates: Compared, scores: Array, cut: float, origin: Origin
    ) -> None:
        def best_partners(least: float) -> Compared:
            alike = np.flatnonzero(scores >= min(least, cut))
            left = alike[~self.parts(candidates.levels[alike])]
            left = left[~self.coincidences.among(candidates.only(left))]
            return candidates.only(left[favourites(candidates.pairs[left], scores[left])])

        self._fields, self._origin = records.fields, origin
        self.findings = [
            Finding(Role.MUST_AGREE if must else Role.MAY_DIFFER if may else Role.COMPARED)
            for must, may in zip(records.must_agree, records.may_differ, strict=True)
        ]
        self.together: list[list[int]] = []
        """Pairs of fields that tell rows apart only when both differ."""
        self.coincidences = Coincidences(records, has_near_namesakes(candidates, records.naming))
        # Each such column excludes some pairs, and the remaining pairs may then reveal another.
        while self._find_a_telling_column(best_partners(ALIKE)):
            pass
        self.together += self._differing_together(best_partners(RELATED).levels)
        retyping = Retyping(self._fields, best_partners(ALIKE), origin)
        levels = [self._harmless_levels(at, retyping) for at in range(len(self._fields))]
        self._is_harmless = np.array(levels)
        has_gaps = np.sum(records.gaps(candidates.pairs[scores >= ALIKE]) > 1) >= ENOUGH
        has_gaps &= not (retyping.is_common or origin is Origin.TWO_SOURCES)
        self.coincidences = replace(self.coincidences, has_natural_gaps=bool(has_gaps))

    def has_role(self, *roles: Role) -> Array:
        return np.array([finding.role in roles for finding in self.findings])

    def parts(self, levels: Array) -> Array:
        """For each pair, whether it differs in what is known to tell rows apart."""
        parting = self.has_role(Role.TELLS_APART) & (levels > Level.RESPELT)
        parting |= self.has_role(Role.MUST_AGREE) & (levels > Level.EQUAL)
        return np.asarray((parting | self._joint(levels)).any(axis=1))

    def counted(self, levels: Array) -> Array:
        """(pair, field): whether it differs in a way that is not known to be harmless."""
        kinds = np.array([field.kind for field in self._fields])
        has_one_doi = have_one_doi(self._fields, levels)[:, None]
        is_cited = self.has_role(Role.COMPARED) & np.isin(kinds, (ValueKind.TEXT, ValueKind.CODE))
        is_harmless = self._is_harmless[np.arange(len(kinds)), levels] | (has_one_doi & is_cited)
        # Two people at one address are typed separately too, so signs of retyping cannot excuse
        # another name. Only the same birthday can.
        is_person = self.has_role(Role.COMPARED) & [f.has_given_names for f in self._fields]
        has_one_date = np.isin(levels[:, kinds == ValueKind.DATE], (Level.EQUAL, Level.NEARLY))
        # In a table with dates, other unlike names are left to the test of two columns together.
        least = Level.RELABELLED if ValueKind.DATE in kinds else Level.REPLACED
        is_renamed = is_person & (levels >= least) & ~has_one_date.any(1, keepdims=True)
        counts: Array = ~is_harmless | (is_renamed & ~has_one_doi) | self._joint(levels)
        return counts

    def _joint(self, levels: Array) -> Array:
        found = np.zeros(levels.shape, bool)
        for both in self.together:
            found[:, both] |= (levels[:, both] >= Level.REPLACED).all(axis=1, keepdims=True)
        return found

    def _find_a_telling_column(self, best: Compared) -> bool:
        """Look for one more column that tells rows apart, and say whether there was one.

        Dates and amounts are tried first. If they tell rows apart, the rows are events, such as
        orders. Their pairs are then excluded before a serial number is tried, so that an invoice
        number is not mistaken for a row id that duplicates may differ in.
        """
        retyping = Retyping(self._fields, best, self._origin)
        has_two_sources = self._origin is Origin.TWO_SOURCES
        undecided = np.flatnonzero(self.has_role(Role.COMPARED, Role.NOT_COMPARED)).tolist()
        for at in sorted(undecided, key=lambda at: not _is_measure(self._fields[at])):
            field, levels, role = self._fields[at], best.levels[:, at], Role.COMPARED
            if has_two_sources and retyping.is_common and field.kind is ValueKind.TEXT:
                continue  # each source has its own wording
            close_agrees = has_two_sources or field.kind in (ValueKind.TEXT, ValueKind.LIST)
            differs = levels > (Level.CLOSE if close_agrees else Level.RESPELT)
            pairs, retyped = np.count_nonzero(levels), retyping.respelt_beside(at)[differs]
            if differs.sum() >= max(ENOUGH, _USUALLY * pairs) and is_well_filled(levels):
                is_about_row = _may_be_about_the_row(field) and are_mostly_retyped(retyped)
                role = Role.NOT_COMPARED if is_about_row else Role.TELLS_APART
            self.findings[at] = Finding(role, int(pairs), len(retyped), int(retyped.sum()))
            if role is Role.TELLS_APART:
                return True
        return False

    def _differing_together(self, levels: Array) -> Iterator[list[int]]:
        """The pairs of fields that differ together far more often than chance would have them.

        Typos fall on columns independently, but two people at one address differ in both first name
        and birthday. One person who moves differs in both street and town, so one of the two fields
        must be a name, a date or an amount.
        """
        compared = np.flatnonzero(self.has_role(Role.COMPARED)).tolist()
        for both in map(list, combinations(compared, 2)):
            known = levels[:, both][levels[:, both].all(axis=1)]
            cases = (known >= Level.REPLACED) @ [1, 2]
            neither, first, second, joint = np.bincount(cases, minlength=4)
            if joint < ENOUGH or joint * neither <= _TOGETHER * (first + 1) * (second + 1):
                continue
            a, b = (self._fields[at] for at in both)
            if any(_is_measure(f) or f.has_given_names for f in (a, b)) and not a.repeats(b):
                yield both

    def _harmless_levels(self, at: int, retyping: Retyping) -> list[bool]:
        if (role := self.findings[at].role) is Role.COMPARED:
            return retyping.harmless_levels(at)
        most = {Role.MUST_AGREE: Level.EQUAL, Role.TELLS_APART: Level.RESPELT}.get(role, max(Level))
        return [level <= most for level in Level]


def _is_measure(field: Field) -> bool:
    return field.kind in (ValueKind.DATE, ValueKind.AMOUNT)


def _may_be_about_the_row(field: Field) -> bool:
    """A serial number, or a category such as the source, may say nothing about the thing itself."""
    is_serial = field.kind is ValueKind.CODE and field.counts.max() <= 1
    return is_serial or (field.kind is ValueKind.TEXT and field.is_category)
