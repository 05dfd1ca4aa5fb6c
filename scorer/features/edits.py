"""What is left of the difference between the texts once mere respellings are set aside."""

from math import log1p

from scorer.analysis import Pairs
from scorer.differences.batch import distinct_diffs
from scorer.differences.difference import Diff, Status
from scorer.differences.values import count_parts
from scorer.features import Features, gathered


def compute(pairs: Pairs) -> Features:
    diffs, places = pairs.shared(distinct_diffs)
    return {name: values[places] for name, values in gathered(map(_measures, diffs)).items()}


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
