"""The conflicts between the texts, and the rewordings that only look like one."""

from functools import cache

import numpy as np

from scorer.analysis import Pairs
from scorer.differences.batch import diffs_of
from scorer.differences.difference import CONFLICTS, Structure
from scorer.features import Features, gathered

_SENTENCE, _PAGE = 60, 600
"""Words. Between these, one conflict goes from deciding the score to being a detail."""
_CLOSE, _LOOSE = 3, 6
"""Words with no link. In a loose rewording, the rules more often pair the wrong words."""
_LEAST_WEIGHT = 0.2


def compute(pairs: Pairs) -> Features:
    findings = [found.structure for found in pairs.shared(diffs_of)]
    features = gathered(map(cache(_counts), findings))  # unread pairs share one structure
    weight = np.minimum(
        np.interp(pairs.lengths.max(axis=1), [_SENTENCE, _PAGE], [1, _LEAST_WEIGHT]),
        np.interp([sum(f.leftovers) for f in findings], [_CLOSE, _LOOSE], [1, _LEAST_WEIGHT]),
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
