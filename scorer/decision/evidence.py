"""What the policy reads of a batch of pairs.

It is taken from the feature table, so that training and explaining, which have only that table,
apply the same policy as scoring.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.arrays import Array

_ONE_PHRASE_MOVED = 2.5
"""Runs of shared words. Moving one phrase from the end to the start makes two."""


@dataclass(frozen=True)
class Evidence:
    """Each field has a value for each pair. A field that a system does not measure is false."""

    in_conflict: Array
    is_respelling: Array
    """The texts have the same tokens in the same order, however each is written."""
    is_overlooked: Array
    """They differ in something that the encoder and the judge cannot be trusted to see."""
    is_unexplained: Array
    """They are equal but for a word or two, which the lexicon does not have as synonyms."""
    are_questions: Array
    is_judged: Array
    one_follows: Array
    """The judge finds that one text follows from the other."""
    equivalence: Array
    """Its log-odds that each follows from the other."""
    only_tense_differs: Array
    only_grammar_differs: Array
    """For `fast`: the difference is like that of "is playing" from "plays"."""
    is_screened_out: Array
    """The pair was too far apart to be worth a diff."""
    is_shuffled: Array
    """For `fast`: the same words in an order that no list or passive explains."""
    negations_differ: Array
    """For `fast`: one text has more negations, and is not just respelt."""
    shared_tokens: Array
    """How many were set aside because both texts have them word for word."""

    @classmethod
    def of(cls, columns: Mapping[str, Array]) -> Self:
        zeros = np.zeros(len(columns["edits.near"]))

        def has(name: str) -> Array:
            found: Array = columns.get(name, zeros) > 0
            return found

        screens = "screen.passed" in columns
        conflict = "judgement.conflict" if "judgement.conflict" in columns else "edits.conflict"
        is_respelling = has("edits.respelling")
        is_reordered = has("edits.moved") & ~has("edits.own_max")
        is_reordered &= columns.get("conflicts.runs", zeros) > _ONE_PHRASE_MOVED
        is_explained = is_respelling | has("edits.synonyms")
        return cls(
            in_conflict=has(conflict),
            is_respelling=is_respelling,
            is_overlooked=has("edits.unseen") | (has("edits.values_differ") & ~is_respelling),
            is_unexplained=has("edits.unexplained"),
            are_questions=has("lexical.is_question_min"),
            is_judged=has("judgement.asked"),
            one_follows=has("judgement.entailment_odds"),
            equivalence=columns.get("judgement.equivalence_odds", zeros),
            only_tense_differs=has("edits.only_tense"),
            only_grammar_differs=has("grammar.only"),
            is_screened_out=screens & ~has("screen.passed"),
            is_shuffled=screens
            & is_reordered
            & ~has("conflicts.relisted")
            & ~has("conflicts.passive"),
            negations_differ=screens & has("quick_lexical.denials_differ") & ~is_explained,
            shared_tokens=columns.get("cores.shared_tokens", zeros),
        )
