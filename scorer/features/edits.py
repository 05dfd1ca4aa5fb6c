"""What is left of the difference between the texts once mere respellings are set aside."""

import numpy as np

from scorer.analysis import Pairs
from scorer.conflicts.edits import Edits
from scorer.conflicts.naming import ruled_conflicts
from scorer.conflicts.rules import edits_of, findings_of
from scorer.features import Features, gathered


def compute(pairs: Pairs) -> Features:
    conflict = np.array(list(map(bool, pairs.shared(ruled_conflicts))))
    values_differ = np.array([found.values_differ for found in pairs.shared(findings_of)])
    features = gathered(map(_measures, pairs.shared(edits_of)))
    return features | {"conflict": conflict, "values_differ": values_differ}


def _measures(edits: Edits) -> dict[str, float | list[float]]:
    return {
        "own": np.log1p([len(pieces) for pieces in edits.own]).tolist(),
        "moved": np.log1p(len(edits.moved[0])),
        "near": edits.is_near,
        "respelling": edits.is_respelling,
        "synonyms": edits.are_synonyms,
        "unexplained": edits.is_near and any(edits.own) and not edits.are_synonyms,
        "unseen": edits.unseen,
    }
