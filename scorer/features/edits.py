"""What is left of the difference between the texts once mere respellings are set aside."""

from functools import cache
from math import log1p

from scorer.analysis import Pairs
from scorer.differences.batch import diffs_of
from scorer.differences.difference import Diff, Status
from scorer.differences.values import count_parts
from scorer.features import Features, gathered


def compute(pairs: Pairs) -> Features:
    # All the pairs that were screened out share one diff, so it is measured once.
    return gathered(map(cache(_measures), pairs.shared(diffs_of)))


def _measures(diff: Diff) -> dict[str, float | list[float]]:
    values_differ, has_synonyms = all(diff.own_values), diff.has_only_synonyms
    return {
        "own": [log1p(count_parts(*sides)) for sides in (diff.own, diff.own[::-1])],
        "moved": log1p(len(diff.moved[0])),
        "near": diff.is_near,
        "respelling": diff.is_respelling,
        "synonyms": has_synonyms,
        "unexplained": diff.is_near and any(diff.own) and not has_synonyms,
        "unseen": diff.is_unseen,
        "conflict": bool(diff.having(Status.CONFLICTING)),
        "values_differ": values_differ,
        "only_tense": {found.kind for found in diff.having(Status.UNKNOWN)} == {"tense"},
    }
