"""Whether the texts differ only in grammar, for a system with no judge to weigh that."""

import numpy as np

from scorer.analysis import Pairs
from scorer.differences.batch import diffs_of, texts_of
from scorer.differences.english.grammar import differ_only_in_grammar
from scorer.differences.english.meanings import look_up
from scorer.features import Features


def compute(pairs: Pairs) -> Features:
    text, diffs = pairs.shared(texts_of), pairs.shared(diffs_of)
    meaning_of = pairs.analysis.resources.remembering(look_up)
    only = [
        found.is_near
        and any(found.own)
        and differ_only_in_grammar(text(a), text(b), found, meaning_of)
        for (a, b), found in zip(pairs.sides.tolist(), diffs, strict=True)
    ]
    return {"only": np.array(only)}
