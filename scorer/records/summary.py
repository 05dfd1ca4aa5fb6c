"""Saying how records were compared, which columns keep them apart, and why."""

from collections.abc import Iterator, Sequence
from shlex import quote
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from scorer.matching.matches import Cut
from scorer.records.cut import FEW, SURE, Mixture
from scorer.records.model import TableModel
from scorer.records.records import Records
from scorer.records.roles import Finding, Role


class ColumnRole(NamedTuple):
    name: str
    """Of the field, which may join or pair several columns."""
    column: str
    """The first of those, by which a role is given to them all."""
    role: str
    why: str


def column_roles(records: Records, model: TableModel, held: Sequence[int]) -> Iterator[ColumnRole]:
    """`held` says how many pairs each field holds back."""
    names = [field.name for field in records.fields]
    for at, finding in enumerate(model.roles.findings):
        why = [_evidence(finding)] * (finding.role in (Role.TELLS_APART, Role.NOT_COMPARED))
        if others := [names[a + b - at] for a, b in model.roles.together if at in (a, b)]:
            why.append(f"it tells rows apart where {' or '.join(others)} differs too")
        if finding.role is Role.COMPARED and held[at]:
            why.append(
                f"it keeps some alike rows apart ({held[at]:,}), since nothing shows that "
                "duplicates differ in that way"
            )
        yield ColumnRole(names[at], records.pairings[at].left[0], finding.role, "; ".join(why))


def _evidence(finding: Finding) -> str:
    differs = f"it differs in {finding.differing:,} of {finding.pairs:,} pairs of alike rows"
    retyped = (
        f", but {finding.retyped:,} of those have the other spellings of a row that was typed twice"
    )
    return differs + retyped * (finding.role is Role.NOT_COMPARED)


def described_cut(
    records: Records,
    model: TableModel,
    weights: Array,
    threshold: float,
    is_chosen: bool,
    held: Sequence[int],
    chances: Sequence[float],
    decisions: int,
) -> Cut:
    """`held` says how many pairs each field holds back. `chances` are of the matches."""
    names = [field.name for field in records.fields]
    shares = dict(zip(names, (weights / (weights.sum() or 1)).tolist(), strict=True))
    kinds = {field.name: field.label for field in records.fields}
    columns = ", ".join(f"{name} ({kinds[name]}, {share:.0%})" for name, share in shares.items())
    lines = [f"Compared on {columns}.", *_about_columns(records, model, held)]
    if is_chosen:
        lines.append(f"Chose a threshold of {threshold:.2f}: {_why_that_cut(model.mixture)}")
    if decisions:
        lines.append(f"Decisions obeyed and learnt from: {decisions:,}.")
    doubtful = sum(chance < SURE for chance in chances)
    lines.append(f"Doubtful matches: {doubtful:,} of {len(chances):,}.")
    roles = {name: str(its.role) for name, its in zip(names, model.roles.findings, strict=True)}
    return Cut(threshold, is_chosen, doubtful, shares, kinds, "\n".join(lines), roles)


def _about_columns(records: Records, model: TableModel, held: Sequence[int]) -> Iterator[str]:
    names, roles = [field.name for field in records.fields], model.roles
    for name, finding in zip(names, roles.findings, strict=True):
        if finding.role is Role.TELLS_APART:
            yield f"{name} tells rows apart: {_evidence(finding)}."
        elif finding.role is Role.NOT_COMPARED:
            yield f"{name} is not compared: {_evidence(finding)}. --must-agree overrules that."
    for a, b in roles.together:
        yield f"{names[a]} and {names[b]} tell rows apart where both differ, as they often do."
    is_unsettled = roles.has_role(Role.COMPARED) & (np.array(held) > 0)
    if counts := [f"{names[at]} ({held[at]:,})" for at in np.flatnonzero(is_unsettled).tolist()]:
        yield (
            "Alike rows that were kept apart, since nothing shows that duplicates differ in this "
            f"way: {', '.join(counts)}."
        )
    if len(waivable := np.flatnonzero(is_unsettled | roles.has_role(Role.TELLS_APART))):
        options = (f"--may-differ {quote(records.pairings[at].left[0])}" for at in waivable)
        yield f"If duplicates can differ in these columns, say so: {' '.join(options)}"
    is_prose = np.array([field.is_prose for field in records.fields])
    for at in waivable[is_prose[waivable]].tolist():
        yield (
            f"Take care: {names[at]} holds sentences. With --may-differ, rows would merge even "
            "where those contradict each other."
        )
    for at in np.flatnonzero(is_prose & roles.has_role(Role.MAY_DIFFER)).tolist():
        yield (
            f"Take care: {names[at]} may differ, so its sentences were not checked. Rows may have "
            "merged although those contradict each other."
        )


def _why_that_cut(mixture: Mixture) -> str:
    if mixture.pairs <= FEW:
        return "the rows are too few to go lower."
    return "from there up, a row's best partner is more likely to be true than not."
