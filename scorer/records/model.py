"""What a table says about itself, with no labels: its weights, its columns' roles and its cut."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from scorer.records.candidates import within_each_table
from scorer.records.cut import LOWEST, Mixture, fit_mixture
from scorer.records.evidence import Compared, Evidence
from scorer.records.levels import Level
from scorer.records.linking import (
    LOOSEST_GROUP,
    average_linkage,
    best_partners,
    favourites,
    outermost,
)
from scorer.records.records import Records
from scorer.records.retyping import ENOUGH, Origin
from scorer.records.roles import ALIKE, RELATED, Role, Roles

_IN_MATCHES, _IN_NON_MATCHES = 0.8, 0.3
"""The prior on a field's mean agreement, in matches and in non-matches."""
_LEAST_SHARE = 0.01
"""The least share of the weight for a field whose values vary."""
_OWN_WORDS = 0.2
"""If a field is reworded in this share of the best partners, each table has its own writers."""
_SAME_SHAPE = 0.25
"""Two sets of pairs differ alike if no field's levels are further apart, by total variation."""


@dataclass(frozen=True)
class TableModel:
    weights: Array
    roles: Roles
    mixture: Mixture


def fit(records: Records, evidence: Evidence, candidates: Compared) -> TableModel:
    """Fit the cut, find the columns that tell rows apart, and fit again without their pairs."""
    weights = evidence.weights * _reliability(records, evidence, candidates)
    scores = evidence.scores(candidates, weights)
    mixture = _mixture(records, candidates.pairs, scores)
    origin = _origin(records, evidence, candidates, weights)
    roles = Roles(records, candidates, scores, mixture.cut, origin)
    is_parted = roles.counted(candidates.levels).any(axis=1) & (scores >= min(mixture.cut, ALIKE))
    is_parted |= roles.parts(candidates.levels)
    is_ignored = roles.has_role(Role.NOT_COMPARED)
    varies = np.array([len(field.cells.keys) > 2 for field in records.fields])
    # A field that tells rows apart looked unreliable above, since the best pairs were not
    # duplicates. So it gets the prior's reliability.
    is_telling = roles.has_role(Role.MUST_AGREE, Role.TELLS_APART)
    weights = np.where(is_telling, evidence.weights * _IN_MATCHES * (1 - _IN_NON_MATCHES), weights)
    weights = np.maximum(weights, _LEAST_SHARE * weights.sum() * varies) * ~is_ignored
    if is_parted.any() or is_ignored.any():
        scores = np.where(is_parted, -np.inf, evidence.scores(candidates, weights))
        mixture = _mixture(records, candidates.pairs, scores)
    return TableModel(weights, roles, mixture)


def _mixture(records: Records, pairs: Array, scores: Array) -> Mixture:
    if records.sides[1:]:
        joins = records.partners(pairs[scores >= 0], scores[scores >= 0])
        return fit_mixture(joins.scores, joins.rivals)
    joins = average_linkage(pairs, scores, len(records), LOWEST)
    # A collection has been deduplicated, so only the new rows show how common those are.
    is_new = ~records.is_stored[joins.pairs[:, 1]]
    rivals = np.minimum(joins.rivals, joins.scores)[outermost(joins)]
    nested = np.clip(2 * (1 - len(rivals) / max(len(is_new), 1)), 0, 1)
    # Where columns part most pairs, many joins have no runner-up, which shows nothing of its score.
    return fit_mixture(joins.scores[is_new], rivals[rivals > 0], LOOSEST_GROUP, nested)


def _reliability(records: Records, evidence: Evidence, candidates: Compared) -> Array:
    """How well each field agrees between duplicates, and how badly between mere look-alikes.

    The surest fifth of the best partners stand for the first, and the best of the pairs that are
    too unlike to be one thing stand for the second.
    """

    def mean_agreement(chosen: Array, usual: float) -> Array:
        known = candidates.agreements[chosen]
        counts = np.isfinite(known).sum(axis=0)
        mean: Array = (np.nansum(known, axis=0) + usual * ENOUGH) / (counts + ENOUGH)
        return mean

    pairs = candidates.pairs
    joins = best_partners(pairs, evidence.scores(candidates, evidence.weights), len(records))
    surest = np.argsort(joins.rivals - 2 * joins.scores, kind="stable")[: len(joins.pairs) // 5]
    sure = np.searchsorted(records.keys(pairs), records.keys(joins.pairs[surest]))
    in_matches = mean_agreement(sure, _IN_MATCHES)
    scores = evidence.scores(candidates, evidence.weights * in_matches)
    unlike = np.flatnonzero(scores < LOOSEST_GROUP)
    nearest = unlike[favourites(pairs[unlike], scores[unlike])]
    reliability: Array = in_matches * (1 - mean_agreement(nearest, _IN_NON_MATCHES))
    return reliability


def _origin(records: Records, evidence: Evidence, candidates: Compared, weights: Array) -> Origin:
    """Whether two tables come from one source.

    They do if pairs across them differ in the same ways as pairs within each, which are
    non-matches.
    """

    def shape(compared: Compared) -> Array | None:
        """(field, level): the shares of the best partners, leaving out those with no difference."""
        scores = evidence.scores(compared, weights)
        best = favourites(compared.pairs, scores)
        levels = compared.levels[best[scores[best] >= RELATED]]
        levels = levels[(levels > Level.RESPELT).any(axis=1)]
        return (levels[:, :, None] == list(Level)).mean(axis=0) if len(levels) >= ENOUGH else None

    if not records.sides[1:]:
        return Origin.ONE_TABLE
    across = shape(candidates)
    within = shape(evidence.compare(within_each_table(records, evidence.search_vectors())))
    if across is None or within is None:
        return Origin.TWO_SOURCES
    if across[:, Level.REWORDED].max() >= _OWN_WORDS:
        return Origin.TWO_SOURCES
    distance = np.abs(across - within).sum(axis=1).max() / 2
    return Origin.ONE_SOURCE if distance <= _SAME_SHAPE else Origin.TWO_SOURCES
