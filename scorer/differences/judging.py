"""Asking an inference model about the pairs whose decision it could change.

The model costs more than all the other features together, so it reads only close pairs. It is
first asked whether the shorter text implies the longer. It reads the pair the other way round only
if the two may still be a match.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from scorer.analysis import Pairs, cosine
from scorer.differences.batch import diffs_of
from scorer.encoders.files import LABELS

_SHORT, _LONG = 50, 130
_LEAST_COSINES = 0.4, 0.7
"""How close a short and a long pair must be, by their characters together. A short rewording often
shares no word, and costs little to read."""
_MAY_ONLY_ADD = 0.85
"""From this cosine, the longer text may be the shorter one with an unimportant detail."""
_SETTLED = ("number", "date")
"""The diff reads these better than the model does."""
_SUREST = 8.0


@dataclass(frozen=True)
class Judgements:
    """A value for each pair. Log-odds are 0 where the judge was not asked."""

    asked: Array
    equivalence: Array
    """The log-odds that one text implies the other, in the reading where they are lower."""
    entailment: Array
    """The same, in the reading where they are higher."""
    contradiction: Array
    """The log-odds that the texts exclude each other, in the reading where they are higher."""
    implies: Array
    """(pair, side): the log-odds that this side implies the other, or NaN if that was not asked."""


def judgements_of(pairs: Pairs) -> Judgements:
    forth, back = pairs.shared(_first_readings), pairs.shared(start_judging_back)()
    asked = ~np.isnan(forth[:, 0])
    lower, higher = (np.nan_to_num(pick(forth, back)) for pick in (np.fmin, np.fmax))
    implies = np.column_stack([forth[:, 0], back[:, 0]])
    lengths = np.array(list(map(len, pairs.analysis.texts)))[pairs.sides]
    implies = np.where(lengths[:, :1] > lengths[:, 1:], implies[:, ::-1], implies)
    return Judgements(asked, lower[:, 0], higher[:, 0], higher[:, 1], implies)


def start_judging(pairs: Pairs) -> Callable[[], Array]:
    characters = np.array(list(map(len, pairs.analysis.texts)))[pairs.sides].sum(axis=1)
    is_wanted = pairs.shared(cosines_of) >= np.interp(characters, [_SHORT, _LONG], _LEAST_COSINES)
    for row, found in enumerate(pairs.shared(diffs_of)):
        conflicts = found.structure.conflicts
        is_settled = found.is_respelling or any(its.kind in _SETTLED for its in conflicts)
        is_one_swap = found.is_near and found.shared_share >= 0.5
        is_wanted[row] = (is_wanted[row] or is_one_swap) and not is_settled
    return _start(pairs, is_wanted & ~pairs.is_spared, backwards=False)


def start_judging_back(pairs: Pairs) -> Callable[[], Array]:
    """Waits for the first readings, and starts the second ones."""
    forth = pairs.shared(_first_readings)
    implies, contradicts = (forth > 0).T
    may_add = ~np.isnan(forth[:, 0]) & ~contradicts & (pairs.shared(cosines_of) > _MAY_ONLY_ADD)
    return _start(pairs, implies | may_add, backwards=True)


def _first_readings(pairs: Pairs) -> Array:
    return pairs.shared(start_judging)()


def cosines_of(pairs: Pairs) -> Array:
    return cosine(pairs.analysis.embeddings[pairs.sides])


def _start(pairs: Pairs, is_wanted: Array, *, backwards: bool) -> Callable[[], Array]:
    """Gives (pair, 2): the log-odds of entailment and of contradiction, or NaN if not read."""
    judge, texts = pairs.analysis.resources.judge, pairs.analysis.texts
    odds = np.full((len(pairs), 2), np.nan)
    if judge is None or not is_wanted.any():
        return lambda: odds
    questions = []
    for sides in pairs.sides[is_wanted].tolist():
        shorter, longer = sorted((texts[side] for side in sides), key=len)
        questions.append((longer, shorter) if backwards else (shorter, longer))
    await_logits = judge.ask(questions)

    def finish() -> Array:
        weights = np.exp(await_logits().astype(np.float64))
        log_odds = np.log(weights / (weights.sum(axis=1, keepdims=True) - weights))
        wanted = [LABELS.index("entailment"), LABELS.index("contradiction")]
        odds[is_wanted] = np.clip(log_odds[:, wanted], -_SUREST, _SUREST)
        return odds

    return finish
