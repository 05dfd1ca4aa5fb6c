"""The limits that rules set on what a learner may say, in a system with the group `edits`."""

from collections.abc import Mapping

import numpy as np

from indexer.arrays import Array

_IN_CONFLICT = [0, 3.3, 5], [0, 3.3, 3.8]
_IN_DOUBT = [0, 3.7, 5], [0, 3.7, 3.95]
"""From a score to a lower one. These keep the scores' order, and all of them under 4."""
_RESPELT = [0, 4.6, 5], [4.2, 4.6, 5]

_WRAPPER, _DOCUMENT = 150, 600
"""Tokens in common. Up to the first they count for nothing; from the second they are the text."""
_NEARLY_THE_SAME = 3.8
_ONE_PHRASE_MOVED = 2.5
"""Runs of shared words. Moving one phrase from the end to the start makes two."""


def is_past_clearing(columns: Mapping[str, Array]) -> Array:
    """Which pairs stay under 4 whatever the judge says. It overlooks codes, signs and numbers."""
    values_differ = (columns["edits.values_differ"] > 0) & (columns["edits.respelling"] == 0)
    found: Array = values_differ | (columns["edits.unseen"] > 0)
    return found


def bounded(scores: Array, columns: Mapping[str, Array]) -> Array:
    def holds(name: str) -> Array:
        found: Array = columns[name] > 0 if name in columns else np.zeros(len(scores), bool)
        return found

    # A word or two of difference needs the lexicon's or the judge's word that they mean the same.
    in_doubt = holds("edits.unexplained") & ~holds("judgement.equivalence_odds")
    # Of two statements that match, one at least follows from the other.
    are_statements = holds("judgement.asked") & ~holds("lexical.is_question_min")
    in_doubt |= is_past_clearing(columns) | (are_statements & ~holds("judgement.entailment_odds"))
    if "screen.passed" in columns:
        # With no judge, nothing can tell whether a denial is made up for by other words, or
        # whether the same words in another order say the same.
        is_explained = holds("edits.respelling") | holds("edits.synonyms")
        is_shuffled = ~holds("edits.own_max") & (columns["conflicts.runs"] > _ONE_PHRASE_MOVED)
        is_shuffled &= holds("edits.moved") & ~holds("conflicts.relisted")
        in_doubt |= ~holds("screen.passed") | is_shuffled & ~holds("conflicts.passive")
        in_doubt |= holds("quick_lexical.denials_differ") & ~is_explained
    in_conflict = (
        holds("judgement.conflict") if "judgement.conflict" in columns else holds("edits.conflict")
    )
    scores = np.select(
        [in_conflict, in_doubt, holds("edits.respelling")],
        [np.interp(scores, *line) for line in (_IN_CONFLICT, _IN_DOUBT, _RESPELT)],
        scores,
    )
    if "cores.shared_tokens" in columns:  # two long documents with one sentence changed are close
        weight = np.interp(columns["cores.shared_tokens"], [_WRAPPER, _DOCUMENT], [0, 0.9])
        scores += weight * np.maximum(_NEARLY_THE_SAME - scores, 0)
    return scores
