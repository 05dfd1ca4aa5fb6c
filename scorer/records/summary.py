"""Saying how records were compared, and at what cut."""

from collections.abc import Mapping, Sequence

from scorer.limits import MAX_SCORE
from scorer.matching.matches import Cut
from scorer.records.cut import FEW, SURE, Mixture
from scorer.records.fields import Field


def described_cut(
    threshold: float,
    is_chosen: bool,
    mixture: Mixture,
    weights: Mapping[Field, float],
    chances: Sequence[float],
    decisions: int,
) -> Cut:
    total = sum(weights.values()) or 1
    shares = {field.name: weight / total for field, weight in weights.items()}
    kinds = {field.name: str(field.kind) for field in weights}
    doubtful = sum(chance < SURE for chance in chances)
    columns = ", ".join(f"{name} ({kinds[name]}, {share:.0%})" for name, share in shares.items())
    lines = [f"Compared on {columns}."]
    if is_chosen and mixture.pairs <= FEW:
        lines.append(f"Chose a threshold of {threshold:.2f}: the rows are too few to go lower.")
    elif is_chosen:
        lines.append(
            f"Chose a threshold of {threshold:.2f}: from there up, a row's best partner has "
            f"about even odds of being true, or better. Nine in ten runners-up score under "
            f"{mixture.strangers * MAX_SCORE:.2f}, and about {mixture.share:.0%} of the best "
            "partners stand out from them."
        )
    if decisions:
        lines.append(f"Decisions obeyed and learnt from: {decisions:,}.")
    lines.append(f"Doubtful matches: {doubtful:,} of {len(chances):,}.")
    return Cut(threshold, is_chosen, doubtful, shares, kinds, "\n".join(lines))
