"""Asking the judge about the pairs whose decision it could change.

The judge costs more than all the other features together, so most systems have it read only close
pairs. The tuned judge reads a pair once. An untuned one answers for one direction at a time: it is
first asked whether the shorter text implies the longer, and reads the pair the other way round only
if the two may still be a match.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from scorer.analysis import Pairs, cosine
from scorer.differences.batch import diffs_of
from scorer.encoders import Judge, TunedJudge
from scorer.encoders.files import LABELS

_SHORT, _LONG = 50, 130
_LEAST_COSINES = 0.4, 0.7
"""How close a short and a long pair must be, by their characters together. A short rewording often
shares no word, and costs little to read."""
_MAY_ONLY_ADD = 0.85
"""From this cosine, the longer text may be the shorter one with an unimportant detail."""
_SETTLED = ("number", "date")
"""The diff reads these better than the judge does."""
_SUREST = 8.0


@dataclass(frozen=True)
class Opinions:
    """A row for each pair. All but the grade are log-odds, and NaN where nothing was asked."""

    implies: Array
    """(pair, side): that this side says all that the other says."""
    contradiction: Array
    """That the texts exclude each other."""
    grade: Array
    """From 0 to 5. Only the tuned judge gives this, and `match`."""
    match: Array

    @property
    def asked(self) -> Array:
        asked: Array = ~np.isnan(self.contradiction)
        return asked

    @property
    def equivalence(self) -> Array:
        """That one text implies the other, in the direction where that is less likely."""
        lower: Array = np.fmin(*self.implies.T)
        return lower

    @property
    def entailment(self) -> Array:
        """The same, in the direction where it is more likely."""
        higher: Array = np.fmax(*self.implies.T)
        return higher


def judgements_of(pairs: Pairs) -> Opinions:
    return pairs.shared(finish_judging)()


def start_judging(pairs: Pairs) -> Callable[[], Opinions]:
    """Starts the first reading, and gives a function that waits for it."""
    judge, is_wanted = pairs.analysis.resources.judge, _worth_judging(pairs) & ~pairs.is_spared
    # The batch keeps that function, which must not hold the batch, or its memory is freed late.
    found = Opinions(np.full((len(pairs), 2), np.nan), *np.full((3, len(pairs)), np.nan))
    if judge is None or not is_wanted.any():
        return lambda: found
    if isinstance(judge, TunedJudge):
        return _start_both_ways(judge, pairs, is_wanted, found)
    return _start_one_way(judge, pairs, is_wanted, found, backwards=False)


def finish_judging(pairs: Pairs) -> Callable[[], Opinions]:
    """With an untuned judge, waits for the first reading and starts the second."""
    judge, first_reading = pairs.analysis.resources.judge, pairs.shared(start_judging)
    if not isinstance(judge, Judge):
        return first_reading
    forth = first_reading()
    may_add = (forth.contradiction <= 0) & (pairs.shared(cosines_of) > _MAY_ONLY_ADD)
    if not (is_wanted := (forth.entailment > 0) | may_add).any():
        return lambda: forth
    return _start_one_way(judge, pairs, is_wanted, forth, backwards=True)


def cosines_of(pairs: Pairs) -> Array:
    return cosine(pairs.analysis.embeddings[pairs.sides])


def _worth_judging(pairs: Pairs) -> Array:
    if pairs.analysis.resources.judges_all:
        return np.ones(len(pairs), bool)
    characters = _lengths(pairs).sum(axis=1)
    least = np.interp(characters, [_SHORT, _LONG], _LEAST_COSINES)
    is_close: Array = pairs.shared(cosines_of) >= least
    for row, found in enumerate(pairs.shared(diffs_of)):
        conflicts = found.structure.conflicts
        is_settled = found.is_respelling or any(its.kind in _SETTLED for its in conflicts)
        is_one_swap = found.is_near and found.shared_share >= 0.5
        is_close[row] = (is_close[row] or is_one_swap) and not is_settled
    return is_close


def _start_both_ways(
    judge: TunedJudge, pairs: Pairs, is_wanted: Array, found: Opinions
) -> Callable[[], Opinions]:
    texts = pairs.analysis.texts
    wait = judge.start([(texts[a], texts[b]) for a, b in pairs.sides[is_wanted].tolist()])

    def finish() -> Opinions:
        read = wait()
        found.implies[is_wanted] = _log_odds(read.entailment)
        found.contradiction[is_wanted] = _log_odds(read.contradiction)
        found.grade[is_wanted] = read.grade
        found.match[is_wanted] = read.match_log_odds.clip(-_SUREST, _SUREST)
        return found

    return finish


def _start_one_way(
    judge: Judge, pairs: Pairs, is_wanted: Array, found: Opinions, *, backwards: bool
) -> Callable[[], Opinions]:
    """The answers are added to what is `found` already."""
    texts, rows, lengths = pairs.analysis.texts, np.flatnonzero(is_wanted), _lengths(pairs)
    premises = ((lengths[rows, 0] > lengths[rows, 1]) != backwards).astype(int)
    questions = zip(pairs.sides[rows, premises], pairs.sides[rows, 1 - premises], strict=True)
    wait = judge.ask([(texts[premise], texts[claim]) for premise, claim in questions])

    def finish() -> Opinions:
        weights = np.exp(wait().astype(np.float64))
        odds = dict(zip(LABELS, _log_odds(weights.T / weights.sum(axis=1)), strict=True))
        found.implies[rows, premises] = odds["entailment"]
        found.contradiction[rows] = np.fmax(found.contradiction[rows], odds["contradiction"])
        return found

    return finish


def _lengths(pairs: Pairs) -> Array:
    lengths: Array = np.array(list(map(len, pairs.analysis.texts)))[pairs.sides]
    return lengths


def _log_odds(chances: Array) -> Array:
    most = 1 / (1 + np.exp(-_SUREST))
    chances = chances.astype(np.float64).clip(1 - most, most)
    log_odds: Array = np.log(chances / (1 - chances))
    return log_odds
