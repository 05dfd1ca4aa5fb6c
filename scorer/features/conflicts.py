"""The conflicts between the texts, and the rewordings that only look like one."""

import numpy as np

from scorer.analysis import Pairs
from scorer.differences.batch import distinct_diffs
from scorer.differences.difference import CONFLICTS, Structure
from scorer.features import Features, gathered

_SENTENCE, _PAGE = 60, 600
"""Words. Between these, one conflict goes from deciding the score to being a detail."""
_CLOSE, _LOOSE = 3, 6
"""Words with no link. In a loose rewording, the rules more often pair the wrong words."""
_LEAST_WEIGHT = 0.2


def compute(pairs: Pairs) -> Features:
    diffs, places = pairs.shared(distinct_diffs)
    counts = gathered(_counts(found.structure) for found in diffs)
    features = {name: values[places] for name, values in counts.items()}
    leftovers = np.array([sum(found.structure.leftovers) for found in diffs])[places]
    weight = np.minimum(
        np.interp(pairs.lengths.max(axis=1), [_SENTENCE, _PAGE], [1, _LEAST_WEIGHT]),
        np.interp(leftovers, [_CLOSE, _LOOSE], [1, _LEAST_WEIGHT]),
    )
    return features | {"weight": features["any"] * weight}


def _counts(found: Structure) -> dict[str, float | list[float]]:
    kinds = {kind for kind, *_ in found.conflicts}
    shares = [(found.linked + 1) / (found.linked + left + 1) for left in found.leftovers]
    in_common = min(shares) ** 2  # each of these matters as far as the texts are otherwise alike
    return {
        **{kind: in_common * (kind in kinds) for kind in CONFLICTS},
        "any": bool(kinds),
        "cancelled": in_common * (found.cancelled > 0),
        "exchanged": in_common * (found.exchanges > 0),
        "relisted": in_common * (found.list_exchanges > 0),
        "passive": in_common * (found.passives > 0),
        "linked": shares,
        "runs": in_common * min(found.runs, 8),
    }
